import { execFile } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { MAX_CONNECTIONS } from '../../../src/sandbox/door/entrance.ts';
import { BIN, scratchEnvironment } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { waitUntil } from '../../support/wait.ts';
import { startWithDoors } from './support.ts';

async function setUp() {
  const gateway = await startWithDoors();
  const [own, other] = await Promise.all([
    holdRun(gateway, { text: 'our words' }),
    holdRun(gateway),
  ]);
  return { gateway, own, other, door: await gateway.openDoor({ threadId: own.threadId }) };
}

function listTools(door, run, path = new URL(run.servers.garyx.url).pathname) {
  const headers = {
    ...run.servers.garyx.headers,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  return door.request(path, { method: 'POST', headers, body });
}

test("a door serves its own thread's tools, and not another's even with that run's grant", async () => {
  const { door, own, other } = await setUp();
  expect((await listTools(door, own)).text).toContain('schedule_followup');
  const theirs = `${other.threadId}/${other.runId}`;
  for (const path of [
    `/mcp/${theirs}`,
    `/mcp/${own.threadId}/../${theirs}`,
    `/mcp/${own.threadId}/${own.runId}`,
  ]) {
    expect((await listTools(door, other, path)).status, path).toBeGreaterThanOrEqual(403);
  }
});

test('`garyx thread history` works with the variables that a door gives', async () => {
  const { door, own } = await setUp();
  const env = scratchEnvironment({
    ...door.env,
    GARYX_URL: `http://127.0.0.1:${door.port}`,
    GARYX_THREAD_ID: own.threadId,
  });
  const { stdout } = await promisify(execFile)(
    'node',
    [BIN, 'thread', 'history', '--format=markdown'],
    { env },
  );
  expect(stdout).toContain('our words');
});

test("a door's history is the API's", async () => {
  const { gateway, door, own } = await setUp();
  await own.finish();
  const thread = `/api/threads/${encodeURIComponent(own.threadId)}`;
  for (const path of [thread, `${thread}/events?order=newest&limit=2`]) {
    expect((await door.request(path)).text).toBe(await (await gateway.fetch(path)).text());
  }
  expect((await door.request(`${thread}/events?limit=many`)).status).toBe(400);
});

test('no other route of the API answers at a door, even to the admin token', async () => {
  const { gateway, door, own, other } = await setUp();
  const { paths } = await (await gateway.fetch('/api/openapi.json')).json();
  const thread = `/api/threads/${own.threadId}`;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map(
      (method) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, own.threadId)}`,
    ),
  );
  const tricks = [
    `/api/threads/${other.threadId}/events`,
    `${thread}/../${other.threadId}`,
    `${thread}/%2e%2e/%2e%2e/approvals`,
    `${thread}%2F..%2F..%2Fapprovals`,
    `//api/threads`,
    '/model/../api/threads',
    '/',
  ];
  const headers = { authorization: `Bearer ${gateway.token}` };
  const answered = [];
  for (const route of [...routes, ...tricks.map((path) => `GET ${path}`)]) {
    const [method, path] = route.split(' ');
    if ((await door.request(path, { method, headers })).status !== 403) answered.push(route);
  }
  expect(routes.length).toBeGreaterThan(40);
  expect(answered.sort()).toEqual([`GET ${thread}`, `GET ${thread}/events`]);
});

test('a door with no thread serves neither tools nor history', async () => {
  const { gateway, own } = await setUp();
  const door = await gateway.openDoor();
  expect((await listTools(door, own)).status).toBe(403);
  expect((await door.request(`/api/threads/${own.threadId}`)).status).toBe(403);
  expect(door.env).not.toHaveProperty('GARYX_URL');
});

test('a door takes only so many connections, and cuts them all when it closes', async () => {
  const door = await (await startWithDoors()).openDoor();
  const dial = () => net.connect({ host: '127.0.0.1', port: door.port }).on('error', () => {});
  const sockets = [];
  while (sockets.length < MAX_CONNECTIONS)
    await once(sockets[sockets.push(dial().resume()) - 1], 'connect');
  expect(await text(dial())).toContain('429 The sandbox has too many connections');
  sockets.pop().destroy();
  await waitUntil(async () => (await door.request('/')).status === 403);

  door.close();
  await waitUntil(() => sockets.every((socket) => socket.destroyed));
});
