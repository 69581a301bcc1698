import type { LiveEvent } from '../../protocol/events.ts';
import type { Broadcast } from './broadcast.ts';
import type { Store } from './store.ts';

/** A reader further behind than this loses its deltas, and is refilled from the store. */
const MAX_BACKLOG = 1000;
const REFILL_SIZE = 100;

/**
 * A thread's events after `afterSeq`, each once and in order, then new ones as they happen. It goes
 * at the reader's pace in bounded memory, and ends on `signal` or when the thread is deleted.
 */
export async function* followThread(
  { store, broadcast }: { store: Store; broadcast: Broadcast },
  threadId: string,
  afterSeq: number,
  signal: AbortSignal,
): AsyncGenerator<LiveEvent> {
  let lastSeq = afterSeq;
  let backlog: LiveEvent[] = [];
  let behind = true;
  let ended = signal.aborted;
  let wake = () => {};

  const receive = (event: LiveEvent) => {
    behind ||= backlog.length >= MAX_BACKLOG;
    if (!behind) backlog.push(event);
    wake();
  };
  const end = () => {
    ended = true;
    wake();
  };
  const unsubscribe = broadcast.onThread(threadId, receive, end);
  signal.addEventListener('abort', end);

  try {
    while (!ended) {
      if (behind) {
        behind = false;
        backlog = [];
        const query = { after_seq: lastSeq, limit: REFILL_SIZE, order: 'oldest' } as const;
        const { events, next_cursor } = await store.events.list(threadId, query);
        behind ||= next_cursor !== null;
        lastSeq = events.at(-1)?.seq ?? lastSeq;
        yield* events;
        // Whatever was broadcast before an event that the page held is now stale.
        backlog.splice(0, backlog.findLastIndex((live) => isAtOrBefore(live, lastSeq)) + 1);
        continue;
      }

      const event = backlog.shift();
      if (!event) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      } else if (!isAtOrBefore(event, lastSeq)) {
        if (event.type !== 'text_delta') lastSeq = event.seq;
        yield event;
      }
    }
  } finally {
    unsubscribe();
    signal.removeEventListener('abort', end);
  }
}

function isAtOrBefore(event: LiveEvent, seq: number): boolean {
  return event.type !== 'text_delta' && event.seq <= seq;
}
