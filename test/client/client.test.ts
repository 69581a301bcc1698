import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { GaryxClient, GaryxClientError } from '../../src/client/index.ts';
import { PUPPET_CONFIG, release } from '../cli/harness.ts';
import { startTestGateway } from '../support/gateway.ts';

let gateway;
let client;
beforeAll(async () => {
  gateway = await startTestGateway({ config: PUPPET_CONFIG });
  client = gateway.client;
});

/** A client whose requests reach the gateway, and whose replies `relay` may mishandle. */
async function behindProxy(relay) {
  const proxy = createServer((request, response) => {
    const { host: _, ...headers } = request.headers;
    const outgoing = forward(gateway.url + request.url, { method: request.method, headers });
    outgoing.on('response', (reply) => relay(reply, response, request)).on('error', () => {});
    response.on('close', () => outgoing.destroy());
    request.pipe(outgoing);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const url = `http://127.0.0.1:${proxy.address().port}`;
  return { proxy, client: new GaryxClient({ url, token: gateway.token }) };
}

function passOn(reply, response) {
  reply.pipe(response.writeHead(reply.statusCode, reply.headers));
}

async function storedEventsUntil(events, endedRuns) {
  const stored = [];
  for await (const event of events) {
    if (event.type !== 'text_delta') stored.push(event);
    if (stored.filter(({ type }) => type === 'run_ended').length === endedRuns) break;
  }
  return stored;
}

test('the built client has no imports, so a browser can load it, and exports two names', async () => {
  const built = new URL('../../dist/client.js', import.meta.url);
  expect(readFileSync(built, 'utf8')).not.toMatch(/^import |\brequire\(|\bprocess\.|\bBuffer\b/m);
  expect(Object.keys(await import(built.href))).toEqual(['GaryxClient', 'GaryxClientError']);
});

test('a refusal carries the code and status, and an id stays one path segment', async () => {
  const { thread_id } = await client.threads.create();
  const error = await client.threads.get(`${thread_id}/runs?x=#`).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(GaryxClientError);
  expect(error).toMatchObject({ code: 'not_found', status: 404 });

  const stranger = new GaryxClient({ url: `${gateway.url}/`, token: 'wrong' });
  await expect(stranger.status()).rejects.toMatchObject({ code: 'unauthorized', status: 401 });
  await expect(stranger.threads.follow(thread_id).next()).rejects.toMatchObject({ status: 401 });
});

test('an absent gateway is unreachable, and `follow` gives up on it in the end', async () => {
  const { proxy, client: orphan } = await behindProxy(passOn);
  await once(proxy.close(), 'close');
  const unreachable = { code: 'unreachable', status: null };
  await expect(orphan.status()).rejects.toMatchObject(unreachable);

  const outages = [];
  const onDisconnect = (error) => outages.push(error.message);
  const events = orphan.threads.follow('any', { patienceSeconds: 0.3, onDisconnect });
  await expect(events.next()).rejects.toMatchObject(unreachable);
  expect(outages).toEqual([expect.stringContaining('ECONNREFUSED')]);
});

test('a port that fetch refuses to dial is explained', async () => {
  const refused = new GaryxClient({ url: 'http://127.0.0.1:6000', token: 'any' });
  await expect(refused.status()).rejects.toThrow(/refuse to connect to that port/);
});

test('a message whose replies are lost is retried, and runs once', async () => {
  let requests = 0;
  const lossy = await behindProxy((reply, response) =>
    ++requests < 3 ? response.destroy() : passOn(reply, response),
  );
  const { thread_id } = await client.threads.create();
  const run = await lossy.client.threads.send(thread_id, { text: 'say once' });
  expect(requests).toBe(3);
  expect((await client.threads.runs(thread_id)).runs).toMatchObject([{ run_id: run.run_id }]);
});

test('a long wait goes in requests that fetch does not time out', async () => {
  const thread = await client.threads.create();
  const { run_id } = await client.threads.send(thread.thread_id, { text: 'hold' });
  const waits = [];
  // The proxy has each wait expire at once.
  const { proxy, client: hurried } = await behindProxy(passOn);
  proxy.prependListener('request', (request) => {
    const [path, wait] = request.url.split('?wait=');
    waits.push(Number(wait));
    request.url = path;
  });

  expect((await hurried.runs.get(run_id, { wait: 420 })).ended_at).toBeNull();
  expect(Math.max(...waits)).toBeLessThan(300);
  expect(waits.reduce((sum, wait) => sum + wait)).toBe(420);

  release(thread);
  expect((await client.runs.get(run_id, { wait: Infinity })).status).toBe('completed');
});

test('`follow` has no gaps or repeats when each connection is cut in mid-event', async () => {
  const { thread_id } = await client.threads.create();
  for (const text of ['say žluť 🐎', 'say two']) await gateway.ask(thread_id, text);
  let connections = 0;
  const cutting = await behindProxy((reply, response) => {
    connections += 1;
    response.writeHead(reply.statusCode, { 'content-type': reply.headers['content-type'] });
    let received = '';
    reply.setEncoding('utf8').on('data', (text) => {
      received += text;
      const [twoEventsAndABit] = /^(.*?data:.*?\n\n){2}.{0,40}/s.exec(received) ?? [];
      if (twoEventsAndABit && !response.writableEnded) response.end(twoEventsAndABit);
    });
  });

  const followed = await storedEventsUntil(cutting.client.threads.follow(thread_id), 2);
  expect(followed).toEqual((await client.threads.events(thread_id)).events);
  expect(connections).toBe(followed.length / 2);
});

test('`follow` goes on across a restart of the gateway', async () => {
  const { thread_id } = await client.threads.create();
  let connections = 0;
  const events = client.threads.follow(thread_id, { onConnect: () => connections++ });
  const following = storedEventsUntil(events, 2);
  await expect.poll(() => connections).toBe(1);

  await gateway.ask(thread_id, 'say before');
  await gateway.restart();
  await gateway.ask(thread_id, 'say after');
  expect(await following).toEqual((await client.threads.events(thread_id)).events);
  expect(connections).toBe(2);
});

test('a signal ends `follow` without an error', async () => {
  const { thread_id } = await client.threads.create();
  const stop = new AbortController();
  const onConnect = () => setImmediate(() => stop.abort());
  const events = client.threads.follow(thread_id, { signal: stop.signal, onConnect });
  expect(await events.next()).toEqual({ done: true, value: undefined });
});

test('`pages` walks a whole list', async () => {
  const { thread_id } = await client.threads.create();
  await gateway.ask(thread_id, 'say one');
  const pages = [];
  const list = (cursor) => client.threads.events(thread_id, { cursor, limit: 3 });
  for await (const { events } of client.pages(list)) pages.push(events.map(({ seq }) => seq));
  expect(pages).toEqual([[1, 2, 3], [4]]);
});
