// The door as an HTTP proxy. It does not look inside a tunnel.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Environment } from '../../base/environment.ts';
import type { Network } from '../../net/network.ts';
import { openTunnel, pinnedDispatcher } from '../../net/tunnel.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { addressOf, type Gate } from './gate.ts';
import { endToEnd, passBack, passOn, unreachable } from './relay.ts';

const KEEP_ALIVE_MS = 60_000;

export class HostProxy {
  constructor(
    private readonly gate: Gate,
    private readonly network: Network,
    private readonly outside: Environment,
  ) {}

  /** Joins `inside` to the host, after sending it `greeting`. */
  async tunnel(authority: string, inside: Socket, greeting = ''): Promise<void> {
    const route = await this.gate.admit(authority, 'https', inside);
    if (inside.destroyed) return;
    const far = await openTunnel(route, this.outside, inside).catch((error) => {
      throw unreachable(authority, error);
    });
    if (inside.destroyed) return void far.destroy();
    far.allowHalfOpen = true;
    far.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
    inside.write(greeting);
    pour(inside, far);
    pour(far, inside);
  }

  /** For a request that names a whole `http:` URL. Its own Host header counts for nothing. */
  async forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '');
    if (url?.protocol !== 'http:') {
      throw new GaryxError(
        'invalid_request',
        'The sandbox takes http: URLs, and CONNECT for the rest.',
      );
    }
    const { host, port } = addressOf(url);
    const route = await this.gate.admit(`${host}:${port}`, 'http', response);
    const pinned = route.proxy ? undefined : pinnedDispatcher(route.addresses);
    const dispatcher = pinned ?? (await this.network.dispatcher());
    try {
      const headers = endToEnd(request.headers);
      await passBack(await passOn(request, response, { url, headers, dispatcher }), response);
    } finally {
      void pinned?.destroy();
    }
  }
}

/** One direction of a tunnel. It may end while the other goes on, but a break ends both. */
function pour(from: Socket, to: Socket): void {
  from.on('error', () => {}).pipe(to);
  from.once('close', () => (from.readableEnded ? to.destroySoon() : to.destroy()));
}
