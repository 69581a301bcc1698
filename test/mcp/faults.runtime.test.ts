// Each fault costs the call that met it, and no other.

import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { MiB } from '../../src/base/bytes.ts';
import { MAX_MCP_MESSAGE_BYTES } from '../../src/mcp/wire.ts';
import { TestClock } from '../support/clock.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { listening } from '../support/listening.ts';
import { isAlive } from '../support/processes.ts';
import {
  auditOf,
  check,
  connect,
  detailsOf,
  httpToolbox,
  messagesOf,
  post,
  rpc,
  say,
  unruly,
} from './support.ts';

async function setUp(up, env = {}) {
  const clock = new TestClock();
  const gateway = await startTestGateway({ config: { mcp_servers: { up } }, clock, env });
  return { gateway, clock, run: await holdRun(gateway) };
}

describe('a stdio server', () => {
  let gateway;
  let clock;
  let run;
  const holding = (count) => expect.poll(() => say(run, 'state')).toContain(`"held":${count}`);

  beforeAll(async () => {
    ({ gateway, clock, run } = await setUp(unruly({}, { scope: 'shared', timeout_seconds: 60 })));
  });

  test('that crashes is not asked again, and is back for the next call of any run', async () => {
    const pid = await say(run, 'pid');
    expect(await say(run, 'crash')).toMatch(/exited with code 7.*outcome of the call is unknown/s);
    expect(await detailsOf(gateway)).toMatchObject({
      last_error: 'It exited with code 7.',
      stderr: 'Out of cheese',
    });
    expect(await say(await holdRun(gateway), 'pid')).not.toBe(pid);
    expect((await auditOf(gateway, run)).at(-1)).toMatchObject({ tool: 'crash', outcome: 'error' });
  });

  test('that is killed in the middle of a call', async () => {
    const held = say(run, 'hold');
    await holding(1);
    process.kill(Number(await say(run, 'pid')), 'SIGKILL');
    expect(await held).toMatch(/killed by SIGKILL.*unknown/s);
    expect(await say(run, 'get')).toBe('nothing');
  });

  test('that writes noise', async () => {
    const messages = await messagesOf(
      await post(run.servers.up, rpc(1, 'tools/call', { name: 'noise' })),
    );
    expect(messages).toMatchObject([{ id: 1, result: { content: [{ text: 'clear' }] } }]);
  });

  test('that never answers is told to cancel, and keeps its state', async () => {
    await say(run, 'set', { value: 'plum' });
    const held = say(run, 'hold', { label: 'late' });
    await holding(1);
    clock.advance(60_000);
    expect(await held).toMatch(/did not answer within 1 min.*unknown/s);
    expect(JSON.parse(await say(run, 'state'))).toMatchObject({
      value: 'plum',
      cancelled: ['late'],
    });
  });

  test('that reports progress gets its 75 seconds', async () => {
    const params = { name: 'hold', arguments: { label: 'done' }, _meta: { progressToken: 7 } };
    const held = post(run.servers.up, rpc(1, 'tools/call', params));
    await holding(1);
    for (let step = 0; step < 3; step++) {
      clock.advance(25_000);
      await say(run, 'tick');
    }
    await say(run, 'release');
    const messages = await messagesOf(await held);
    expect(messages.map((it) => it.params?.progressToken ?? it.result.content[0].text)).toEqual([
      7,
      7,
      7,
      'done',
    ]);
  });

  test('that freezes is replaced', async () => {
    const pid = await say(run, 'pid');
    const frozen = say(run, 'freeze');
    await expect
      .poll(() => gateway.events(run.threadId, 'tool_started'))
      .toContainEqual(expect.objectContaining({ tool: 'freeze' }));
    clock.advance(60_000);
    expect(await frozen).toMatch(/did not answer/);
    const next = say(run, 'pid');
    clock.advance(3000);
    expect(await next).toMatch(/^\d+$/);
    await expect.poll(() => isAlive(pid)).toBe(false);
  });

  test('may send 40 MiB, and past the limit loses that result alone', async () => {
    const held = say(run, 'hold', { label: 'unharmed' });
    await holding(1);
    const response = await post(
      run.servers.up,
      rpc(1, 'tools/call', { name: 'big', arguments: { bytes: 40 * MiB } }),
    );
    expect((await messagesOf(response))[0].result.content[0].text.length).toBe(40 * MiB);
    for (const idLast of [false, true]) {
      const answer = await say(run, 'big', { bytes: MAX_MCP_MESSAGE_BYTES, idLast });
      expect(answer).toMatch(/limit of 64 MiB.*The call ran/s);
    }
    await say(run, 'release');
    expect(await held).toBe('unharmed');
  });

  test('that will not die is killed, with its children', async () => {
    const pids = (await say(run, 'entrench')).split(' ');
    expect(pids.map(isAlive)).toEqual([true, true]);
    await gateway.stop();
    await expect.poll(() => pids.map(isAlive)).toEqual([false, false]);
  });
});

