import { once } from 'node:events';
import { statSync } from 'node:fs';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { MiB } from '../../src/base/bytes.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';

let gateway;
let run;
let messages;
beforeAll(async () => {
  gateway = await startTestGateway({ config: { gateway: { allowed_hosts: ['garyx.test'] } } });
  run = await holdRun(gateway);
  messages = `/api/threads/${run.threadId}/messages`;
});

/** Unlike fetch, this sends any header. */
async function send(path, { method = 'GET', headers = {}, body } = {}) {
  const all = { authorization: `Bearer ${gateway.token}`, ...headers };
  const sent = request(gateway.url, { path, method, headers: all, agent: false }).end(body);
  const [response] = await once(sent, 'response');
  return { ...(await json(response)), code: response.statusCode };
}

const post = (path, body, headers) => send(path, { method: 'POST', body, headers });

describe('access', () => {
  test('every route but /health needs the admin token, and a grant is none', async () => {
    const { paths } = await send('/api/openapi.json');
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method, path.replace(/\{\w+\}/, run.threadId)]),
    );
    expect(routes.length).toBeGreaterThan(15);

    for (const [method, path] of [...routes, ['get', '/%61pi/status'], ['get', '/nothing']]) {
      for (const authorization of ['', 'Bearer wrong', run.servers.garyx.headers.Authorization]) {
        const { code } = await send(path, { method, headers: { authorization } });
        expect(code, `${method} ${path}`).toBe(path === '/health' ? 200 : 401);
      }
    }
  });

  test('Host and Origin are checked everywhere', async () => {
    const { port } = new URL(gateway.url);
    const mcp = new URL(run.servers.garyx.url).pathname;
    const foreign = [
      { host: `rebound.test:${port}` },
      { host: 'localhost.rebound.test' },
      { host: 'localhost@rebound.test' },
      { origin: 'https://elsewhere.test' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ];
    for (const path of ['/health', '/api/status', mcp]) {
      for (const headers of foreign) {
        expect(await send(path, { headers }), JSON.stringify(headers)).toMatchObject({
          code: 403,
          error: { code: 'forbidden', message: expect.stringContaining('allowed_hosts') },
        });
      }
    }

    const own = [
      { host: `LOCALHOST:${port}` },
      { host: `[::1]:${port}` },
      { origin: gateway.url },
      { host: 'garyx.test', origin: 'https://garyx.test' },
    ];
    for (const headers of own) expect((await send('/health', { headers })).code).toBe(200);
  });

  test('the home and the token are private', () => {
    const modeOf = (path) => statSync(path).mode & 0o777;
    expect([modeOf(gateway.home.root), modeOf(gateway.home.adminToken)]).toEqual([0o700, 0o600]);
  });
});

describe('bad input', () => {
  test.each([
    ['malformed JSON', '{"text": "hi"', 400, /not JSON/],
    ['another encoding', Buffer.from('{"text":"\xe9"}', 'latin1'), 400, /UTF-8/],
    ['no body', undefined, 400, /text: .*expected string/],
    ['a wrong type', '{"text": 5}', 400, /text: .*expected string/],
    ['an unknown key', '{"text": "hi", "txet": 1}', 400, /txet/],
    ['blank text', '{"text": " \\n"}', 400, /empty/],
    [
      'bad base64',
      '{"text":"","attachments":[{"name":"a","data":"%"}]}',
      400,
      /attachments.0.data/,
    ],
    ['too much text', JSON.stringify({ text: 'x'.repeat(MiB + 1) }), 413, /1 MiB/],
  ])('a message with %s is refused with the cause', async (_name, body, code, message) => {
    expect(await post(messages, body)).toMatchObject({
      code,
      error: { message: expect.stringMatching(message) },
    });
    expect(await gateway.runs(run.threadId)).toHaveLength(1);
  });

  test('an oversized body is answered with the limit, not a reset', async () => {
    const response = await gateway.fetch(messages, {
      method: 'POST',
      body: Buffer.alloc(40 * MiB),
    });
    expect(response.status).toBe(413);
    expect((await response.json()).error.message).toContain('32 MiB');
  });

  test.each([
    ['GET', '/api/threads/thread::none'],
    ['DELETE', '/api/threads/none'],
    ['GET', '/api/threads/none/runs'],
    ['GET', '/api/threads/none/events'],
    ['POST', '/api/threads/none/interrupt'],
    ['GET', '/api/runs/none?wait=5'],
    ['DELETE', '/api/followups/none'],
    ['GET', '/api/none'],
  ])('%s %s is not found', async (method, path) => {
    expect(await send(path, { method })).toMatchObject({
      code: 404,
      error: { code: 'not_found', message: expect.stringContaining('none') },
    });
  });

  test.each([
    ['/api/threads?limit=1001', /limit: .*1000/],
    ['/api/threads?cursor=x', /cursor/],
    ['/api/tool-calls?outcome=fine', /outcome/],
    ['/api/threads/%E0%A4%A', /not a valid url/],
  ])('%s names what is wrong', async (path, message) => {
    expect(await send(path)).toMatchObject({
      code: 400,
      error: { message: expect.stringMatching(message) },
    });
  });
});

test('JSON is read as curl, Windows tools and Java send it', async () => {
  const body = '{"title":"hi"}';
  const h2c = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  const replies = [
    await post('/api/threads', body, { 'content-type': 'application/x-www-form-urlencoded' }),
    await post('/api/threads', `\ufeff${body}`, { 'content-type': 'application/json' }),
    await post('/api/threads', body, h2c),
    await post('/api/threads', body),
  ];
  expect(replies).toMatchObject(Array(4).fill({ code: 201, title: 'hi' }));
  expect((await post('/api/threads', '', { 'content-type': 'application/json' })).code).toBe(201);
});

test('threads page newest first, showing no stored field that is not public', async () => {
  const created = [await gateway.newThread(), await gateway.newThread(), await gateway.newThread()];
  const first = await send('/api/threads?limit=2');
  const second = await send(`/api/threads?limit=1&cursor=${first.next_cursor}`);
  const listed = [...first.threads, ...second.threads];
  expect(listed.map((thread) => thread.thread_id)).toEqual(created.reverse());
  expect(listed[0]).not.toHaveProperty('session');
});

test('a wait that runs out gives the run as it stands', async () => {
  expect(await send(`/api/runs/${run.runId}?wait=0.01`)).toMatchObject({ status: 'running' });
});

test('every reference in the OpenAPI description resolves', async () => {
  const { paths, components } = await send('/api/openapi.json');
  const names = JSON.stringify([paths, components]).match(/(?<="\$ref":")[^"]+/g);
  const defined = Object.keys(components.schemas).map((name) => `#/components/schemas/${name}`);
  expect(names).toContain('#/components/schemas/Run');
  expect(defined).toEqual(expect.arrayContaining(names));
});
