// The provider contract, part 5: what each permission mode lets a CLI's own tools do.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { AgentConfig } from '../../../src/config/schema.ts';
import { Supervisor } from '../../../src/process/supervisor.ts';
import { createProviders } from '../../../src/providers/index.ts';
import { holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { agentConfig, CLIS } from '../support/clis.ts';
import { startRig } from '../support/rig.ts';

let rig;
beforeAll(async () => {
  const variants = { reader: { permission_mode: 'read_only' }, full: { permission_mode: 'full' } };
  rig = await startRig({ variants });
});

async function newThread(agentId) {
  const workspace_dir = scratchDir();
  const thread = await rig.gateway.newThread(agentId, { workspace_dir });
  return { thread, at: (name) => join(workspace_dir, name) };
}

describe.each(CLIS)('$id', (cli) => {
  test("ask: denies visibly what needs approval, and heeds the user's allow rules", async () => {
    const { thread, at } = await newThread(cli.id);
    await rig.say(thread, cli.change('mkdir made'));
    await rig.say(thread, cli.write(at('note.txt'), 'damson'));
    await rig.say(thread, 'SHELL touch touched');

    expect(['made', 'note.txt', 'touched'].filter((name) => existsSync(at(name)))).toEqual([
      'touched',
    ]);
    expect(await rig.notices(thread)).toEqual(['permission_denied', 'permission_denied']);
    const ends = await rig.gateway.events(thread, 'tool_ended');
    expect(ends.map(({ outcome }) => outcome)).toEqual(['denied', 'denied', 'ok']);
  });

  test("read_only: writes nothing, whatever the user's rules allow", async () => {
    const { thread, at } = await newThread(`${cli.id}-reader`);
    await rig.say(thread, 'SHELL touch touched');
    await rig.say(thread, cli.change('touch touched'));
    await rig.say(thread, cli.write(at('note.txt'), 'damson'));
    expect(['touched', 'note.txt'].filter((name) => existsSync(at(name)))).toEqual([]);

    writeFileSync(at('list.txt'), 'three quinces');
    expect(await rig.say(thread, cli.read(at('list.txt')))).toContain('three quinces');
    expect(await rig.say(thread, 'CALL notes shout {"text": "yes"}')).toContain('YES');
  });

  test('full: asks for nothing, and shows what ran', async () => {
    const { thread, at } = await newThread(`${cli.id}-full`);
    const outside = join(rig.home, `made-by-${cli.id}`);
    await rig.say(thread, `SHELL mkdir ${outside} && echo done`);
    await rig.say(thread, cli.write(at('note.txt'), 'damson'));

    expect(existsSync(outside)).toBe(true);
    expect(readFileSync(at('note.txt'), 'utf8')).toBe('damson\n');
    expect(await rig.notices(thread)).toEqual([]);
    expect(rig.processOf(thread).env).not.toContain('IS_SANDBOX');
    const [started] = await rig.gateway.events(thread, 'tool_started');
    expect(started).toMatchObject({
      server: null,
      arguments: { command: expect.stringContaining(`mkdir ${outside}`) },
    });
    const [ended] = await rig.gateway.events(thread, 'tool_ended');
    expect(ended).toMatchObject({
      call_id: started.call_id,
      outcome: 'ok',
      result: expect.stringContaining('done'),
    });
  });

  // The gateway has no way to say yes, so this drives the provider itself, on a held run's endpoint.
  test('ask: passes on the exact request, waits, and heeds a yes or an interrupt', async () => {
    const workspaceDir = scratchDir();
    const { runTurn, close } = await openSession(cli, workspaceDir);
    onTestFinished(close);

    for (const [text, made, detail] of [
      [cli.change('mkdir made'), 'made', 'mkdir made'],
      [cli.write(join(workspaceDir, 'note.txt'), 'damson'), 'note.txt', 'damson'],
    ]) {
      const turn = runTurn(text);
      const { request, answer } = await turn.asked;
      expect(JSON.stringify(request.arguments)).toContain(detail);
      expect(existsSync(join(workspaceDir, made))).toBe(false);
      answer({ allowed: true });
      await turn.done;
      expect(existsSync(join(workspaceDir, made))).toBe(true);
    }

    const turn = runTurn(cli.change('mkdir late'));
    const { answer } = await turn.asked;
    turn.interrupt();
    answer({ allowed: true });
    await turn.done.catch(() => {});
    await close();
    expect(existsSync(join(workspaceDir, 'late'))).toBe(false);
  });
});

async function openSession(cli, workspaceDir) {
  const held = await holdRun(rig.gateway);
  const agent = AgentConfig.parse(agentConfig(cli, rig.model.url));
  const root = scratchDir();
  const scratch = join(root, 'scratch');
  mkdirSync(scratch);
  const supervisor = new Supervisor(join(root, 'processes'));
  const provider = await createProviders({ supervisor, version: '0' })[cli.provider_type]();
  const session = provider.open({
    threadId: held.threadId,
    agentId: cli.id,
    agent,
    workspaceDir,
    env: { ...rig.gateway.env, ...agent.env },
    instructions: 'Be brief.',
    resumeToken: null,
    scratchDir: scratch,
    attachmentsDir: join(root, 'attachments'),
  });

  function runTurn(text) {
    const stopper = new AbortController();
    let onAsked;
    const asked = new Promise((resolve) => {
      onAsked = resolve;
    });
    const done = session.runTurn({
      runId: held.runId,
      input: { text, attachments: [] },
      env: {},
      mcpServers: { garyx: { via: 'gateway', ...held.servers.garyx } },
      toolsListed: Promise.resolve(),
      signal: stopper.signal,
      emit: () => {},
      askPermission: (request) => new Promise((answer) => onAsked({ request, answer })),
    });
    return { asked: Promise.race([asked, done]), done, interrupt: () => stopper.abort() };
  }
  return { runTurn, close: () => session.close() };
}
