// The server behind one door. Whoever connects is that sandbox, so no token is asked for here, and
// none opens anything more. The MCP endpoint still checks its run's grant.
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import { isIPv6, type Server, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import type { Logger } from '../../base/logger.ts';
import type { Address } from '../../core/agents/sandbox.ts';
import { Unreachable } from '../../net/failure.ts';
import { ERROR_STATUS, explain, GaryxError } from '../../protocol/errors.ts';
import type { History } from './history.ts';
import { MODEL_PATH, type ModelRoute } from './model.ts';
import type { HostProxy } from './proxy.ts';

/** Also of requests in flight, since one connection can send many. Each holds a few buffers. */
export const MAX_CONNECTIONS = 512;
const MAX_CONNECTIONS_OF_ALL_DOORS = 2048;

interface Parts {
  proxy: HostProxy;
  model?: ModelRoute;
  thread?: { id: string; history: History; serveMcp: RequestListener };
  /** The connections of every door. */
  everyones: Set<Socket>;
  log: Logger;
}

export class Entrance {
  readonly #listeners: Server[] = [];
  readonly #sockets = new Set<Socket>();
  #requests = 0;
  #isClosed = false;
  /** It keeps idle connections, so a program never sends on one that is just being closed. */
  readonly #http = createServer({ keepAliveTimeout: 0 });

  constructor(private readonly parts: Parts) {
    this.#http.on('request', (request, response) => {
      this.#serve(request, response).catch((error) => this.#refuse(response, error));
    });
    this.#http.on('connect', ({ url = '' }, socket: Socket, head) => {
      socket.unshift(head);
      parts.proxy
        .tunnel(url, socket, 'HTTP/1.1 200 Connection established\r\n\r\n')
        .catch((error) => refuseTunnel(socket, this.#explain(error)));
    });
  }

  serve(listener: Server, forward?: Address): void {
    if (this.#isClosed) return void listener.close();
    this.#listeners.push(listener);
    listener.on('error', (err) =>
      this.parts.log.warn({ err }, 'A door could not take a connection'),
    );
    listener.on('connection', (socket) => {
      if (!this.#take(socket)) return;
      if (!forward) return void this.#http.emit('connection', socket);
      const { host, port } = forward;
      // Its protocol is not known, so it cannot be told why. The timeline or the log has that.
      this.parts.proxy
        .tunnel(`${isIPv6(host) ? `[${host}]` : host}:${port}`, socket)
        .catch(() => socket.destroy());
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const listener of this.#listeners.splice(0)) listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #take(socket: Socket): boolean {
    const { everyones } = this.parts;
    socket.on('error', () => {});
    if (this.#sockets.size >= MAX_CONNECTIONS || everyones.size >= MAX_CONNECTIONS_OF_ALL_DOORS) {
      refuseTunnel(socket, tooMany());
      return false;
    }
    socket.allowHalfOpen = true;
    socket.setNoDelay();
    for (const sockets of [this.#sockets, everyones]) {
      sockets.add(socket);
      socket.once('close', () => sockets.delete(socket));
    }
    return true;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (this.#requests >= MAX_CONNECTIONS) throw tooMany();
    this.#requests += 1;
    response.once('close', () => this.#requests--);

    const { proxy, model, thread } = this.parts;
    const { url: target = '', method } = request;
    if (!target.startsWith('/')) return proxy.forward(request, response);
    const url = new URL(`http://door${target}`);
    if (model && url.pathname.startsWith(`${MODEL_PATH}/`))
      return model.serve(url, request, response);

    // The path as it was sent, since that is the one that the MCP endpoint compares with the grant.
    const [path = ''] = target.split('?');
    const [, area, owner] = path.split('/').map((part) => percentDecode(part));
    if (thread && area === 'mcp' && owner === thread.id) return thread.serveMcp(request, response);
    if (thread && method === 'GET') {
      const own = `/api/threads/${thread.id}`;
      if (percentDecode(path) === own) return thread.history.sendThread(response);
      if (percentDecode(path) === `${own}/events`) {
        return thread.history.sendEvents(response, url.searchParams);
      }
    }
    throw new GaryxError(
      'forbidden',
      "From a sandbox, the gateway gives only its own thread's tools and history. No token or key changes that.",
    );
  }

  #refuse(response: ServerResponse, error: unknown): void {
    if (response.destroyed || response.headersSent) return void response.destroy();
    const { code, message } = this.#explain(error);
    response
      .writeHead(ERROR_STATUS[code], statusText(message), { 'content-type': 'application/json' })
      .end(JSON.stringify({ error: { code, message } }));
  }

  #explain(error: unknown): GaryxError {
    if (error instanceof Unreachable) return new GaryxError('unavailable', error.message);
    const known = explain(error);
    if (!known) this.parts.log.error({ err: error }, 'A request at a door failed');
    return known ?? new GaryxError('internal', 'The gateway failed. Its log has the cause.');
  }
}

function refuseTunnel(socket: Socket, { code, message }: GaryxError): void {
  const head = [
    `HTTP/1.1 ${ERROR_STATUS[code]} ${statusText(message)}`,
    'content-type: text/plain; charset=utf-8',
    `content-length: ${Buffer.byteLength(message)}`,
    'connection: close',
  ];
  socket.resume().end(`${head.join('\r\n')}\r\n\r\n${message}`, () => socket.destroy());
}

/** Of a proxy's refusal, most programs show the status line or nothing. */
function statusText(message: string): string {
  return message.replace(/[^ -~]+/g, ' ').slice(0, 500);
}

function tooMany(): GaryxError {
  return new GaryxError('limit_reached', 'The sandbox has too many connections open. Close some.');
}
