import { deferred } from '../../base/deferred.ts';
import type { GaryxClient, LiveEvent } from '../../client/index.ts';

interface FeedOptions {
  after_seq: number;
  /** Abort it when done: that is what closes the connection. */
  signal: AbortSignal;
  remark(text: string): void;
}

/** A thread's events. Resolves once the stream is open, so a message sent next streams whole. */
export async function openFeed(
  client: GaryxClient,
  threadId: string,
  { after_seq, signal, remark }: FeedOptions,
): Promise<AsyncIterable<LiveEvent>> {
  let lost = false;
  const { promise: opened, resolve: open } = deferred();
  const events = client.threads.follow(threadId, {
    after_seq,
    signal,
    onConnect() {
      if (lost) remark('Reconnected.');
      open();
    },
    onDisconnect() {
      lost = true;
      remark('Lost the gateway. Waiting a minute for it to come back…');
    },
  });
  const first = events.next();
  await Promise.race([opened, first]);

  return (async function* () {
    const { done, value } = await first;
    if (done) return;
    yield value;
    yield* events;
  })();
}