describe('an HTTP server', () => {
  let host;
  let run;
  let gateway;
  /** Answers the next tool call in the server's place. */
  let sabotage;
  const callsSeen = () => host.requests.filter(({ body }) => body?.method === 'tools/call').length;
  const sayOnce = async (fault) => {
    sabotage = fault;
    const before = callsSeen();
    const answer = await say(run, 'echo');
    expect(callsSeen()).toBe(before + 1);
    expect(await say(run, 'echo')).toBe('{}');
    return answer;
  };
  const stream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
  const answer = (id, text) =>
    JSON.stringify({ jsonrpc: '2.0', id, result: { content: [{ type: 'text', text }] } });
  let resumed;

  beforeAll(async () => {
    host = await httpToolbox('legacy', (request, response, body) => {
      if (request.headers['last-event-id']) return stream(response).end(resumed);
      const fault = body?.method === 'tools/call' && sabotage;
      if (!fault) return false;
      sabotage = undefined;
      fault(response, body.id);
      return true;
    });
    ({ run, gateway } = await setUp({ url: host.url }));
    await say(run, 'echo');
  });

  test('whose session has expired gets a new one, and the call once', async () => {
    host.sessions.clear();
    expect(await say(run, 'echo', { n: 1 })).toBe('{"n":1}');
    expect(host.sessions.size).toBe(1);
  });

  test.each([
    ['drops the connection', (response) => response.destroy(), /dropped the connection.*unknown/s],
    [
      'ends its stream early',
      (response) => stream(response).end(': bye\n\n'),
      /before it answered.*unknown/s,
    ],
    [
      'answers 502',
      (response) => response.writeHead(502).end('Bad gateway'),
      /HTTP 502: Bad gateway.*unknown/s,
    ],
    ['answers 429', (response) => response.writeHead(429).end(), /HTTP 429.*did not run/s],
    ['answers with a page', (response) => response.end('<html>'), /other than MCP.*unknown/s],
    [
      'sends too much as JSON',
      (response, id) => response.end(answer(id, 'x'.repeat(MAX_MCP_MESSAGE_BYTES))),
      /limit of 64 MiB/,
    ],
    [
      'sends too much as an event',
      (response, id) =>
        stream(response).end(`data: ${answer(id, 'x'.repeat(MAX_MCP_MESSAGE_BYTES))}\n\n`),
      /limit of 64 MiB/,
    ],
    [
      'redirects to another origin',
      (response) => response.writeHead(307, { location: 'http://127.0.0.1:1/mcp' }).end(),
      /pointed to http:\/\/127.0.0.1:1.*did not run/s,
    ],
  ])('that %s is not asked again', async (_what, fault, expected) => {
    expect(await sayOnce(fault)).toMatch(expected);
  });

  test('that closes a numbered stream is taken up where it stopped', async () => {
    const text = await sayOnce((response, id) => {
      resumed = `id: 2\ndata: ${answer(id, 'resumed').replace(',', ',\ndata: ')}\n\n`;
      stream(response).end('id: 1\nretry: 5\ndata:\n\n');
    });
    expect(text).toBe('resumed');
  });

  test('that redirects within its origin is followed', async () => {
    sabotage = (response) => response.writeHead(307, { location: '/mcp/' }).end();
    expect(await say(run, 'echo')).toBe('{}');
  });

  test('has its session ended when the thread goes', async () => {
    await run.finish();
    await gateway.client.threads.delete(run.threadId);
    expect(host.sessions.size).toBe(0);
  });
});

test('an HTTP+SSE server that drops its stream is back for the next call', async () => {
  const host = await httpToolbox('sse');
  const { run } = await setUp({ url: host.url, transport: 'sse' });
  const waiting = say(run, 'wait');
  await expect.poll(() => say(run, 'counts')).toContain('"waiting":1');
  host.dropConnections();
  expect(await waiting).toMatch(/dropped the connection.*unknown/s);
  await expect.poll(() => say(run, 'echo')).toBe('{}');
});

test('a server that is down is said to be so', async () => {
  const host = await httpToolbox('modern');
  host.close();
  const { run } = await setUp({ url: host.url });
  expect(await say(run, 'echo')).toMatch(/could not be reached.*ECONNREFUSED.*did not run/s);
});

test('a token shows nowhere, however its servers fail', async () => {
  const canary = 'canary-7f3a9c1e5b2d';
  const seen = [];
  const tattler = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(500).end(`${'.'.repeat(170)} refused ${request.headers.authorization}`);
  });

  const env = { API_TOKEN: '${CANARY}' };
  const mcp_servers = {
    up: unruly({}, { env }),
    broken: unruly({ failUnless: 'licence' }, { env }),
    remote: { url: `http://127.0.0.1:${await listening(tattler)}`, bearer_token_env: 'CANARY' },
  };
  const gateway = await startTestGateway({ config: { mcp_servers }, env: { CANARY: canary } });
  const checked = await check(gateway, 'up', 'broken', 'remote');
  const run = await holdRun(gateway);
  const leak = rpc(1, 'tools/call', { name: 'leak', _meta: { progressToken: 1 } });
  const told = {
    tools: await (await connect(run, 'up')).listTools(),
    env: await say(run, 'env'),
    leak: await messagesOf(await post(run.servers.up, leak)),
    broken: await say(run, 'echo', {}, 'broken'),
    remote: await say(run, 'echo', {}, 'remote'),
  };
  expect(seen).toContain(`Bearer ${canary}`);
  for (const part of Object.values(told)) expect(JSON.stringify(part)).toContain('[redacted]');

  const kept = [
    await gateway.events(run.threadId),
    await auditOf(gateway, run),
    await gateway.client.status(),
  ];
  await gateway.stop();
  const files = ['logs/gateway.log', 'mcp/catalogues/up.json'].map((file) =>
    readFileSync(join(gateway.home.root, file), 'utf8'),
  );
  expect(JSON.stringify([told, checked, run, kept, files])).not.toContain(canary.slice(0, 9));
});
