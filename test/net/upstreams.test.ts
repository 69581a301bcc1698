// MCP servers that need what any ordinary HTTP client does.
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_MCP_MESSAGE_BYTES } from '../../src/mcp/wire.ts';
import { check, httpToolbox, say } from '../mcp/support.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';

async function runWith(mcp_servers) {
  const gateway = await startTestGateway({ config: { mcp_servers } });
  await check(gateway, ...Object.keys(mcp_servers));
  return holdRun(gateway);
}

/** Calls a server whose answers to tool calls are written by `reply`, which is given their JSON. */
async function callAnsweredBy(reply) {
  const { url } = await httpToolbox('legacy', (_request, response, body) => {
    if (body?.method !== 'tools/call') return false;
    const result = { content: [{ type: 'text', text: 'inflated' }] };
    reply(response, JSON.stringify({ jsonrpc: '2.0', id: body.id, result }));
    return true;
  });
  return say(await runWith({ up: { url } }), 'echo');
}

const labelled = (encoding, type = 'application/json') => ({
  'content-type': type,
  'content-encoding': encoding,
});

test("every request has a User-Agent, which the config's replaces", async () => {
  const [up, other] = [await httpToolbox('legacy'), await httpToolbox('legacy')];
  await runWith({
    up: { url: up.url },
    other: { url: other.url, headers: { 'User-Agent': 'mine' } },
  });
  const agentsAt = ({ requests }) => [
    ...new Set(requests.map(({ headers }) => headers['user-agent'])),
  ];
  expect(agentsAt(up)).toEqual([expect.stringMatching(/^garyx\/\d/)]);
  expect(agentsAt(other)).toEqual(['mine']);
});

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('an answer in %s is read', async (encoding, compress) => {
  const reply = (response, json) => response.writeHead(200, labelled(encoding)).end(compress(json));
  expect(await callAnsweredBy(reply)).toBe('inflated');
});

test('an event in a compressed stream arrives while the stream stays open', async () => {
  const reply = (response, json) => {
    const gzip = createGzip();
    gzip.pipe(response.writeHead(200, labelled('gzip', 'text/event-stream')));
    gzip.write(`data: ${json}\n\n`);
    gzip.flush();
  };
  expect(await callAnsweredBy(reply)).toBe('inflated');
});

test('the limit on an answer holds for its size when inflated', async () => {
  const small = gzipSync(Buffer.alloc(MAX_MCP_MESSAGE_BYTES + 1), { level: 1 });
  const reply = (response) => response.writeHead(200, labelled('gzip')).end(small);
  expect(await callAnsweredBy(reply)).toContain('sent more than the limit');
});

test("a load balancer's cookie goes back to its upstream, and to no other at that address", async () => {
  const cookies = { up: new Set(), other: new Set() };
  const { url } = await httpToolbox('legacy', ({ headers }, response, body) => {
    if (body?.method === 'tools/call') cookies[headers['x-name']].add(headers.cookie);
    if (headers['x-name'] === 'up' && body?.method === 'initialize') {
      response.setHeader('set-cookie', ['node=7; Path=/; HttpOnly', 'gone=1; Max-Age=0']);
    }
  });
  const run = await runWith({
    up: { url, headers: { 'x-name': 'up', Cookie: 'mine=1' } },
    other: { url, headers: { 'x-name': 'other' } },
  });
  for (const server of ['up', 'other']) await say(run, 'echo', {}, server);
  expect(cookies).toEqual({ up: new Set(['mine=1; node=7']), other: new Set([undefined]) });
});
