import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { TestClock } from '../support/clock.ts';
import { heldAgent, spawnTestGateway, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { scratchDir } from '../support/scratch.ts';
import { HELLO, openEditor, serveByHand } from './serve-support.ts';
import { check, detailsOf, fixture, unruly } from './support.ts';

const toolbox = (config = {}) => ({
  command: 'node',
  args: [fixture('toolbox.mjs'), 'modern'],
  ...config,
});
const named = (...names) =>
  unruly({ tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) });

async function setUp(mcp_servers, config = {}, start = startTestGateway) {
  const gateway = await start({ config: { mcp_servers, ...config } });
  await check(gateway, ...Object.keys(mcp_servers));
  return gateway;
}

const audit = async (gateway) => (await gateway.client.toolCalls.list()).tool_calls;
const threads = async (gateway) => (await gateway.client.threads.list()).threads;

async function pending(gateway) {
  const list = async () => (await gateway.client.approvals.list()).approvals;
  await expect.poll(list).toHaveLength(1);
  return (await list())[0];
}

describe.each(['legacy', 'modern'])('a %s client', (era) => {
  test('gets every server as one, under the rules, and in the audit by its own name', async () => {
    const box = toolbox({ tools: { refuse: 'deny', counts: 'ask' } });
    const limits = { max_concurrent_runs: 1, budget: { runs_per_day: 1 } };
    const gateway = await setUp({ box, up: unruly() }, { gateway: limits });
    await holdRun(gateway);
    const editor = await openEditor(gateway, { era });
    const names = await editor.names();
    expect(names).toEqual(expect.arrayContaining(['box_echo', 'up_cwd']));
    expect(names.filter((name) => /refuse|^status/.test(name))).toEqual([]);
    expect(await threads(gateway)).toHaveLength(1);

    expect(await editor.say('up_cwd')).toBe(editor.cwd);
    expect(await editor.say('box_refuse')).toContain('The rule is "deny refuse"');
    const asking = editor.say('box_counts');
    const approval = await pending(gateway);
    await expect.poll(() => editor.stderr).toContain('box.counts waits for approval');
    await gateway.client.approvals.answer(approval.approval_id, 'allow');
    expect(await asking).toContain('"waiting":0');

    const who = { channel: 'mcp:My-Editor', agent_id: 'held', thread_id: approval.thread_id };
    expect(await audit(gateway)).toMatchObject([
      { ...who, server: 'up', tool: 'cwd', outcome: 'ok' },
      { ...who, server: 'box', tool: 'refuse', outcome: 'denied' },
      { ...who, server: 'box', tool: 'counts', approval_id: approval.approval_id },
    ]);
    expect(await gateway.events(approval.thread_id, 'tool_ended')).toHaveLength(3);
    expect(await gateway.client.threads.get(approval.thread_id)).toMatchObject({
      status: 'idle',
      workspace_dir: editor.cwd,
    });
  });

  test('gets prompts, resources, progress and questions, and can cancel', async () => {
    const gateway = await setUp({ up: unruly(), box: toolbox() });
    const { client, say } = await openEditor(gateway, {
      era,
      capabilities: { elicitation: {} },
      handlers: {
        'elicitation/create': ({ params }) => ({
          action: 'accept',
          content: { say: params.message },
        }),
      },
    });
    const [prompt] = (await client.listPrompts()).prompts;
    expect(prompt.name).toMatch(/^box_/);
    expect((await client.getPrompt({ name: prompt.name, arguments: {} })).messages).toHaveLength(1);
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents).toMatchObject([{ uri }]);
    expect(await say('box_interview')).toBe('Name?, Town?');

    const abandon = new AbortController();
    const waiting = say('box_wait', {}, { signal: abandon.signal }).catch(() => 'gone');
    await expect.poll(() => say('box_counts')).toContain('"waiting":1');
    abandon.abort();
    expect(await waiting).toBe('gone');
    await expect.poll(() => say('box_counts')).toContain('"cancelled":1');
  });

  test('rides out a crash, whose cut-off calls are answered and audited, and never repeated', async () => {
    const box = toolbox({ tools: { log: 'ask' } });
    const gateway = await setUp({ box }, {}, spawnTestGateway);
    const editor = await openEditor(gateway, { era });
    if (era === 'modern') await editor.client.listen({ toolsListChanged: true });
    const cut = ['box_wait', 'box_log'].map((tool) =>
      editor.say(tool).catch((error) => error.message),
    );
    await pending(gateway);
    await expect.poll(() => editor.say('box_counts')).toContain('"waiting":1');

    await gateway.kill();
    for (const message of await Promise.all(cut))
      expect(message).toContain('outcome of a call is unknown');
    const meanwhile = editor.say('box_counts');
    await gateway.start();
    expect(await meanwhile).toContain('"waiting":0');
    await expect.poll(() => editor.heard).toContain('notifications/tools/list_changed');

    const outcomes = Object.fromEntries(
      (await audit(gateway)).map(({ tool, outcome }) => [tool, outcome]),
    );
    expect(outcomes).toEqual({ counts: 'ok', wait: 'error', log: 'cancelled' });
    expect((await gateway.client.approvals.list()).approvals).toEqual([]);
    expect(await threads(gateway)).toHaveLength(1);

    editor.heard.length = 0;
    await editor.say('box_grow');
    await expect.poll(() => editor.heard).toContain('notifications/tools/list_changed');
  });
});

