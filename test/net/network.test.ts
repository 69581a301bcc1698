import { getEventListeners, once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createDispatcher } from '../../src/net/dispatcher.ts';
import { reasonOf, Unreachable } from '../../src/net/failure.ts';
import { Network } from '../../src/net/network.ts';
import { proxyFor } from '../../src/net/proxies.ts';
import { inheritedNetwork, NETWORK_VARIABLES } from '../../src/net/variables.ts';
import { testOnLinux } from '../support/linux.ts';
import { resolveNames, startCompanyNetwork } from '../support/proxy.ts';

async function serve(handler = (_request, response) => response.end('hello')) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` });
}

const GET = { method: 'GET', headers: {} };
const WAYS = {
  request: async (env, url) => text((await new Network(env).request(new URL(url), GET)).body),
  fetch: async (env, url) => (await new Network(env).fetch(url)).text(),
};

describe.each(Object.entries(WAYS))('%s', (_name, get) => {
  const failureOf = (env, url) => get(env, url).catch((error) => error);

  test.each(['https', 'http'])(
    "says that a request on %s never left when the proxy's login is wrong",
    async (scheme) => {
      const { env, publish, proxy } = await startCompanyNetwork();
      const url = await publish((await serve()).url, 'mcp', scheme);
      const wrong = {
        ALL_PROXY: `ann:wrong@${proxy.address}`,
        SSL_CERT_FILE: env.NODE_EXTRA_CA_CERTS,
      };
      const error = await failureOf(wrong, url);
      expect(error).toBeInstanceOf(Unreachable);
      expect(error.message).toContain('HTTP 407. Check the user and password in ALL_PROXY');
      expect(await get({ ...wrong, ALL_PROXY: proxy.url }, url)).toBe('hello');
    },
  );

  test('refuses an unknown certificate, and names the fix', async () => {
    const { proxy, publish } = await startCompanyNetwork();
    const url = await publish((await serve()).url, 'mcp');
    const error = await failureOf({ https_proxy: proxy.url }, url);
    expect(error).toBeInstanceOf(Unreachable);
    expect(error.message).toMatch(/certificate is not trusted.*NODE_EXTRA_CA_CERTS/);
  });

  test('fails, and does not try for ever, on a proxy that hangs up', async () => {
    resolveNames();
    const proxy = await serve();
    const error = await failureOf({ https_proxy: proxy.url }, 'https://mcp.corp.test');
    expect(error).toBeInstanceOf(Unreachable);
    expect(error.message).toContain(`through the proxy ${proxy.url}`);
  });

  test('does not call a request unsent, or repeat it, when the server hangs up on it', async () => {
    const { env, publish } = await startCompanyNetwork();
    let count = 0;
    const server = await serve((request) => request.destroy(void count++));
    const error = await failureOf(env, await publish(server.url, 'mcp'));
    expect([error instanceof Error, error instanceof Unreachable, count]).toEqual([true, false, 1]);
  });
});

test('fetch follows a redirect to another origin without Authorization, and never with a body', async () => {
  const heard = [];
  const other = await serve(({ method, headers }, response) => {
    heard.push([method, headers.authorization]);
    response.end();
  });
  const { url } = await serve((_request, response) =>
    response.writeHead(307, { location: other.url }).end(),
  );
  const { fetch } = new Network({});
  await fetch(url, { headers: { authorization: 'Bearer made-up' } });
  await expect(fetch(url, { method: 'POST', body: 'secret=made-up' })).rejects.toThrow(
    'another origin',
  );
  expect(heard).toEqual([['GET', undefined]]);
});

test('fetch does not call a POST unsent when the page that its answer points to cannot be reached', async () => {
  resolveNames();
  const { url } = await serve((_request, response) =>
    response.writeHead(303, { location: 'http://gone.test/result' }).end(),
  );
  const posted = new Network({}).fetch(url, { method: 'POST', body: 'do it' });
  const error = await posted.catch((failure) => failure);
  expect(error).not.toBeInstanceOf(Unreachable);
  expect(reasonOf(error)).toBe('ENOTFOUND');
});

test('a request can be given up while its connection is still being made', async () => {
  resolveNames();
  const proxy = await serve();
  const network = new Network({ https_proxy: proxy.url });
  const caller = new AbortController();
  const request = network.request(new URL('https://mcp.corp.test'), {
    ...GET,
    signal: caller.signal,
  });
  const [, tunnel] = await once(proxy, 'connect');
  caller.abort(new Error('given up'));
  await expect(request).rejects.toThrow('given up');

  network.close();
  await once(tunnel.resume(), 'end');
  tunnel.destroy();
});

test('a socket that has closed is not held on to', async () => {
  const { url } = await serve((_request, response) =>
    response.setHeader('connection', 'close').end(),
  );
  const { signal } = new AbortController();
  const dispatcher = createDispatcher({ env: {}, userAgent: 'test', closed: signal });
  const held = () => getEventListeners(signal, 'abort').length;
  const before = held();
  await text((await dispatcher.request({ origin: url, path: '/', method: 'GET' })).body);
  await expect.poll(held).toBe(before);
});

testOnLinux(
  'on Linux, a host with a slow IPv4 handshake and a useless IPv6 address is reached',
  async () => {
    // While this server is held and its queue is full, the kernel drops a handshake. The next try
    // comes a second later.
    const gate = new Int32Array(new SharedArrayBuffer(4));
    const program = `const { parentPort, workerData } = require('node:worker_threads');
    const server = require('node:http').createServer((_request, response) => response.end('hello'));
    server.listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
      parentPort.postMessage(server.address().port);
      Atomics.wait(workerData, 0, 0);
    });`;
    const worker = new Worker(program, { eval: true, workerData: gate });
    const [port] = await once(worker, 'message');
    const queue = [1, 2].map(() => connect(port, '127.0.0.1').on('error', () => {}));
    await Promise.all(queue.map((socket) => once(socket, 'connect')));
    onTestFinished(() => worker.terminate());

    resolveNames(() => {
      void sleep(50).then(() => Atomics.notify(gate, 0));
      return [
        { address: '127.0.0.1', family: 4 },
        { address: '::1', family: 6 },
      ];
    });
    expect(await WAYS.request({}, `http://far.test:${port}`)).toBe('hello');
  },
);

