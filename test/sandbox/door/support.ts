// A real gateway's doors, each served on a loopback port with no sandbox behind it. No name is
// looked up, and every connection that the gateway opens goes to loopback.

import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';
import * as doors from '../../../src/sandbox/door/index.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { listening } from '../../support/listening.ts';
import { resolveNames } from '../../support/proxy.ts';
import { cleanUpLater } from '../../support/scratch.ts';

export const KEY = 'agents.night.sandbox';
/** Stands for any public address. It is never dialled. */
export const PUBLIC = '93.184.215.14';

/** `seen` has each request. */
export async function startSite(answer = (_request, response) => response.end('hello')) {
  const seen = [];
  const port = await listening(
    http.createServer(async (request, response) => {
      const { method, url, headers } = request;
      seen.push({ method, url, headers, body: await text(request) });
      answer(request, response);
    }),
  );
  return { port, seen, url: `http://127.0.0.1:${port}` };
}

/**
 * Names resolve to what `addressesOf` gives. A connection to anything but a mock is noted in
 * `dialled`, with the addresses that it would have tried, and goes to `site` instead.
 */
export function fakeInternet(site, addressesOf = (_name) => [PUBLIC]) {
  const [lookedUp, dialled] = [[], []];
  resolveNames((name) => {
    lookedUp.push(name);
    return addressesOf(name).map((address) => ({ address, family: net.isIP(address) }));
  });
  const { connect } = net.Socket.prototype;
  vi.spyOn(net.Socket.prototype, 'connect').mockImplementation(function (...args) {
    const [options, ...rest] = Array.isArray(args[0]) ? args[0] : args;
    const { host, port, lookup } = options;
    if (!host || (host === '127.0.0.1' && port >= 1024)) return connect.apply(this, args);
    const note = (addresses) => dialled.push(...addresses.map((one) => `${one} ${port}`));
    if (net.isIP(host) || !lookup) note([host]);
    else lookup(host, { all: true }, (_, found) => note(found.map(({ address }) => address)));
    return connect.call(this, { host: '127.0.0.1', port: site.port }, ...rest.filter(Boolean));
  });
  return { lookedUp, dialled };
}

export async function startWithDoors(options) {
  const opener = vi.spyOn(doors, 'doorOpener');
  const gateway = await startTestGateway(options);
  const openDoor = opener.mock.results.at(-1).value;

  gateway.openDoor = async ({ hosts = [], unknown_hosts = 'deny', ...request } = {}) => {
    const door = await openDoor({ key: KEY, rules: () => ({ hosts, unknown_hosts }), ...request });
    cleanUpLater(() => door.close());
    const serve = async (forward) => {
      const listener = net.createServer();
      door.serve(listener, forward);
      return listening(listener);
    };
    const port = await serve();
    return { ...door, port, serve, ...visitorOf(port) };
  };
  gateway.audit = async () => (await (await gateway.fetch('/api/tool-calls')).json()).tool_calls;
  return gateway;
}

function visitorOf(port) {
  const start = (path, options) =>
    http.request({ host: '127.0.0.1', port, path, agent: false, ...options });
  return {
    /** The path is sent as it is. A whole URL makes it a proxy request. */
    async request(path, { body, ...options } = {}) {
      const [response] = await once(start(path, options).end(body), 'response');
      return { status: response.statusCode, headers: response.headers, text: await text(response) };
    },
    async connect(authority) {
      const [response, socket] = await once(
        start(authority, { method: 'CONNECT' }).end(),
        'connect',
      );
      socket.on('error', () => {});
      cleanUpLater(() => void socket.destroy());
      return { status: response.statusCode, reason: response.statusMessage, socket };
    },
  };
}

/** What the site at the end of a socket answers. */
export function getThrough(socket) {
  socket.write('GET / HTTP/1.1\r\nhost: site\r\nconnection: close\r\n\r\n');
  return text(socket);
}
