import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { sendUntilFirstWords } from '../support/first-words.ts';
import { echo, startTestGateway } from '../support/gateway.ts';
import { isAlive } from '../support/processes.ts';
import { scratchDir } from '../support/scratch.ts';
import { SMALL_AGENT } from '../support/storage.ts';

const PNG = Buffer.from('89504e470d0a1a0a', 'hex').toString('base64');

const small = (flags, overrides = {}) => ({
  provider_type: 'acp',
  command: 'node',
  args: [SMALL_AGENT, ...flags],
  ...overrides,
});

let gateway;
beforeAll(async () => {
  const agents = {
    plain: small(['--load']),
    loader: small(['--load', '--warm'], { system_prompt: 'Be brief.' }),
    modern: small(['--modern', '--warm'], {
      system_prompt: 'Be brief.',
      model: 'large',
      permission_mode: 'full',
    }),
    reader: small(['--load'], { permission_mode: 'read_only' }),
    forgetful: small([]),
    deaf: small(['--load', '--warm', '--deaf']),
    out: small(['--logged-out']),
    huge: small([], { model: 'huge' }),
    echo,
  };
  gateway = await startTestGateway({ config: { agents } });
});

/** What the agent knows of its session. */
const sessionOf = async (thread, text = 'describe') =>
  JSON.parse((await gateway.ask(thread, text)).text);
const noticesOf = async (thread) =>
  (await gateway.events(thread, 'notice')).map(({ code }) => code);

async function interruptWaiting(thread) {
  const run = await sendUntilFirstWords(gateway, thread, 'wait');
  await gateway.client.threads.interrupt(thread);
  return gateway.ended(run.run_id);
}

test.each(['loader', 'modern'])('%s reaches each run through the stdio bridge', async (agent) => {
  const thread = await gateway.newThread(agent);
  for (const _ of ['cold', 'warm']) {
    const run = await gateway.ask(thread, 'call garyx status');
    expect(run.text).toContain(run.run_id);
    expect(run.text).not.toContain('Replayed');
  }
  expect(await gateway.events(thread, 'tool_started')).toMatchObject([
    { tool: 'status' },
    { tool: 'status' },
  ]);
  expect(await noticesOf(thread)).toEqual([]);
  const [{ args }] = (await sessionOf(thread)).mcpServers;
  expect(args).toEqual([expect.stringMatching(/bridge\.js$/)]);
});

