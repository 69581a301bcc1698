import { beforeAll, describe, expect, test } from 'vitest';
import { MAX_MCP_MESSAGE_BYTES } from '../../src/mcp/wire.ts';
import { heldAgent, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { callTool } from '../support/tools.ts';
import { auditOf, check, connect, messagesOf, post, rpc, say, unruly } from './support.ts';

const STATUS = rpc(1, 'tools/call', { name: 'status' });
const initialize = (protocolVersion) =>
  rpc(0, 'initialize', {
    protocolVersion,
    capabilities: {},
    clientInfo: { name: 't', version: '1' },
  });

let gateway;
let run;
let other;

beforeAll(async () => {
  const agents = { narrow: heldAgent({ mcp_servers: [] }) };
  gateway = await startTestGateway({ config: { agents, mcp_servers: { up: unruly() } } });
  await check(gateway, 'up');
  run = await holdRun(gateway);
  other = await holdRun(gateway, { agentId: 'narrow' });
});

describe('grants', () => {
  const statusWith = async (changes) =>
    (await post({ ...run.servers.garyx, ...changes }, STATUS)).status;
  const withHeaders = (headers) =>
    statusWith({ headers: { ...run.servers.garyx.headers, ...headers } });

  test('a missing or unknown grant, or the admin token, gets 401 with no OAuth challenge', async () => {
    for (const token of [undefined, 'made-up', gateway.token]) {
      const headers = token ? { Authorization: `Bearer ${token}` } : {};
      const response = await post({ url: run.servers.garyx.url, headers }, STATUS);
      expect(response.status).toBe(401);
      expect(response.headers.has('www-authenticate')).toBe(false);
    }
  });

  test("a grant on another run's path gets 403, and opens no API route", async () => {
    expect(await statusWith({ url: other.servers.garyx.url })).toBe(403);
    const api = await fetch(`${gateway.url}/api/threads`, { headers: run.servers.garyx.headers });
    expect(api.status).toBe(401);
  });

  test.each(['X-Run-Id', 'X-Thread-Id', 'X-Session-Key'])(
    '%s may not contradict the path',
    async (name) => {
      expect(await withHeaders({ [name]: other.servers.garyx.headers[name] })).toBe(403);
    },
  );

  test('the X- headers may be absent, and the ids percent-encoded', async () => {
    const { url, headers } = run.servers.garyx;
    const bare = { Authorization: headers.Authorization };
    expect(await statusWith({ url: url.replaceAll('::', '%3A%3A'), headers: bare })).toBe(200);
    expect(await statusWith({ url: `${url}%zz` })).toBe(403);
  });

  test("a server outside the agent's list is neither offered nor reachable", async () => {
    expect(Object.keys(other.servers)).toEqual(['garyx']);
    for (const name of ['up', 'constructor']) {
      const url = `${other.servers.garyx.url}/${name}`;
      expect((await post({ ...other.servers.garyx, url }, STATUS)).status).toBe(403);
    }
  });

  test('a foreign Origin is refused', async () => {
    expect(await withHeaders({ Origin: 'https://example.com' })).toBe(403);
  });

  test('the end of a run ends its grant, its calls and its streams', async () => {
    const ending = await holdRun(gateway);
    const opened = await post(ending.servers.up, initialize('2025-11-25'));
    const session = { 'mcp-session-id': opened.headers.get('mcp-session-id') };
    const stream = await post(ending.servers.up, undefined, { method: 'GET', headers: session });
    const held = callTool(ending, 'hold', { label: 'cut' }, 'up');
    await expect.poll(() => say(ending, 'state')).toContain('"held":1');

    await ending.finish();
    expect((await held).error.message).toBe('The run has ended.');
    expect(await messagesOf(stream)).toEqual([]);
    expect((await post(ending.servers.up, STATUS)).status).toBe(401);
    const next = await holdRun(gateway, { threadId: ending.threadId });
    expect(JSON.parse(await say(next, 'state')).cancelled).toEqual(['cut']);
  });
});

describe('the built-in server', () => {
  test.each(['legacy', 'modern'])('gives a %s client its three tools', async (era) => {
    const client = await connect(run, 'garyx', era);
    const { tools } = await client.listTools();
    expect(tools.map((tool) => tool.name).sort()).toEqual([
      'schedule_followup',
      'search',
      'status',
    ]);
    const { structuredContent } = await client.callTool({ name: 'status' });
    expect(structuredContent.current_context.run_id).toBe(run.runId);
  });

  test.each(['2025-03-26', '2025-06-18', '2025-11-25'])('speaks %s', async (version) => {
    const [{ result }] = await messagesOf(await post(run.servers.garyx, initialize(version)));
    expect(result.protocolVersion).toBe(version);
  });
});

test.each([
  ['garyx', 'status'],
  ['up', 'echo'],
])('%s audits unknown tools, bad arguments and calls in a batch', async (server, name) => {
  const fresh = await holdRun(gateway);
  const send = async (body) => messagesOf(await post(fresh.servers[server], body));
  const [unknown] = await send(rpc(1, 'tools/call', { name: 'constructor' }));
  const [malformed] = await send(rpc(2, 'tools/call', { name, arguments: [1] }));
  expect([unknown.error.code, malformed.error.code]).toEqual([-32_602, -32_602]);
  expect(await send([3, 4].map((id) => rpc(id, 'tools/call', { name })))).toHaveLength(2);

  const rows = (await auditOf(gateway, fresh)).map((row) => `${row.tool} ${row.outcome}`);
  expect(rows).toEqual(['constructor error', `${name} error`, `${name} ok`, `${name} ok`]);
  await fresh.finish();
});

test('a method that could run a tool unrecorded is not passed on', async () => {
  const [{ error }] = await messagesOf(await post(run.servers.up, rpc(1, 'tools/execute')));
  expect(error.code).toBe(-32_601);
});

test('a body that is not JSON, or too large, fails alone', async () => {
  expect((await post(run.servers.garyx, '{"jsonrpc":')).status).toBe(400);
  const large = await post(run.servers.garyx, ' '.repeat(MAX_MCP_MESSAGE_BYTES + 1));
  expect(large.status).toBe(413);
  expect((await large.json()).error.message).toContain('64 MiB');
  expect((await post(run.servers.garyx, STATUS)).status).toBe(200);
});

test('a session ends with DELETE, and is no use to another run', async () => {
  const opened = await post(run.servers.garyx, initialize('2025-11-25'));
  const headers = { 'mcp-session-id': opened.headers.get('mcp-session-id') };
  expect((await post(other.servers.garyx, STATUS, { headers })).status).toBe(404);
  expect((await post(run.servers.garyx, undefined, { method: 'DELETE', headers })).status).toBe(
    200,
  );
  expect((await post(run.servers.garyx, STATUS, { headers })).status).toBe(404);
});

test('abandoned sessions cost no process, and make way for new ones', async () => {
  const client = await connect(run, 'up');
  const pid = await say(run, 'pid');
  const ids = [];
  for (let count = 0; count < 260; count++) {
    const opened = await post(run.servers.up, initialize('2025-11-25'));
    ids.push(opened.headers.get('mcp-session-id'));
    await opened.text();
  }
  const callIn = (id) =>
    post(run.servers.up, rpc(1, 'tools/call', { name: 'pid' }), {
      headers: { 'mcp-session-id': id },
    });
  expect((await callIn(ids[0])).status).toBe(404);
  expect((await messagesOf(await callIn(ids.at(-1))))[0].result.content[0].text).toBe(pid);
  expect((await client.callTool({ name: 'pid' })).content[0].text).toBe(pid);
});

test("a legacy client's hanging up cancels nothing", async () => {
  const controller = new AbortController();
  const call = rpc(1, 'tools/call', { name: 'hold', arguments: { label: 'kept' } });
  const held = post(run.servers.up, call, { signal: controller.signal }).catch(() => {});
  await expect.poll(() => say(run, 'state')).toContain('"held":1');
  controller.abort();
  await held;
  await say(run, 'release');
  await expect
    .poll(() => auditOf(gateway, run))
    .toContainEqual(expect.objectContaining({ tool: 'hold', outcome: 'ok' }));
});