test('two windows on one folder share a thread and no process, and leave nothing waiting', async () => {
  const gateway = await setUp({ up: unruly({}, { tools: { echo: 'ask' } }) });
  const one = await openEditor(gateway);
  const other = await openEditor(gateway, { cwd: one.cwd });
  await one.say('up_set', { value: 'mine' });
  expect(await other.say('up_get')).toBe('nothing');
  expect(await threads(gateway)).toHaveLength(1);

  one.say('up_echo').catch(() => {});
  await pending(gateway);
  await one.client.close();
  await expect.poll(async () => (await gateway.client.approvals.list()).approvals).toEqual([]);
  await expect.poll(async () => (await detailsOf(gateway)).connections).toBe(1);

  const [{ thread_id }] = await threads(gateway);
  await gateway.client.threads.delete(thread_id);
  expect(await other.say('up_get')).toBe('nothing');
  expect((await threads(gateway)).map((thread) => thread.thread_id === thread_id)).toEqual([false]);
});

test("the client's roots are the workspace, also when they change, and / is none", async () => {
  const gateway = await setUp({ up: unruly() });
  let root = scratchDir();
  const { client, say } = await openEditor(gateway, {
    capabilities: { roots: { listChanged: true } },
    handlers: { 'roots/list': () => ({ roots: [{ uri: pathToFileURL(root).href }] }) },
  });
  await expect.poll(() => say('up_cwd')).toBe(root);
  root = join(root, 'a b');
  mkdirSync(root);
  await client.sendRootsListChanged();
  await expect.poll(() => say('up_cwd')).toBe(root);

  const desktop = await openEditor(gateway, { cwd: '/' });
  expect(await desktop.say('up_cwd')).toContain(gateway.home.workspaces);
  const astray = await openEditor(gateway, { args: ['--workspace-dir', join(root, 'typo')] });
  await expect.poll(() => astray.stderr).toMatch(/typo does not exist.*the servers work in/);
  // The folder that they share outlasts the first to leave.
  await desktop.client.close();
  expect(await astray.say('up_cwd')).toContain(gateway.home.workspaces);
});

test('each name leads to one tool, and fits after the prefix that a client adds', async () => {
  const long = 'x'.repeat(50);
  const gateway = await setUp({ tracker: named('admin_list', long), tracker_admin: named('list') });
  const { names, say } = await openEditor(gateway);
  for (const name of await names()) {
    expect(`mcp__garyx__${name}`.length).toBeLessThanOrEqual(64);
    await say(name);
  }
  expect((await audit(gateway)).map(({ server, tool }) => `${server} ${tool}`)).toEqual([
    'tracker admin_list',
    `tracker ${long}`,
    'tracker_admin list',
  ]);
});

test("servers follow the config and the agent's own list, and --server keeps a server's names", async () => {
  const mcp_servers = { one: named('a'), two: named('b') };
  const agents = { held: heldAgent({ mcp_servers: ['one'] }) };
  const gateway = await setUp(mcp_servers, { agents });
  const editor = await openEditor(gateway);
  expect(await editor.names()).toEqual(['one_a']);
  await expect(editor.say('two_b')).rejects.toThrow('There is no tool');
  await expect(openEditor(gateway, { args: ['--server', 'two'] })).rejects.toThrow(
    'is not given to held',
  );

  await gateway.writeConfig({ mcp_servers });
  await expect.poll(() => editor.heard).toContain('notifications/tools/list_changed');
  expect(await editor.names()).toEqual(['one_a', 'two_b']);
  expect(await (await openEditor(gateway, { args: ['--server', 'two'] })).names()).toEqual(['b']);
});

