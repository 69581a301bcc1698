// What the gateway does for OpenCode, Qwen Code and Copilot CLI, with the small agent in their
// place. `npm run test:acp` shows that the real ones behave as it does here.

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { startTestGateway } from '../support/gateway.ts';
import { SMALL_AGENT } from '../support/storage.ts';

const OPENCODE_CONFIG = {
  mcp: { own: { type: 'local', command: ['own'] } },
  permission: { bash: { 'git *': 'allow', 'rm *': 'deny' }, webfetch: 'ask' },
  agent: { build: { permission: { edit: 'allow' } } },
};

const small = (provider_type, ownConfig, { env = {}, ...overrides } = {}) => ({
  provider_type,
  command: 'node',
  args: [SMALL_AGENT, ...(provider_type === 'copilot_cli' ? [] : ['--eager'])],
  env: { ...env, ...(ownConfig && { OWN_CONFIG: JSON.stringify(ownConfig) }) },
  ...overrides,
});

let gateway;
beforeAll(async () => {
  const inline = { OPENCODE_CONFIG_CONTENT: '{ "model": "mine", } // With a comment.' };
  const agents = {
    asking: small('opencode', OPENCODE_CONFIG, { env: inline }),
    reading: small('opencode', OPENCODE_CONFIG, { permission_mode: 'read_only' }),
    free: small('opencode', OPENCODE_CONFIG, { permission_mode: 'full' }),
    broken: small('opencode'),
    garbled: small('opencode', undefined, { env: { OWN_CONFIG: '{ "key": canary-key }' } }),
    coder: small('qwen_code'),
    pilot: small('copilot_cli', { mcpServers: { own: {}, garyx: {} } }),
  };
  gateway = await startTestGateway({ config: { agents } });
});

async function ask(agent, text) {
  const thread = await gateway.newThread(agent);
  return { thread, ...(await gateway.ask(thread, text)) };
}
const sessionOf = async (agent) => JSON.parse((await ask(agent, 'describe')).text);
const configOf = async (agent) => JSON.parse((await sessionOf(agent)).inlineConfig);
const send = (agent, ...updates) => ask(agent, `send ${JSON.stringify(updates)}`);
const words = (text, _meta?) => ({
  sessionUpdate: 'agent_message_chunk',
  content: { type: 'text', text },
  _meta,
});

test('a ready-made agent is listed once it is installed, and does not become the default', async () => {
  const { providers } = await gateway.client.status();
  expect(providers.map(({ agent_id }) => agent_id)).not.toContain('qwen');
  expect((await ask('qwen', 'hello')).error).toEqual({
    code: 'not_installed',
    message: expect.stringContaining('npm install -g @qwen-code/qwen-code'),
  });

  symlinkSync(process.execPath, join(gateway.env.PATH, 'qwen'));
  expect(await gateway.client.status()).toMatchObject({
    default_agent: 'probe',
    providers: expect.arrayContaining([
      { agent_id: 'qwen', provider_type: 'qwen_code', installed: true, sandboxed: false },
    ]),
  });
});

test("OpenCode loses its own servers, asks where the user has no rule, and keeps the user's inline config", async () => {
  const { model, mcp, permission } = await configOf('asking');
  expect({ model, mcp }).toEqual({ model: 'mine', mcp: { own: { enabled: false } } });
  expect(Object.entries(permission['bash *'])).toEqual([
    ['*', 'ask'],
    ['git *', 'allow'],
    ['rm *', 'deny'],
  ]);
  expect(permission['edit *']).toBe('ask');
});

test('a read-only OpenCode is denied commands and edits in each of its agents', async () => {
  const { permission, agent } = await configOf('reading');
  for (const rules of [permission, agent.build.permission]) {
    expect(rules).toMatchObject({ 'bash *': 'deny', 'edit *': 'deny' });
  }
});

test('OpenCode in full mode asks for nothing, but keeps what the user denies', async () => {
  const { permission } = await configOf('free');
  expect(permission).toMatchObject({ webfetch: 'allow', bash: { 'rm *': 'deny' } });
});

test('an agent that cannot print its config is not started with its own servers on', async () => {
  expect((await ask('broken', 'hello')).error).toEqual({
    code: 'crashed',
    message: expect.stringMatching(/exited with code 1.*debug config` works/s),
  });
});

test('a config that cannot be read is not quoted, since it may hold a key', async () => {
  const { message } = (await ask('garbled', 'hello')).error;
  expect(message).not.toContain('canary');
  expect(message).toContain('debug config` works');
});

test('a call that is announced early is recorded with its arguments', async () => {
  const call = { toolCallId: 'one', kind: 'execute' };
  const rawInput = { command: 'ls' };
  const { thread } = await send(
    'free',
    { ...call, sessionUpdate: 'tool_call', title: 'bash', status: 'pending', rawInput: {} },
    { ...call, sessionUpdate: 'tool_call_update', title: 'ls', status: 'in_progress', rawInput },
  );
  expect(await gateway.events(thread, 'tool_started')).toMatchObject([
    { tool: 'bash', arguments: rawInput },
  ]);
});

test("Qwen Code's subagent counts towards the usage, but not the reply", async () => {
  const usage = { inputTokens: 100, cachedReadTokens: 60, outputTokens: 10 };
  const run = await send(
    'coder',
    words('aside', { parentToolCallId: 'one', usage }),
    words('Done.'),
  );
  // The small agent adds 3 and 2 at the end.
  expect(run).toMatchObject({
    text: 'Done.',
    usage: { input_tokens: 43, cache_read_tokens: 60, output_tokens: 12 },
  });
});

test("Copilot CLI's own servers are off, and ours go by other names", async () => {
  const { argv, mcpServers } = await sessionOf('pilot');
  expect(argv).toEqual(
    expect.arrayContaining(['--disable-mcp-server=own', '--disable-mcp-server=garyx']),
  );
  expect(argv).toContain('--allow-tool=garyx_gw');
  expect(mcpServers).toMatchObject([{ name: 'garyx_gw' }]);
});

test('a command that Copilot CLI describes like a tool of ours is still a command', async () => {
  const thread = await gateway.newThread('pilot');
  await gateway.client.threads.send(thread, { text: 'shell garyx_gw-status' });
  await expect
    .poll(async () => (await gateway.client.approvals.list()).approvals)
    .toMatchObject([{ server: null, tool: 'execute' }]);
});

test("an error that Copilot CLI sends as its reply fails the run, but a model's own words do not", async () => {
  const failed = await send('pilot', words('Error: Authentication failed (HTTP 401).'));
  expect(failed.error.code).toBe('logged_out');
  const answered = await send('pilot', words('Error: 401'), words(' means a refused key.'));
  expect(answered).toMatchObject({ error: null, text: 'Error: 401 means a refused key.' });
});