test('instructions go with the first prompt alone, and a restart keeps the count of dollars', async () => {
  const thread = await gateway.newThread('loader');
  const first = await gateway.ask(thread, 'describe');
  await gateway.restart();
  const second = await gateway.ask(thread, '/describe');

  const { prompts } = JSON.parse(second.text);
  expect(prompts.map((blocks) => blocks.map(({ text }) => text))).toEqual([
    [expect.stringContaining('Be brief.'), 'describe'],
    [expect.stringMatching(/^\[/), '/describe'],
  ]);
  for (const { usage } of [first, second]) {
    expect(usage).toMatchObject({ input_tokens: 3, output_tokens: 2, cost_usd: 0.25 });
  }
});

test('an agent is given the system prompt, the model and the images that it can take', async () => {
  const describeWithImage = async (agent) => {
    const message = { text: 'describe', attachments: [{ name: 'a.png', data: PNG }] };
    const { run_id } = await gateway.client.threads.send(await gateway.newThread(agent), message);
    return JSON.parse((await gateway.ended(run_id)).text);
  };
  expect(await describeWithImage('modern')).toMatchObject({
    model: 'large',
    systemPrompt: { mode: 'append', content: [{ text: expect.stringContaining('Be brief.') }] },
    prompts: [
      [
        { type: 'image', data: PNG },
        { text: expect.stringContaining('a.png') },
        { text: 'describe' },
      ],
    ],
  });
  const [blocks] = (await describeWithImage('loader')).prompts;
  expect(blocks.map(({ type }) => type)).not.toContain('image');
  expect(blocks.at(-2).text).toContain('a.png');
});

test('an agent not known to take new servers gets a process for each run, and remembers', async () => {
  const thread = await gateway.newThread('plain');
  const first = await sessionOf(thread, 'quince');
  const run = await gateway.ask(thread, 'call garyx status');
  expect(run.text).toContain(run.run_id);
  expect(isAlive(first.pid)).toBe(false);

  const { id, prompts } = await sessionOf(thread);
  expect(id).toBe(first.id);
  expect(prompts.map((blocks) => blocks.at(-1).text)).toEqual([
    'quince',
    'call garyx status',
    'describe',
  ]);
});

test('a warm agent is started anew in a workspace that was deleted and made again', async () => {
  const workspace_dir = scratchDir();
  const thread = await gateway.newThread('loader', { workspace_dir });
  const { pid } = await sessionOf(thread);
  expect((await sessionOf(thread)).pid).toBe(pid);

  rmSync(workspace_dir, { recursive: true });
  mkdirSync(workspace_dir);
  expect((await sessionOf(thread)).pid).not.toBe(pid);
});

test('a warm agent is started anew when its scratch files have been deleted', async () => {
  const thread = await gateway.newThread('loader');
  const { pid } = await sessionOf(thread);
  rmSync(gateway.home.scratch, { recursive: true });
  expect((await sessionOf(thread)).pid).not.toBe(pid);
});

test('an agent that cannot load a session starts anew each run, with the history', async () => {
  const thread = await gateway.newThread('forgetful');
  const first = await sessionOf(thread, 'quince');
  const second = await sessionOf(thread);
  expect(isAlive(first.pid)).toBe(false);
  expect(second.prompts).toHaveLength(1);
  expect(second.prompts[0].at(-1).text).toContain('<user>quince</user>');
});

test('the history is given again until a turn that holds it has finished', async () => {
  const thread = await gateway.newThread('echo');
  await gateway.ask(thread, 'quince');
  await gateway.client.threads.update(thread, { agent_id: 'loader' });
  await interruptWaiting(thread);
  await sessionOf(thread);

  const { prompts } = await sessionOf(thread);
  expect(prompts.map((blocks) => blocks.at(-1).text)).toEqual([
    expect.stringContaining('<user>quince</user>'),
    'describe',
  ]);
});

test('a lost session is replaced, and an agent that listed no tools is pointed out', async () => {
  const thread = await gateway.newThread('loader');
  const { id } = await sessionOf(thread);
  rmSync(join(gateway.env.HOME, `session-${id}.json`));
  expect((await sessionOf(thread)).id).not.toBe(id);
  expect(await noticesOf(thread)).toEqual([
    'mcp_unconfirmed',
    'session_reset',
    'history_carried',
    'mcp_unconfirmed',
  ]);
});

test('a very large image goes by its path alone', async () => {
  const image = Buffer.concat([Buffer.from(PNG, 'base64'), Buffer.alloc(5 * 1024 * 1024)]);
  const attachments = [{ name: 'vast.png', data: image.toString('base64') }];
  const thread = await gateway.newThread('modern');
  const { run_id } = await gateway.client.threads.send(thread, { text: 'describe', attachments });
  expect(JSON.parse((await gateway.ended(run_id)).text).prompts).toMatchObject([
    [{ text: expect.stringContaining('vast.png (image/png)') }, { text: 'describe' }],
  ]);
});

test('a command needs approval, even one named like a tool of ours', async () => {
  const thread = await gateway.newThread('loader');
  const run = await gateway.client.threads.send(thread, { text: 'shell mcp__garyx__status' });
  const pending = async () => (await gateway.client.approvals.list()).approvals;
  await expect
    .poll(pending)
    .toMatchObject([
      { server: null, tool: 'execute', arguments: { command: 'mcp__garyx__status' } },
    ]);

  await gateway.client.approvals.answer((await pending())[0].approval_id, 'deny');
  expect((await gateway.ended(run.run_id)).text).toBe('Running it.\n\nnot allowed');
  expect(await gateway.events(thread, 'tool_ended')).toMatchObject([{ outcome: 'denied' }]);
});

test('a read-only agent is denied a command with nobody asked', async () => {
  const thread = await gateway.newThread('reader');
  expect((await gateway.ask(thread, 'shell ls')).text).toBe('Running it.\n\nnot allowed');
  expect(await gateway.events(thread, 'tool_ended')).toMatchObject([{ outcome: 'denied' }]);
  expect(await noticesOf(thread)).toContain('permission_denied');
});

test('an agent that asks may read its attachments, and nothing beside them', async () => {
  const thread = await gateway.newThread('reader');
  const message = { text: 'hello', attachments: [{ name: 'list.txt', data: btoa('quinces') }] };
  const { run_id } = await gateway.client.threads.send(thread, message);
  const [{ path }] = (await gateway.ended(run_id)).attachments;
  expect((await gateway.ask(thread, `read ${path}`)).text).toBe('quinces');
  expect((await gateway.ask(thread, `read ${path}/../../../other`)).text).toBe('not allowed');
});

test("a warm agent's shell has the current run's id", async () => {
  const thread = await gateway.newThread('modern');
  for (const _ of ['cold', 'warm']) {
    const run = await gateway.ask(thread, 'shell echo $GARYX_RUN_ID $GARYX_CHANNEL');
    expect(run.text).toContain(`${run.run_id} api`);
  }
});

test.each([
  ['loader', true],
  ['deaf', false],
])('%s is interrupted, and stays warm: %s', async (agent, staysWarm) => {
  const thread = await gateway.newThread(agent);
  const { pid, id } = await sessionOf(thread);
  expect(await interruptWaiting(thread)).toMatchObject({ status: 'interrupted', text: 'Waiting.' });
  expect(isAlive(pid)).toBe(staysWarm);
  expect((await sessionOf(thread)).id).toBe(id);
});

test.each([
  ['loader', 'crash', 'crashed', /exited with code 3:\nout of cheese\nCheck/],
  ['loader', 'stop max_tokens', 'agent_error', /stopped early \(max_tokens\)/],
  ['out', 'hello', 'logged_out', /\nLog in with/],
  ['huge', 'hello', 'agent_error', /no model huge\nCheck the agent's model/],
])('%s, told "%s", fails as %s', async (agent, text, code, message) => {
  const { error } = await gateway.ask(await gateway.newThread(agent), text);
  expect(error).toEqual({ code, message: expect.stringMatching(message) });
});

test('a secret is hidden in the title that stands in for the name of a tool', async () => {
  const TOKEN = 'canary-in-the-mine';
  const mcp_servers = { off: { command: 'off', enabled: false, env: { TOKEN } } };
  const gateway = await startTestGateway({ config: { agents: { plain: small([]) }, mcp_servers } });
  const { approvals, threads } = gateway.client;
  const file = join(gateway.env.HOME, 'address');
  writeFileSync(file, `/feed?key=${TOKEN}`);
  const thread = await gateway.newThread('plain');
  const { run_id } = await threads.send(thread, { text: `titled ${file}` });

  const approval = await gateway.nextApproval();
  await approvals.answer(approval.approval_id, 'allow');
  await gateway.ended(run_id);
  expect(approval.tool).toBe('Fetch /feed?key=[redacted]');
  expect(JSON.stringify(await gateway.events(thread))).not.toContain(TOKEN);
});
