import type { IncomingMessage } from 'node:http';
import { untilAborted } from '../../base/abort.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { type Allowance, type Share, SMALL_BODY_BYTES } from './allowance.ts';

interface Options {
  allowance: Allowance;
  maxBytes: number;
  owner?: object;
  /** Makes the error for a body that is over `maxBytes`. */
  tooLarge(): Error;
}

export interface RequestBody {
  bytes: Buffer;
  /** Gives its room back. Call it once the request has been dealt with. */
  release(): void;
}

/** Reads a body within the allowance. The rest of a refused one is dropped, so its sender hears why. */
export async function readBody(request: IncomingMessage, options: Options): Promise<RequestBody> {
  const { allowance, maxBytes, owner, tooLarge } = options;
  const length = request.headers['content-length'];
  const expected = Number(length ?? maxBytes);
  if (length && expected <= Math.min(maxBytes, SMALL_BODY_BYTES) && !request.destroyed) {
    return readSmall(request, expected);
  }
  const chunks: AsyncIterator<Buffer> = request.iterator({ destroyOnReturn: false });
  let share: Share | undefined;
  let size = 0;
  try {
    if (expected > maxBytes) throw tooLarge();
    let buffer = Buffer.allocUnsafe(Math.min(expected, SMALL_BODY_BYTES));
    for (;;) {
      const next = await (share ? untilAborted(share.refused, () => chunks.next()) : chunks.next());
      if (next.done) break;
      const end = size + next.value.length;
      if (end > expected) throw tooLarge();
      if (end > buffer.length) {
        share = allowance.claim({ bytes: expected, owner, received: () => size });
        const { refused, granted } = share;
        await untilAborted(refused, () => granted);
        const start = buffer.subarray(0, size);
        buffer = Buffer.allocUnsafe(expected);
        start.copy(buffer);
      }
      size += next.value.copy(buffer, size);
    }
    share?.settle(size);
    return { bytes: buffer.subarray(0, size), release: share?.release ?? (() => {}) };
  } catch (error) {
    share?.release();
    drop(chunks).catch(() => {});
    throw request.errored ? cutOff() : error;
  }
}

/** It needs no share and so never waits, which lets it do without the cost of an iterator. */
function readSmall(request: IncomingMessage, length: number): Promise<RequestBody> {
  return new Promise((resolve, reject) => {
    // Chunks are not kept: sent a byte at a time, they would weigh 200 times what they hold.
    const buffer = Buffer.allocUnsafe(length);
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.copy(buffer, size);
    });
    request.on('end', () => resolve({ bytes: buffer.subarray(0, size), release() {} }));
    request.on('error', () => reject(cutOff()));
  });
}

function cutOff(): GaryxError {
  return new GaryxError('invalid_request', 'The request was cut off before its end.');
}

async function drop(chunks: AsyncIterator<Buffer>): Promise<void> {
  while (!(await chunks.next()).done);
}
