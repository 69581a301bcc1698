import type { Writable } from 'node:stream';

/** What is written to the stream from now until the next wait leaves in one write. */
export function sendTogether(stream: Writable): void {
  if (stream.writableCorked) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}
