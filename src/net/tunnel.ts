// Connections for a program that speaks for itself, as one in a sandbox does. They go to addresses
// that the caller has checked, or else through the user's proxy, which is given the name.
import { once } from 'node:events';
import { request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { Agent, type Dispatcher } from 'undici';
import { KiB } from '../base/bytes.ts';
import type { Environment } from '../base/environment.ts';
import { trustOf } from './certificates.ts';
import { authorizationFor, CONNECT_TIMEOUT_MS, NO_DEADLINES, refusal } from './dispatcher.ts';
import { reasonOf, Unreachable } from './failure.ts';
import { connectPatiently } from './patience.ts';
import { bare, type ProxyServer } from './proxies.ts';

const READ_BYTES = 512 * KiB;

export interface Route {
  /** An IPv6 address has its brackets. */
  host: string;
  port: number;
  addresses: readonly string[];
  proxy?: ProxyServer;
}

/** The caller pipes the result to `sink`. */
export async function openTunnel(route: Route, env: Environment, sink: Socket): Promise<Socket> {
  const { proxy } = route;
  const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
  try {
    if (!proxy) return await dial(route, sink, signal);
    if (proxy.address.startsWith('socks')) return await throughSocks(route, proxy);
    return await throughHttp(route, proxy, env, signal);
  } catch (error) {
    if (error instanceof Unreachable) throw error;
    const reason = signal.aborted ? 'ETIMEDOUT' : reasonOf(error);
    throw new Unreachable(proxy ? `${reason}, through the proxy ${proxy.address}` : reason);
  }
}

/** For plain HTTP to these addresses, whatever the name of a request would now resolve to. */
export function pinnedDispatcher(addresses: readonly string[]): Dispatcher {
  const options = { ...pinnedTo(addresses), timeout: CONNECT_TIMEOUT_MS };
  return new Agent({ ...NO_DEADLINES, connect: options });
}

function pinnedTo(addresses: readonly string[]) {
  connectPatiently();
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, done) => process.nextTick(done, null, found);
  return { lookup, autoSelectFamily: true };
}

/**
 * A plain pipe takes a new 64 KiB buffer for each read, which halves a download's speed. Here one
 * larger buffer is written straight to `sink`, and is not read into again until that has taken it.
 */
async function dial({ host, port, addresses }: Route, sink: Socket, signal: AbortSignal) {
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  const callback = (length: number) => {
    sink.write(buffer.subarray(0, length), () => sink.writableLength === 0 && socket.resume());
    return sink.writableLength === 0;
  };
  const options = { host: bare(host), port, ...pinnedTo(addresses), onread: { buffer, callback } };
  const socket: Socket = connect(options).pause();
  await once(socket, 'connect', { signal }).catch((error) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

async function throughHttp(
  route: Route,
  proxy: ProxyServer,
  env: Environment,
  signal: AbortSignal,
) {
  const url = new URL(proxy.address);
  const path = `${route.host}:${route.port}`;
  const options = {
    method: 'CONNECT',
    path,
    headers: { host: path, ...authorizationFor(proxy) },
    agent: false,
    // Otherwise Node would expect the proxy's certificate to bear the name in the Host header.
    servername: isIP(bare(url.hostname)) ? '' : url.hostname,
    secureContext: trustOf(env),
  };
  const request = (url.protocol === 'https:' ? secureRequest : plainRequest)(url, options).end();
  const [response, socket, head] = await once(request, 'connect', { signal }).catch((error) => {
    request.on('error', () => {}).destroy();
    throw error;
  });
  if (response.statusCode !== 200) {
    socket.destroy();
    throw refusal(proxy, response.statusCode);
  }
  socket.unshift(head);
  return socket as Socket;
}

async function throughSocks({ host, port }: Route, { address, login }: ProxyServer) {
  const { SocksClient } = (await import('socks')).default;
  const url = new URL(address);
  const { socket } = await SocksClient.createConnection({
    command: 'connect',
    destination: { host: bare(host), port },
    timeout: CONNECT_TIMEOUT_MS,
    proxy: {
      type: 5,
      host: bare(url.hostname),
      port: Number(url.port || 1080),
      userId: login?.username,
      password: login?.password,
    },
  });
  return socket;
}
