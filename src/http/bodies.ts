// What the API's requests and replies may hold together.

import type { ServerResponse } from 'node:http';
import type { FastifyRequest } from 'fastify';
import { formatBytes, MiB } from '../base/bytes.ts';
import { type Allowance, SMALL_BODY_BYTES } from '../net/bodies/allowance.ts';
import { readBody } from '../net/bodies/read.ts';
import { GaryxError } from '../protocol/errors.ts';
import { ownLoopTurn } from '../system/loop-turn.ts';
import type { Api } from './api.ts';
import { parseBody } from './json.ts';

const MAX_UNREAD_BYTES = 128 * MiB;

/** For the routes of `app` and of its plug-ins. Bodies are JSON unless `parse` says otherwise. */
export function readBodies(app: Api, allowance: Allowance, parse = parseBody): void {
  const releases = new WeakMap<FastifyRequest, () => void>();
  // Whatever the declared type, since `curl -d` sends JSON as a form. No body is an empty one.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', async (request: FastifyRequest) => {
    const maxBytes = request.routeOptions.bodyLimit;
    const tooLarge = () =>
      new GaryxError(
        'too_large',
        `The body is over this route's limit of ${formatBytes(maxBytes)}.`,
      );
    const { bytes, release } = await readBody(request.raw, { allowance, maxBytes, tooLarge });
    releases.set(request, release);
    if (bytes.length <= SMALL_BODY_BYTES) return bytes.length > 0 ? parse(bytes) : undefined;
    await ownLoopTurn();
    const body = parse(bytes);
    await ownLoopTurn();
    return body;
  });
  // Not when the connection closes: the work goes on without its client, and a client may be slow.
  app.addHook('onSend', (request, _reply, _payload, done) => {
    request.body = undefined;
    releases.get(request)?.();
    done();
  });
}

/** A reply exists before its size is known, so it cannot wait. The longest unread makes way for it. */
export function limitUnreadReplies(app: Api): void {
  const unread = new Map<ServerResponse, number>();
  let total = 0;
  const forget = (response: ServerResponse) => {
    total -= unread.get(response) ?? 0;
    unread.delete(response);
  };
  app.addHook('onSend', (_request, { raw: response }, payload, done) => {
    const isWhole = typeof payload === 'string' || Buffer.isBuffer(payload);
    if (!isWhole || payload.length <= SMALL_BODY_BYTES) return done();
    // As bytes, it waits outside the heap.
    const bytes = typeof payload === 'string' ? Buffer.from(payload) : payload;
    for (const oldest of unread.keys()) {
      if (total + bytes.length <= MAX_UNREAD_BYTES) break;
      forget(oldest.destroy());
    }
    if (!response.destroyed) {
      total += bytes.length;
      unread.set(response, bytes.length);
      response.once('close', () => forget(response));
    }
    done(null, bytes);
  });
}
