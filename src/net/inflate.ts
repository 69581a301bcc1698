// undici's interceptor for this is experimental, and says so on the console.
import { pipeline, type Readable } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';

/** Inflates only as fast as it is read, so a reader's limit on size holds for what comes out. */
export function inflated(body: Readable, contentEncoding: string): Readable {
  const inflater = inflaterFor(contentEncoding.toLowerCase());
  return inflater ? pipeline(body, inflater, () => {}) : body;
}

/** `finishFlush` lets through an empty body, which some servers label as compressed too. */
function inflaterFor(encoding: string) {
  if (/^(gzip|x-gzip|deflate)$/.test(encoding)) {
    return createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
  }
  if (encoding !== 'br') return undefined;
  return createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });
}
