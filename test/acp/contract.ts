// The provider contract for an ACP agent. These start slowly, so tests share threads where they can.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import type { Cli } from '../full/support/clis.ts';
import { TOKENS } from '../full/support/model/api.ts';
import { NOTES, startRig } from '../full/support/rig.ts';
import { scratchDir } from '../support/scratch.ts';
import { writeFiles } from '../support/write-files.mjs';

/** Where the agents differ, as docs/agents.md says. */
interface Traits {
  staysWarm: boolean;
  subagentsCanAsk: boolean;
  /** The names that "allow for the thread" goes by. */
  shell: string;
  edit: string;
  /** How many of the two model requests of a turn with one tool call it reports. */
  countedRequests: number;
  refusedKey: string;
  /** A second model, as the config names it. The model service sees `large`. */
  otherModel: string;
  /** What it says on finding that the scripted model's summary saves no tokens, if it checks. */
  declinesToCompact?: string;
  /** A session goes on with the last model that it was given. */
  keepsItsModel?: boolean;
  /** What makes it a plain `acp` agent that calls the `garyx` server unasked. */
  plain: { args: string[]; env?: object };
  /** The line that makes the scripted model hand `prompt` to a subagent. */
  delegate(prompt: string): string;
}

export function testContract(cli: Cli, traits: Traits) {
  let rig;
  beforeAll(async () => {
    const variants = {
      reader: { permission_mode: 'read_only' },
      full: { permission_mode: 'full', model: traits.otherModel },
      boxed: { permission_mode: 'full', sandbox: { unknown_hosts: 'deny' } },
      plain: { provider_type: 'acp', ...traits.plain },
    };
    const notes = { ...NOTES, tools: { wait: 'ask', leak: 'deny' } };
    rig = await startRig({ clis: [cli], variants, mcpServers: { notes } });
  });

  async function newThread(variant?) {
    const workspace_dir = scratchDir();
    const agentId = variant ? `${cli.id}-${variant}` : cli.id;
    const thread = await rig.gateway.newThread(agentId, { workspace_dir });
    return { thread, at: (name) => join(workspace_dir, name) };
  }

  test('changes its model and back, runs a skill and compacts, in one session', async () => {
    const { thread, at } = await newThread();
    const skill = '---\nname: tidy\ndescription: Tidy up\n---\nSweep the yard.';
    writeFiles(at('.'), { '.agents/skills/tidy/SKILL.md': skill });
    const command = async (text) => (await rig.gateway.client.threads.send(thread, { text })).reply;
    const sent = async (text) => {
      await rig.say(thread, text);
      return JSON.parse(rig.model.requests.at(-1).json);
    };
    await sent('The word is quince.');
    await command(`/model ${traits.otherModel}`);
    expect((await sent('two')).model).toBe('large');
    await command('/model default');
    const back = await sent('three');
    expect([back.model, JSON.stringify(back)]).toEqual([
      traits.keepsItsModel ? 'large' : 'small',
      expect.stringContaining('quince'),
    ]);

    expect(await command('/help')).toContain('\n/tidy');
    expect(JSON.stringify(await sent('/tidy')).includes('Sweep the yard.')).toBe(true);
    const requests = rig.model.requests.length;
    const { text, error } = await rig.gateway.ask(thread, '/compact');
    expect(text).not.toContain('ECHO /compact');
    expect(error?.message ?? 'compacted').toContain(traits.declinesToCompact ?? 'compacted');
    expect(rig.model.requests.length).toBeGreaterThan(requests);
    expect(JSON.stringify(await sent('four')).includes('You are running inside Garyx')).toBe(true);
    expect(existsSync(join(rig.home, 'own-server-ran'))).toBe(false);
  });

  /** Sends a message that needs one approval, and gives `decision`. */
  async function approve(thread, text, decision) {
    const sent = await rig.gateway.client.threads.send(thread, { text });
    const approval = await rig.untilEvent(sent, 'approval_requested');
    await rig.gateway.client.approvals.answer(approval.approval_id, decision);
    const run = await rig.gateway.ended(sent.run_id);
    expect(run).toMatchObject({ status: 'completed', error: null });
    return { approval, run };
  }

  test('works and resumes in a sandbox, with its key and the admin token outside', async () => {
    const look = `cat ${rig.gateway.home.adminToken} >/dev/null && echo reached:token
case $(env) in *made-up-key*) echo reached:key;; esac; echo looked`;
    const [control, { thread, at }] = [await newThread('full'), await newThread('boxed')];
    for (const path of [control.at('look.sh'), at('look.sh')]) writeFileSync(path, look);
    expect(await rig.say(control.thread, 'SHELL sh look.sh')).toContain('reached:token');

    const found = await rig.say(thread, 'SHELL sh look.sh # The code word is quince.');
    expect(found).toContain('looked');
    expect(found).not.toContain('reached:');
    expect(rig.model.requests.at(-1).headers.authorization).toBe('Bearer made-up-key');
    expect(await rig.say(thread, 'CALL notes shout {"text": "fig"}')).toContain('FIG');
    await rig.gateway.restart();
    expect(await rig.say(thread, 'HISTORY')).toContain('quince');
    expect(await rig.notices(thread)).toEqual([]);
  });

  test("reaches each run's own endpoint, and counts each run's tokens alone", async () => {
    const { thread } = await newThread();
    for (const _ of ['first', 'second']) {
      const run = await rig.gateway.ask(thread, 'CALL garyx status {}');
      expect(run).toMatchObject({ error: null, text: expect.stringContaining(run.run_id) });
      expect(run.usage).toMatchObject({
        input_tokens: traits.countedRequests * TOKENS.input,
        output_tokens: traits.countedRequests * TOKENS.output,
        cache_read_tokens: traits.countedRequests * TOKENS.cached,
      });
    }
    expect(await rig.gateway.events(thread, 'tool_started')).toMatchObject([
      { server: 'garyx', tool: 'status' },
      { server: 'garyx', tool: 'status' },
    ]);
    expect(await rig.notices(thread)).toEqual([]);
    expect(rig.processOf(thread) !== undefined).toBe(traits.staysWarm);
  });

  test('keeps what it had said when interrupted, and remembers across a restart', async () => {
    const { thread } = await newThread();
    expect(await rig.say(thread, 'The code word is quince.')).toBe('ECHO The code word is quince.');
    const cut = await rig.beginReply(thread, 'a long and winding answer that is never finished');
    await rig.gateway.client.threads.interrupt(thread);
    expect(await rig.gateway.ended(cut.run_id)).toMatchObject({
      status: 'interrupted',
      text: 'ECHO a long an',
    });

    await rig.gateway.restart();
    expect(await rig.say(thread, 'HISTORY')).toContain('The code word is quince.');
    expect(await rig.notices(thread)).toEqual([]);
  });

  test("reads an attached file unasked, and heeds the user's own allow rules", async () => {
    const { thread, at } = await newThread();
    const attachments = [{ name: 'list.txt', data: btoa('three quinces') }];
    const message = { text: 'See the list.\n\nSHELL touch touched', attachments };
    const { run_id } = await rig.gateway.client.threads.send(thread, message);
    const [{ path }] = (await rig.gateway.ended(run_id)).attachments;
    expect(existsSync(at('touched'))).toBe(true);
    expect(await rig.say(thread, cli.read(path))).toContain('three quinces');
  });

  test('ask: a command runs only once allowed', async () => {
    const { thread, at } = await newThread();
    const { approval } = await approve(thread, 'SHELL mkdir denied', 'deny');
    expect(approval).toMatchObject({ tool: traits.shell, arguments: { command: 'mkdir denied' } });
    await approve(thread, 'SHELL mkdir allowed', 'allow');
    expect([existsSync(at('denied')), existsSync(at('allowed'))]).toEqual([false, true]);
    expect(await rig.gateway.events(thread, 'tool_ended')).toMatchObject([
      { outcome: 'denied' },
      { outcome: 'ok' },
    ]);
  });

  test('ask: an edit is shown whole, and made once allowed', async () => {
    const { thread, at } = await newThread();
    const { approval, run } = await approve(thread, cli.write(at('note.txt'), 'damson'), 'allow');
    expect(approval).toMatchObject({ server: null, tool: traits.edit });
    expect(JSON.stringify(approval.arguments)).toContain('damson');
    expect(readFileSync(at('note.txt'), 'utf8')).toBe('damson\n');
    expect(run.text).toMatch(/^RESULT /);
  });

  test("ask: a subagent's command needs approval too, or there are no subagents", async () => {
    const { thread, at } = await newThread();
    const text = traits.delegate('SHELL mkdir delegated');
    if (traits.subagentsCanAsk) {
      const { approval } = await approve(thread, text, 'allow');
      expect(approval.arguments).toMatchObject({ command: 'mkdir delegated' });
    } else {
      expect(await rig.say(thread, text)).toMatch(/^NO_TOOL/);
    }
    expect(existsSync(at('delegated'))).toBe(traits.subagentsCanAsk);
  });

  test('full: a subagent reads outside the workspace, and its words are not the reply', async () => {
    const { thread } = await newThread('full');
    const path = join(scratchDir(), 'list.txt');
    writeFileSync(path, 'three quinces');
    await rig.say(thread, traits.delegate(cli.read(path)));
    expect(await rig.gateway.events(thread, 'text')).toMatchObject([
      { text: expect.stringMatching(/^RESULT .*RESULT .*three quinces/s) },
    ]);
  });

  test("follows the gateway's rules for MCP tools, even in full mode", async () => {
    const { thread, at } = await newThread('full');
    const call = `CALL notes wait ${JSON.stringify({ seconds: 0, log: at('log') })}`;
    const { approval } = await approve(thread, call, 'deny');
    expect(approval).toMatchObject({ server: 'notes', tool: 'wait' });
    expect(existsSync(at('log'))).toBe(false);
    const { json } = rig.model.requests.at(-1);
    expect(json).toMatch(/notes[\w-]+shout/);
    expect(json).not.toMatch(/notes[\w-]+leak/);
  });

  test('waits for an approval longer than the usual minute of an MCP client', async () => {
    const { thread, at } = await newThread();
    const text = `CALL notes wait ${JSON.stringify({ seconds: 0, log: at('log') })}`;
    const sent = await rig.gateway.client.threads.send(thread, { text });
    const { approval_id } = await rig.untilEvent(sent, 'approval_requested');
    await sleep(75_000);
    await rig.gateway.client.approvals.answer(approval_id, 'allow');
    expect((await rig.gateway.ended(sent.run_id)).text).toContain('waited 0 s');
  });

  test("read_only: writes nothing, whatever the user's rules allow", async () => {
    const { thread, at } = await newThread('reader');
    await rig.say(thread, 'SHELL touch touched');
    await rig.say(thread, cli.write(at('note.txt'), 'damson'));
    await rig.say(thread, traits.delegate('SHELL touch touched'));
    expect(['touched', 'note.txt'].filter((name) => existsSync(at(name)))).toEqual([]);
  });

  test('read_only: reads files, and calls an MCP tool whatever its arguments', async () => {
    const { thread, at } = await newThread('reader');
    writeFileSync(at('list.txt'), 'three quinces');
    expect(await rig.say(thread, cli.read(at('list.txt')))).toContain('three quinces');
    const call = 'CALL notes shout {"text": "yes", "description": "Shouts"}';
    expect(await rig.say(thread, call)).toContain('YES');
  });

  test("full: asks for nothing, shows what ran, and has the agent's model and the run's id", async () => {
    const { thread } = await newThread('full');
    const command = `mkdir ${join(rig.home, 'outside')} && echo $GARYX_RUN_ID`;
    const run = await rig.gateway.ask(thread, `SHELL ${command}`);
    expect(run.text).toContain(run.run_id);
    expect(JSON.parse(rig.model.requests.at(-1).json).model).toBe('large');
    expect(await rig.gateway.events(thread, 'tool_started')).toMatchObject([
      { server: null, tool: traits.shell, arguments: { command } },
    ]);
  });

  test('fails the run when its key is refused', async () => {
    const { thread } = await newThread();
    rig.model.failOn('a refused key', 401);
    expect((await rig.gateway.ask(thread, 'a refused key')).error).toMatchObject({
      code: traits.refusedKey,
      message: expect.stringContaining('401'),
    });
  });

  test('keeps its tools for a second message as a plain ACP agent too', async () => {
    const { thread } = await newThread('plain');
    await rig.say(thread, 'hello');
    const run = await rig.gateway.ask(thread, 'CALL garyx status {}');
    expect(run).toMatchObject({ error: null, text: expect.stringContaining(run.run_id) });
  });

  test('starts afresh, with the history, when its session is lost', async () => {
    const { thread } = await newThread();
    await rig.say(thread, 'The code word is medlar.');
    await rig.gateway.stop();
    rmSync(join(rig.home, cli.sessionsDir), { recursive: true });
    await rig.gateway.start();

    await rig.say(thread, 'What is it?');
    expect(rig.model.requests.at(-1).userTexts.at(-1)).toContain('The code word is medlar.');
    expect(await rig.notices(thread)).toEqual(['session_reset', 'history_carried']);
  });

  test('tries to reach no other host', () => {
    expect(rig.model.refusedHosts).toEqual([]);
  });
}
