// The API, its WebSocket and the MCP endpoint share one allowance for large request bodies.

import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { get, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { KiB, MiB } from '../../src/base/bytes.ts';
import { Allowance, SLOWEST_PACE } from '../../src/net/bodies/allowance.ts';
import { post, rpc } from '../mcp/support.ts';
import { TestClock } from '../support/clock.ts';
import { startDesk } from '../support/desk.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { cleanUpLater } from '../support/scratch.ts';
import { callTool } from '../support/tools.ts';

const LARGE = 'x'.repeat(300 * KiB);

async function setUp(config = {}) {
  const clock = new TestClock();
  const claims = vi.spyOn(Allowance.prototype, 'claim');
  const gateway = await startTestGateway({ clock, config });
  const run = await holdRun(gateway);
  const headers = { authorization: `Bearer ${gateway.token}` };
  const untilClaims = (count) => expect.poll(() => claims.mock.calls.length).toBe(count);

  /** Begins a message of that length, and sends no more than its start. */
  function stall(bytes) {
    const sending = request(`${gateway.url}/api/threads/${run.threadId}/messages`, {
      method: 'POST',
      headers: { ...headers, 'content-length': bytes },
    });
    sending.on('error', () => {}).write(LARGE);
    cleanUpLater(() => sending.destroy());
    return sending;
  }
  async function fill() {
    const before = claims.mock.calls.length;
    const senders = [32, 32, 16].map((size) => stall(size * MiB));
    await untilClaims(before + 3);
    return senders;
  }
  async function openSocket() {
    const socket = new WebSocket(`${gateway.url}/api/ws`, { headers });
    cleanUpLater(() => socket.terminate());
    await once(socket, 'open');
    return socket;
  }
  /** Whether each claim so far has been let in. */
  const granted = () =>
    Promise.all(claims.mock.results.map(({ value }) => Promise.race([value.granted, 'waits'])));
  return { clock, gateway, run, headers, untilClaims, stall, fill, openSocket, granted };
}

test('large requests wait at every door while the allowance is taken, and then go through', async () => {
  const { gateway, run, untilClaims, fill, openSocket, granted } = await setUp();
  const senders = await fill();
  const socket = await openSocket();
  socket.send(JSON.stringify({ type: 'send', thread_id: run.threadId, text: LARGE }));
  const answers = Promise.all([
    once(socket, 'message').then(([data]) => JSON.parse(data).result.status),
    gateway.client.threads.send(run.threadId, { text: LARGE }).then((sent) => sent.status),
    post(run.servers.garyx, rpc(1, 'ping', { _meta: { LARGE } })).then((reply) => reply.status),
  ]);
  await untilClaims(6);
  expect((await granted()).slice(3)).toEqual(['waits', 'waits', 'waits']);

  for (const sender of senders) sender.destroy();
  expect(await answers).toEqual(['queued', 'queued', 200]);
});

test('small requests and the answer to an approval pass a full allowance', async () => {
  const desk = { url: (await startDesk()).url, tools: { peek: 'ask' } };
  const { gateway, run, fill } = await setUp({ mcp_servers: { desk } });
  await fill();
  const calling = callTool(run, 'peek', {}, 'desk');
  const asked = await gateway.nextApproval();
  await gateway.client.approvals.answer(asked.approval_id, 'allow');
  expect((await calling).error).toBeUndefined();
  expect((await fetch(`${gateway.url}/health`)).status).toBe(200);
});

test('a sender that stalls while another waits is told why, and makes way', async () => {
  const { clock, gateway, run, untilClaims, fill } = await setUp();
  const [first] = await fill();
  const sending = gateway.client.threads.send(run.threadId, { text: LARGE });
  await untilClaims(4);
  clock.advance(SLOWEST_PACE.ms);
  const [refusal] = await once(first, 'response');
  expect([refusal.statusCode, (await json(refusal)).error.message]).toEqual([
    503,
    expect.stringContaining('while others waited'),
  ]);
  expect((await sending).status).toBe('queued');
});

test('a WebSocket that stalls in a large message while another waits is closed', async () => {
  const { clock, stall, untilClaims, openSocket } = await setUp();
  const socket = await openSocket();
  socket.send(LARGE, { fin: false });
  await untilClaims(1);
  for (const size of [32, 32]) stall(size * MiB);
  await untilClaims(3);
  clock.advance(SLOWEST_PACE.ms);
  expect((await once(socket, 'close'))[0]).toBe(1013);
});

test('a request gives its room back, however it ends', async () => {
  const { gateway, run, fill, openSocket, granted } = await setUp();
  const path = `/api/threads/${run.threadId}/messages`;
  const socket = await openSocket();
  for (const body of [JSON.stringify({ text: LARGE }), `{"odd":"${LARGE}"}`, `{${LARGE}`]) {
    await (await gateway.fetch(path, { method: 'POST', body })).text();
    await (await gateway.fetch('/api/nowhere', { method: 'POST', body })).text();
    await (await post(run.servers.garyx, body)).text();
    socket.send(body);
    await once(socket, 'message');
  }
  socket.send(LARGE, { fin: false });
  socket.close();
  await once(socket, 'close');
  await fill();
  await expect.poll(granted).not.toContain('waits');
});

test('a sender that hangs up is no fault of the gateway', async () => {
  const { gateway, stall, untilClaims, fill, granted } = await setUp();
  const sender = stall(MiB);
  await untilClaims(1);
  sender.destroy();
  await fill();
  await expect.poll(granted).not.toContain('waits');
  await gateway.stop();
  const logs = readdirSync(gateway.home.logs).map((name) => join(gateway.home.logs, name));
  const log = logs.map((path) => readFileSync(path, 'utf8')).join('');
  expect(log).toContain('The gateway started');
  expect(log).not.toContain('A request failed');
});

test('when too many replies lie unread, the oldest is dropped', async () => {
  const { gateway, run, headers } = await setUp();
  // Each of these characters takes six bytes in JSON.
  const { run_id } = await gateway.client.threads.send(run.threadId, { text: '\x01'.repeat(MiB) });
  const replies = [];
  for (let count = 0; count < 24; count++) {
    const asking = get(`${gateway.url}/api/runs/${run_id}`, { headers, agent: false });
    cleanUpLater(() => asking.destroy());
    replies.push((await once(asking, 'response'))[0].on('error', () => {}));
  }
  await expect(json(replies[0])).rejects.toThrow('aborted');
  expect((await json(replies.at(-1))).run_id).toBe(run_id);
});
