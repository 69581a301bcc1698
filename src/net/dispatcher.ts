// The part that knows undici. It routes each request, and tells a failure before the request left
// from one after.
import type { Duplex } from 'node:stream';
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import type { Environment } from '../base/environment.ts';
import { trustOf } from './certificates.ts';
import { isUnknownIssuer, reasonOf, Unreachable } from './failure.ts';
import { connectPatiently } from './patience.ts';
import { type ProxyServer, proxyFor } from './proxies.ts';

// In the bundle, an `import()` of a CommonJS package such as this one gives no named exports.
export { WebSocket } from 'undici';

export const CONNECT_TIMEOUT_MS = 30_000;
/** A tool may take hours, and an event stream may be silent for days. Callers set the deadlines. */
export const NO_DEADLINES = { headersTimeout: 0, bodyTimeout: 0 };
const REFUSED_TUNNEL = /^Proxy response \((\d+)\)/;

type Request = Dispatcher.DispatchOptions;
/** undici's types leave out that it returns the socket. */
type Connector = (...args: Parameters<buildConnector.connector>) => Duplex;
type Handler = Dispatcher.DispatchHandler;

interface Options {
  env: Environment;
  userAgent: string;
  /** Destroys every socket, also one that is still connecting or has become a WebSocket. */
  closed: AbortSignal;
  onFailure(reason: string): void;
}

export function createDispatcher({ env, userAgent, closed, onFailure }: Options): Dispatcher {
  connectPatiently();
  // Node's own `signal` option would keep every socket for as long as the signal lives.
  const own = (socket: Duplex) => {
    const destroy = () => socket.destroy();
    closed.addEventListener('abort', destroy);
    socket.once('close', () => closed.removeEventListener('abort', destroy));
  };
  const tls = { timeout: CONNECT_TIMEOUT_MS, secureContext: trustOf(env) };
  const open = buildConnector(tls) as Connector;
  const connect: buildConnector.connector = (target, done) => own(open(target, done));

  const direct = new Agent({ ...NO_DEADLINES, connect });
  const tunnels = new Map<string, ProxyAgent>();
  closed.addEventListener('abort', () => {
    for (const agent of [direct, ...tunnels.values()]) void agent.destroy();
  });

  function tunnelThrough(proxy: ProxyServer): ProxyAgent {
    const tunnel =
      tunnels.get(proxy.variable) ??
      new ProxyAgent({
        ...proxy.login,
        uri: proxy.address,
        headers: { 'user-agent': userAgent, ...authorizationFor(proxy) },
        requestTls: tls,
        clientFactory: (origin) =>
          new Pool(origin, { connect, headersTimeout: CONNECT_TIMEOUT_MS }),
      });
    tunnels.set(proxy.variable, tunnel);
    return tunnel;
  }

  return direct.compose((dispatch) => (request, handler) => {
    if (closed.aborted) throw new Unreachable('it was closed');
    const url = new URL(request.origin ?? '');
    const proxy = proxyFor(url, env);
    const watched = watch(handler, proxy, { onFailure, onSocket: own });
    if (!proxy) return dispatch(request, watched);
    // Many proxies open tunnels to port 443 alone, so plain HTTP is handed over as curl does it.
    const isPlain = url.protocol === 'http:' && proxy.address.startsWith('http:');
    if (isPlain && !request.upgrade) return dispatch(forwarded(request, url, proxy), watched);
    // A SOCKS tunnel takes these from the request alone.
    return tunnelThrough(proxy).dispatch({ ...request, ...NO_DEADLINES }, watched);
  });
}

function forwarded(request: Request, url: URL, proxy: ProxyServer): Request {
  const headers = { host: url.host, ...request.headers, ...authorizationFor(proxy) };
  const path = `${url.origin}${request.path}`;
  return { ...request, origin: proxy.address, path, headers: headers as Request['headers'] };
}

export function authorizationFor({ login }: ProxyServer): Record<string, string> {
  if (!login) return {};
  const pair = Buffer.from(`${login.username}:${login.password}`).toString('base64');
  return { 'proxy-authorization': `Basic ${pair}` };
}

/** undici starts a request only once it has a connection, so an error before that is `Unreachable`. */
function watch(
  handler: Handler,
  proxy: ProxyServer | undefined,
  { onFailure, onSocket }: { onFailure(reason: string): void; onSocket(socket: Duplex): void },
): Handler {
  let hasStarted = false;
  return {
    onRequestStart(...start) {
      hasStarted = true;
      handler.onRequestStart?.(...start);
    },
    onResponseStart(controller, status, ...rest) {
      if (proxy && status === 407) controller.abort(refusal(proxy, status));
      else handler.onResponseStart?.(controller, status, ...rest);
    },
    onRequestUpgrade(controller, status, headers, socket) {
      onSocket(socket);
      handler.onRequestUpgrade?.(controller, status, headers, socket);
    },
    onResponseData: (...data) => handler.onResponseData?.(...data),
    onResponseEnd: (...end) => handler.onResponseEnd?.(...end),
    onResponseError(controller, error) {
      const failure = hasStarted ? error : unreachable(error, proxy);
      onFailure(reasonOf(failure));
      handler.onResponseError?.(controller, failure);
    },
  };
}

function unreachable(error: Error, proxy: ProxyServer | undefined): Unreachable {
  const status = REFUSED_TUNNEL.exec(error.message)?.[1];
  if (proxy && status) return refusal(proxy, Number(status));
  const route = proxy ? `, through the proxy ${proxy.address}` : '';
  const fix = isUnknownIssuer(error)
    ? ". Its certificate is not trusted: name its authority's PEM file in NODE_EXTRA_CA_CERTS"
    : '';
  return new Unreachable(`${reasonOf(error)}${route}${fix}`);
}

export function refusal({ address, variable }: ProxyServer, status: number): Unreachable {
  const fix =
    status === 407
      ? `Check the user and password in ${variable}`
      : 'If this host needs no proxy, add it to NO_PROXY';
  return new Unreachable(`the proxy ${address} answered HTTP ${status}. ${fix}`);
}
