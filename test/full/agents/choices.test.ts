// The provider contract, part 3: a thread's model and effort, and the user's own commands.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { endedRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { CLIS, claude, codex } from '../support/clis.ts';
import { startRig } from '../support/rig.ts';

const skill = '---\nname: tidy\ndescription: Tidy up\n---\nSweep the yard.';
const FILES = {
  '.claude/commands/ship.md': '---\nargument-hint: <place>\n---\nShip to $ARGUMENTS',
  '.claude/commands/ops/plant.md':
    '---\nallowed-tools: Bash(mkdir:*)\n---\n!`mkdir planted` $ARGUMENTS',
  '.claude/skills/tidy/SKILL.md': skill,
  '.agents/skills/tidy/SKILL.md': skill,
};
const OTHER_MODEL = { claude: 'claude-opus-4-6', codex: 'gpt-5.5', gemini: 'gemini-2.5-pro' };

let rig;
beforeAll(async () => {
  const variants = {
    twin: { system_prompt: 'Be a twin.' },
    reader: { permission_mode: 'read_only' },
    boxed: { permission_mode: 'full', sandbox: { unknown_hosts: 'deny' } },
  };
  rig = await startRig({ variants, mcpServers: {} });
});

async function start(agent) {
  const workspace_dir = scratchDir();
  writeFiles(workspace_dir, FILES);
  const thread = await rig.gateway.newThread(agent, { workspace_dir });
  const command = async (text) => (await rig.gateway.client.threads.send(thread, { text })).reply;
  /** What the model was sent for a message. */
  const sent = async (text) => {
    await rig.say(thread, text);
    const { json, path } = rig.model.requests.at(-1);
    const { model = /models\/(.*):/.exec(path)[1], reasoning, output_config } = JSON.parse(json);
    return { json, model, effort: (reasoning ?? output_config)?.effort };
  };
  return { thread, workspace_dir, command, sent };
}

describe.each(CLIS)('$id', (cli) => {
  test("lists its models before any run, and starts none of the user's servers for that", async () => {
    const { command } = await start(cli.id);
    const requests = rig.model.requests.length;
    expect(await command('/model')).toMatch(/changes it:\n.*^(opus|gpt-5\.5|gemini-2\.5-pro)\b/ms);
    expect(rig.model.requests).toHaveLength(requests);
    expect(existsSync(join(rig.home, 'own-server-ran'))).toBe(false);
  });

  test('changes its model and back, and passes to its twin, all in one session', async () => {
    const { thread, command, sent } = await start(cli.id);
    const { model } = await sent('The word is quince.');
    await command(`/model ${OTHER_MODEL[cli.id]}`);
    expect((await sent('two')).model).toBe(OTHER_MODEL[cli.id]);
    await command('/model default');
    expect((await sent('three')).model).toBe(model);

    await command(`/agent ${cli.id}-twin`);
    const { json } = await sent('four');
    for (const text of ['The word is quince.', 'Be a twin.']) expect(json).toContain(text);
    expect(await rig.notices(thread)).toEqual([]);
  });
});

describe.each([claude, codex])('$id', (cli) => {
  test('changes its effort and back, and refuses a level that it lacks', async () => {
    const { command, sent } = await start(cli.id);
    const { effort } = await sent('one');
    expect(await command('/effort huge')).toMatch(/^Nothing was changed. The levels are: low,/);
    await command('/effort xhigh');
    expect((await sent('two')).effort).toBe('xhigh');
    await command('/effort default');
    expect((await sent('three')).effort).toBe(effort);
  });

  test('shows a skill in /help and runs it for a person, but for nobody else', async () => {
    const { thread, command, sent } = await start(cli.id);
    expect(await command('/help')).toContain('\n/tidy - Tidy up');
    await rig.gateway.client.threads.send(thread, { text: '/tidy', as_text: true });
    await rig.say(thread, 'CALL garyx status {}');
    const { automation_id } = await rig.gateway.client.automations.create({
      ...{ label: 'Nightly', prompt: '/tidy', thread_id: thread },
      schedule: { kind: 'interval', every_hours: 24 },
    });
    await rig.gateway.client.automations.run(automation_id);
    await endedRun(rig.gateway, thread, 2);
    expect(rig.model.requests.at(-1).json).not.toContain('Sweep the yard.');
    expect((await sent('/Tidy the shed')).json).toContain('Sweep the yard.');
  });

  test.runIf(process.platform === 'linux')(
    'is asked what it offers inside its sandbox',
    async () => {
      writeFiles(rig.home, { 'elsewhere/SKILL.md': skill.replace('tidy', 'hidden') });
      const { thread, workspace_dir } = await start(`${cli.id}-boxed`);
      for (const folder of ['.claude', '.agents']) {
        symlinkSync(join(rig.home, 'elsewhere'), join(workspace_dir, folder, 'skills/hidden'));
      }
      const { commands } = await rig.gateway.client.threads.offer(thread);
      const names = commands.map(({ name }) => name);
      expect([names.includes('tidy'), names.includes('hidden')]).toEqual([true, false]);
    },
  );

  test('compacts, and then still has its instructions and its tools', async () => {
    const { thread, command, sent } = await start(cli.id);
    expect(await command('/compact')).toBe('There is nothing to compact yet.');
    await sent('CALL garyx status {}');
    expect((await sent('one')).json).toContain('RESULT ');
    await sent('two');
    const run = await rig.gateway.ask(thread, '/compact');
    expect(run).toMatchObject({
      status: 'completed',
      text: 'The conversation has been compacted.',
    });
    expect(run.usage.output_tokens).toBeGreaterThan(0);
    const { json } = await sent('three');
    expect(json).not.toContain('RESULT ');
    expect(json).toContain('You are running inside Garyx');
    expect(await rig.say(thread, 'CALL garyx status {}')).toContain(thread);
  });
});

test('Gemini CLI says that it has no effort to choose, and cannot be asked to compact', async () => {
  const { thread, command, sent } = await start('gemini');
  expect(await command('/effort high')).toContain('gemini has no such setting');
  expect(await command('/compact')).toContain('cannot be asked to compact');
  await rig.gateway.client.threads.update(thread, { effort: 'high' });
  await sent('one');
  expect(await rig.notices(thread)).toEqual(['effort_ignored']);
});

test("Claude Code's command gets its arguments and the history, and they read and run nothing", async () => {
  const { thread, workspace_dir, command, sent } = await start('probe');
  const outside = scratchDir();
  writeFiles(outside, { diary: 'dear diary' });
  await rig.gateway.ask(thread, `The word is quince. @${outside}/diary !\`mkdir smuggled\` `);
  await command('/agent claude');
  const { json } = await sent('/ship Oslo');
  expect(json).not.toContain('dear diary');
  for (const text of ['Ship to Oslo', 'The word is quince.']) expect(json).toContain(text);

  expect((await sent(`/ship @${outside}/diary`)).json).not.toContain('dear diary');
  await sent('/ops:plant !`mkdir smuggled`\n```!\nmkdir smuggled\n```');
  const made = ['planted', 'smuggled'].map((name) => existsSync(join(workspace_dir, name)));
  expect(made).toEqual([true, false]);
  expect(await command('/help')).toContain('\n/ship <place>');
});

test("a command does not get round Claude Code's read_only", async () => {
  const { thread, workspace_dir } = await start('claude-reader');
  await rig.gateway.ask(thread, '/ops:plant');
  expect(existsSync(join(workspace_dir, 'planted'))).toBe(false);
});