test('a client hears of new rules and prompts, and is refused while its server or agent is gone', async () => {
  const agents = { night: heldAgent({ mcp_servers: ['one'] }) };
  const one = named('a', 'b');
  const gateway = await setUp({ one, box: toolbox() }, { agents });
  const whole = await openEditor(gateway, { args: ['--agent', 'night'] });
  const single = await openEditor(gateway, { args: ['--server', 'one'] });

  const stricter = { one: { ...one, tools: { b: 'deny' } }, box: toolbox() };
  await gateway.writeConfig({ mcp_servers: stricter, agents });
  await expect.poll(() => single.heard).toContain('notifications/tools/list_changed');
  await expect.poll(() => whole.heard).toContain('notifications/prompts/list_changed');
  expect(await single.names()).toEqual(['a']);

  const refusal = (request) => request.catch((error) => error.message);
  await gateway.writeConfig({ mcp_servers: { box: toolbox() } });
  await expect.poll(() => refusal(single.names())).toContain('"one" is not in the config');
  await expect.poll(() => refusal(whole.client.listResources())).toContain('no agent "night"');
  await gateway.writeConfig({ mcp_servers: { one } });
  await expect.poll(() => refusal(single.names())).toEqual(['a', 'b']);
});

test("as a thread, it has the gateway's own tools, and a follow-up wakes that thread", async () => {
  const clock = new TestClock();
  const gateway = await setUp({}, {}, (options) => startTestGateway({ ...options, clock }));
  const threadId = await gateway.newThread('probe');
  const { say } = await openEditor(gateway, { args: ['--thread', threadId] });
  expect(await say('status')).toContain(threadId);
  await say('schedule_followup', { delay_seconds: 60, prompt: 'Look again.' });
  clock.advance(60_000);
  await expect.poll(() => gateway.runs(threadId)).toMatchObject([{ origin: 'followup' }]);
});

test('every digit arrives, both ways', async () => {
  const gateway = await setUp({ up: { command: 'node', args: [fixture('mirror.mjs'), 'legacy'] } });
  const { ask } = serveByHand(gateway.env);
  void ask(HELLO);
  const args = '{"id":12345678901234567891,"n":1.50}';
  const meta = JSON.stringify({ 'mirror/quote': true, 'mirror/payload': args });
  const call = `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"_meta":${meta},"name":"up_mirror","arguments":${args}}}`;
  const answer = await ask(call);
  expect(JSON.parse(answer).result.content[0].text).toContain(args);
  expect(answer).toContain(`"structuredContent":${args}`);
});

test('it says how to start a gateway that is down, and is not for a run or for Garyx itself', async () => {
  const gateway = await setUp({});
  const inRun = await runCli({ ...gateway.env, GARYX_RUN_ID: 'run::1' }, ['mcp', 'serve']);
  expect(inRun.stderr).toContain('is for a person');
  expect(await serveByHand(gateway.env).ask(HELLO.replace('by-hand', 'garyx'))).toContain(
    'its own servers',
  );

  const env = { ...gateway.env, GARYX_URL: gateway.url, GARYX_TOKEN: gateway.token };
  await gateway.stop();
  const cli = serveByHand(env);
  expect(await cli.ask(HELLO)).toMatch(/"error".*gateway run/);
  await cli.shows('gateway install');
  await gateway.start();
  expect(await cli.ask(HELLO.replace('"id":0', '"id":1'))).toContain('"serverInfo"');
  cli.child.stdin.end();
  expect((await cli.ended).code).toBe(0);
});

test('what it prints for a gateway elsewhere leads there, and holds no token', async () => {
  const { env, url, token } = await setUp({});
  const elsewhere = { ...env, GARYX_URL: url, GARYX_TOKEN: token };
  const { stdout } = await runCli(elsewhere, ['mcp', 'serve', '--print', 'cursor']);
  expect(JSON.parse(stdout.replace(/^#.*/, '')).mcpServers.garyx.env).toEqual({
    GARYX_URL: url,
    GARYX_TOKEN: '<your token>',
  });
});

test('what it prints for a client is not imported back, under any name', async () => {
  const gateway = await setUp({});
  const { stdout } = await runCli(gateway.env, [
    'mcp',
    'serve',
    '--server',
    'notes',
    '--print',
    'cursor',
  ]);
  const { mcpServers } = JSON.parse(stdout.replace(/^#.*/, ''));
  expect(mcpServers.notes.args.slice(1)).toEqual(['mcp', 'serve', '--server', 'notes']);
  mcpServers.broker = { command: 'npx', args: ['garyx@latest', 'mcp', 'serve'] };
  mcpServers.coder = { command: 'claude', args: ['mcp', 'serve'] };

  const file = join(scratchDir(), 'mcp.json');
  writeFileSync(file, JSON.stringify({ mcpServers }));
  const plan = JSON.parse(
    (await runCli(gateway.env, ['mcp', 'import', file, '--dry-run', '--json'])).stdout,
  );
  expect(plan.servers.map(({ name, action }) => `${action} ${name}`)).toEqual([
    'skip notes',
    'skip broker',
    'add coder',
  ]);
});
