// Input far past each limit. An endless one can only be answered by refusing it early.
import { once } from 'node:events';
import { Agent, get, request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { KiB, MiB } from '../../../src/base/bytes.ts';
import { MAX_CALLS_IN_FLIGHT } from '../../../src/core/tools/tool-calls.ts';
import { MAX_STREAMS } from '../../../src/http/streams.ts';
import { httpToolbox, post, rpc, say } from '../../mcp/support.ts';
import { holdRun } from '../../support/held-run.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { expectUnharmed, spawnCappedGateway } from './capped.ts';

const repeated = (item, bytes) => `[${`${item},`.repeat(bytes / (item.length + 1))}${item}]`;
const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;
const toolCall = (name, args) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`;
const answerOf = async (response) => `${response.status} ${await response.text()}`;

/** Sends a body that has no end, until it is answered. */
async function sendForEver(url, headers) {
  const sending = request(url, { method: 'POST', headers });
  const chunk = Buffer.alloc(64 * KiB, ' ');
  const pump = () => sending.write(chunk, (error) => error || setImmediate(pump));
  pump();
  const [response] = await once(sending, 'response');
  const answer = `${response.statusCode} ${await text(response)}`;
  sending.on('error', () => {}).destroy();
  return answer;
}

async function openSocket({ url, token }) {
  const socket = new WebSocket(`${url}/api/ws`, { headers: { authorization: `Bearer ${token}` } });
  cleanUpLater(() => socket.terminate());
  await once(socket, 'open');
  return socket;
}

test('a request that is too long is refused by name, before its end', async () => {
  const gateway = await spawnCappedGateway();
  const run = await holdRun(gateway);
  const admin = { authorization: `Bearer ${gateway.token}` };
  const threads = `${gateway.url}/api/threads`;
  const messages = `${threads}/${run.threadId}/messages`;
  const { url, headers } = run.servers.garyx;

  expect(await sendForEver(threads, admin)).toMatch(/^413 .*1 MiB/);
  expect(await sendForEver(messages, admin)).toMatch(/^413 .*32 MiB/);
  expect(await sendForEver(url, headers)).toMatch(/^413 .*64 MiB/);
  for (const target of [messages, url]) expect(await sendForEver(target, {})).toMatch(/^401/);
  expect((await gateway.fetch(`/api/threads?cursor=${'1'.repeat(20 * KiB)}`)).status).toBe(431);

  const socket = await openSocket(gateway);
  socket.on('error', () => {}).send(Buffer.alloc(33 * MiB));
  expect((await once(socket, 'close'))[0]).toBe(1009);
  await expectUnharmed(gateway);
});

test('a request that is short enough, but would swell when parsed, is refused', async () => {
  const gateway = await spawnCappedGateway();
  const run = await holdRun(gateway);
  const send = (body) =>
    gateway.fetch(`/api/threads/${run.threadId}/messages`, { method: 'POST', body }).then(answerOf);
  const call = (body) => post(run.servers.garyx, body).then(answerOf);

  expect(await send(`{"text":"${'x'.repeat(30 * MiB)}"}`)).toMatch(/^413 .*1 MiB/);
  expect(await send(`{"text":"","attachments":${repeated('1', MiB)}}`)).toMatch(/^4\d\d/);
  expect(await send(`{"text":"","attachments":${repeated('{}', 30 * MiB)}}`)).toMatch(/^413/);
  expect(await send(nested(10 * MiB))).toMatch(/^413/);

  const prompt = `{"delay_seconds":1,"prompt":"${'x'.repeat(30 * MiB)}"}`;
  expect(await call(toolCall('schedule_followup', prompt))).toMatch(/32000.*"isError":true/);
  expect(await call(toolCall('status', `{"a":${nested(3000)}}`))).toMatch(/^413/);
  expect(await call(toolCall('status', `{"a":${repeated('{}', 60 * MiB)}}`))).toMatch(/^413/);
  expect(await call(repeated(JSON.stringify(rpc(1, 'ping')), 2 * MiB))).toMatch(/^4\d\d/);
  await expectUnharmed(gateway);
});

test('one stream or call too many is refused, and there is room again afterwards', async () => {
  const up = { url: (await httpToolbox('modern')).url };
  const gateway = await spawnCappedGateway({ mcp_servers: { up } });
  const run = await holdRun(gateway);

  const agent = new Agent();
  cleanUpLater(() => agent.destroy());
  const headers = { accept: 'text/event-stream', authorization: `Bearer ${gateway.token}` };
  const open = async () => {
    const stream = get(`${gateway.url}/api/threads/${run.threadId}/events`, { agent, headers });
    return (await once(stream, 'response'))[0].on('error', () => {});
  };
  for (let count = 0; count < MAX_STREAMS; count++) expect((await open()).statusCode).toBe(200);
  expect(await text(await open())).toContain(`limit of ${MAX_STREAMS} open streams`);
  agent.destroy();
  await expect.poll(async () => (await open()).statusCode).toBe(200);

  const calls = Array.from({ length: MAX_CALLS_IN_FLIGHT + 1 }, () =>
    say(run, 'wait').catch(String),
  );
  expect(await Promise.race(calls)).toContain(`${MAX_CALLS_IN_FLIGHT} tool calls in flight`);
  await run.finish();
  await Promise.all(calls);
  await expectUnharmed(gateway);
});

test('so is one subscription, automation or connection too many', async () => {
  const gateway = await spawnCappedGateway();
  const socket = await openSocket(gateway);
  const subscribe = async () => {
    socket.send(JSON.stringify({ type: 'subscribe', thread_id: await gateway.newThread() }));
    return JSON.parse((await once(socket, 'message'))[0]);
  };
  const schedule = { kind: 'interval', every_hours: 24 };
  const automate = () => gateway.client.automations.create({ label: 'a', prompt: 'b', schedule });
  for (let count = 0; count < 1000; count++) await Promise.all([subscribe(), automate()]);
  expect((await subscribe()).error.code).toBe('limit_reached');
  await expect(automate()).rejects.toMatchObject({ code: 'limit_reached' });

  const connections = [];
  let dropped = 0;
  const closeAll = () => connections.map((connection) => connection.destroy());
  cleanUpLater(closeAll);
  for (let count = 0; count < 4100; count++) {
    const connection = connect(Number(new URL(gateway.url).port), '127.0.0.1');
    connections.push(
      connection
        .on('close', () => dropped++)
        .on('error', () => {})
        .resume(),
    );
    await once(connection, 'connect');
  }
  await expect.poll(() => dropped).toBeGreaterThanOrEqual(4100 - 4096);
  expect(dropped).toBeLessThan(20);
  closeAll();
  await expect.poll(() => gateway.client.status()).toBeDefined();
  await expectUnharmed(gateway);
});