describe('the choice of a proxy', () => {
  const https_proxy = 'proxy.test:3128';

  test.each([
    ['https://localhost:8443', '', false],
    ['https://app.localhost', '', false],
    ['https://127.0.0.2', '', false],
    ['https://[::1]', '', false],
    ['https://[::ffff:127.0.0.1]', '', false],
    ['https://a.test', '*', false],
    ['https://a.corp.test', 'x.test, CORP.test', false],
    ['https://a.corp.test', '*.corp.test', false],
    ['https://corp.test.', '.corp.test', false],
    ['https://notcorp.test', 'corp.test', true],
    ['https://corp.test', 'corp.test:443', false],
    ['https://corp.test:8443', 'corp.test:443', true],
    ['https://192.0.2.7', 'corp.test 192.0.2.0/24', false],
    ['https://192.0.2.7', '2.7,192.0.2.0/99,192.0.2.0/30', true],
    ['https://[2001:db8::7]', '2001:db8::/32', false],
    ['https://[2001:db8::7]:8443', '[2001:db8::7]:8443', false],
    ['http://a.test', '', false],
  ])('for %s with NO_PROXY "%s" is %s', (url, NO_PROXY, isProxied) => {
    expect(proxyFor(new URL(url), { https_proxy, NO_PROXY }) !== undefined).toBe(isProxied);
  });

  test('takes lower case first, then upper case, then ALL_PROXY, and skips what is empty', () => {
    const chosen = (env) => proxyFor(new URL('https://a.test'), { ALL_PROXY: 'c.test', ...env });
    expect(chosen({ https_proxy, HTTPS_PROXY: 'b.test' }).address).toBe('http://proxy.test:3128');
    expect(chosen({ https_proxy: '', HTTPS_PROXY: 'b.test' }).variable).toBe('HTTPS_PROXY');
    expect(chosen({}).variable).toBe('ALL_PROXY');
  });

  test.each([
    'ftp://ann:canary@proxy.test',
    'http://ann:canary#1@proxy.test',
    'canary:12/3@proxy.test',
  ])('refuses %s without quoting it', (HTTPS_PROXY) => {
    const choose = () => proxyFor(new URL('https://a.test'), { HTTPS_PROXY });
    expect(choose).toThrow(/^HTTPS_PROXY is not an http(?!.*canary)/);
  });

  test("by a stdio server's own env replaces the inherited one in both spellings", () => {
    const inherited = inheritedNetwork(
      { https_proxy, no_proxy: '*', KEY: 'x' },
      { HTTPS_PROXY: '' },
    );
    expect(inherited).toEqual({ no_proxy: '*', NO_PROXY: '*' });
  });
});

test('a stdio server inherits every variable of the network, and no other', () => {
  const env = Object.fromEntries(NETWORK_VARIABLES.map((name) => [name, '*']));
  expect(inheritedNetwork({ ...env, KEY: 'x' }, {})).toEqual(env);
});
