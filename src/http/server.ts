import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  IncomingMessage,
  type RequestListener,
  type Server,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, systemCodeOf } from '../base/errors.ts';
import { GaryxError } from '../protocol/errors.ts';
import type { Services } from './api.ts';
import { buildApp } from './app.ts';
import { sendError } from './errors.ts';
import { checkSource } from './guards.ts';
import { Streams } from './streams.ts';

const MAX_CONNECTIONS = 4096;
/** Longer than clients keep an idle connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 120_000;
const CLOSE_GRACE_MS = 1000;
const WILDCARD_HOSTS = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['::', '::1'],
]);

export interface HttpServer {
  /** The address for programs on this machine. */
  url: string;
  close(): Promise<void>;
}

interface ServerOptions {
  host: string;
  port: number;
  version: string;
  services: Services;
  /** Requests wait for this. */
  ready: Promise<void>;
  /** Serves everything under `/mcp/`. It checks grants itself, and skips the framework's cost. */
  serveMcp: RequestListener;
}

export async function startHttpServer(options: ServerOptions): Promise<HttpServer> {
  const { host, port, version, services, ready, serveMcp } = options;
  const localHost = WILDCARD_HOSTS.get(host) ?? host.toLowerCase();
  const ownName = localHost.includes(':') ? `[${localHost}]` : localHost;
  const check = (headers: IncomingHttpHeaders) =>
    checkSource(headers, ownName, services.config.current.gateway.allowed_hosts);

  const serverFactory = (serveApi: RequestListener) =>
    createServer(
      { IncomingMessage: Request, keepAliveTimeout: KEEP_ALIVE_MS },
      (request, response) => {
        if (!request.url?.startsWith('/mcp/')) return serveApi(request, response);
        const refusal = check(request.headers);
        return refusal ? sendError(response, refusal) : serveMcp(request, response);
      },
    );
  const streams = new Streams(services);
  services.journal.broadcast.onSignal('token_revoked', (tokenId) => streams.endThoseOf(tokenId));
  const app = await buildApp({
    version,
    services,
    ready,
    streams,
    serverFactory,
    checkSource: check,
  });
  const { server } = app;
  server.maxConnections = MAX_CONNECTIONS;
  await listen(server, host, port);

  return {
    url: `http://${ownName}:${(server.address() as AddressInfo).port}`,
    async close() {
      streams.endAll();
      const closed = once(server.close(), 'close');
      // A connection whose last reply is still on its way is not idle yet, so look again.
      const sweep = setInterval(() => server.closeIdleConnections(), 10);
      const deadline = setTimeout(() => {
        server.closeAllConnections();
        for (const socket of app.websocketServer.clients) socket.terminate();
      }, CLOSE_GRACE_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}

/** Upgrades to WebSocket alone. Java and `curl --http2` offer h2c on ordinary requests. */
class Request extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(_offered: boolean) {}
}

async function listen(server: Server, host: string, port: number): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const isTaken = systemCodeOf(error) === 'EADDRINUSE';
    throw new GaryxError(
      'unavailable',
      isTaken
        ? `Port ${port} is taken by another program. Stop that program, or choose another port ` +
            'with `garyx config set gateway.port <port>`.'
        : `The gateway cannot listen on ${host}, port ${port} (${messageOf(error)}). ` +
            'Check gateway.host and gateway.port in garyx.json.',
    );
  }
}
