import { useEffect, useMemo } from 'react';
import { pause, systemClock } from '../../../../src/base/clock.ts';
import { messageOf } from '../../../../src/base/errors.ts';
import type { LiveEvent, TextDelta, ThreadEvent } from '../../../../src/client/index.ts';
import { useIsVisible } from '../../lib/live.ts';
import { closeIfRefused, gateway } from '../../lib/session.ts';
import { Store, useStore } from '../../lib/store.ts';

const FIRST_PAGE = 200;
const EARLIER_PAGE = 1000;
/** Events that come in a burst are drawn together. */
const BATCH_MS = 30;
const RETRY_MS = 3000;

/** The message that the agent is writing. */
export interface Draft {
  runId: string;
  text: string;
  /** The offset at which the next part should start. */
  end: number;
}

export interface FeedState {
  /** The newest events, with no gap and with all of each unended run. Undefined until loaded. */
  events?: ThreadEvent[];
  draft?: Draft;
  isReconnecting?: boolean;
  error?: string;
}

/** A thread's events: live at the new end, and loaded on demand at the old one. */
export class Feed extends Store<FeedState> {
  #arrived: LiveEvent[] = [];
  #lastSeq = 0;
  #loadingEarlier: Promise<void> | undefined;

  constructor(private readonly threadId: string) {
    super({});
  }

  /** Follows the thread until `signal` aborts. A later call carries on from the same place. */
  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.#stream(signal);
      } catch (error) {
        closeIfRefused(error);
        this.#change({ error: messageOf(error), isReconnecting: false });
        await pause(systemClock, RETRY_MS, signal);
      }
    }
  }

  /** Loads earlier pages until the event `seq` is among those held. */
  reach(seq: number): Promise<void> {
    return this.#reporting(() => this.#loadBackTo(seq));
  }

  /** Loads a run back to its first event, so that whatever is said of it covers all of it. */
  complete(runId: string): Promise<void> {
    return this.#reporting(async () =>
      this.#loadBackTo((await gateway().runs.get(runId)).queued_seq),
    );
  }

  /** Loads one more page, if there is one. */
  reachBack(): Promise<void> {
    return this.reach(this.#firstSeq - 1);
  }

  get #firstSeq(): number {
    return this.get().events?.[0]?.seq ?? 1;
  }

  async #stream(signal: AbortSignal): Promise<void> {
    if (!this.get().events) {
      const events = await this.#opening();
      if (signal.aborted) return;
      this.#lastSeq = events.at(-1)?.seq ?? 0;
      this.#change({ events });
    }
    const live = gateway().threads.follow(this.threadId, {
      after_seq: this.#lastSeq,
      text_so_far: true,
      signal,
      patienceSeconds: Number.POSITIVE_INFINITY,
      onConnect: () => this.#change({ isReconnecting: false, error: undefined }),
      onDisconnect: () => this.#change({ isReconnecting: true }),
    });
    for await (const event of live) {
      if (event.type !== 'text_delta') this.#lastSeq = event.seq;
      if (this.#arrived.push(event) === 1) setTimeout(() => this.#publish(), BATCH_MS);
    }
  }

  /** The newest events, and back to the oldest run that the gateway says has not ended. */
  async #opening(): Promise<ThreadEvent[]> {
    let events = await this.#page(FIRST_PAGE);
    // In this order, a run that starts meanwhile is not missed.
    for (const status of ['queued', 'running'] as const) {
      if ((events[0]?.seq ?? 1) === 1) break;
      const [oldest] = (await gateway().threads.runs(this.threadId, { status, limit: 1 })).runs;
      while (oldest && oldest.queued_seq < (events[0]?.seq ?? 1)) {
        events = (await this.#pageBefore(events)).concat(events);
      }
    }
    return events;
  }

  #publish(): void {
    const arrived = this.#arrived.splice(0);
    const stored = arrived.filter((event) => event.type !== 'text_delta');
    const { events = [], draft } = this.get();
    this.#change({
      events: stored.length > 0 ? events.concat(stored) : events,
      draft: arrived.reduce(draftAfter, draft),
    });
  }

  async #loadBackTo(seq: number): Promise<void> {
    while (this.#firstSeq > Math.max(seq, 1)) {
      this.#loadingEarlier ??= this.#loadEarlier().finally(() => {
        this.#loadingEarlier = undefined;
      });
      await this.#loadingEarlier;
    }
  }

  async #loadEarlier(): Promise<void> {
    const earlier = await this.#pageBefore(this.get().events ?? []);
    this.#change({ events: earlier.concat(this.get().events ?? []), error: undefined });
  }

  async #pageBefore([first]: ThreadEvent[]): Promise<ThreadEvent[]> {
    const earlier = await this.#page(EARLIER_PAGE, first?.seq);
    if (earlier.length === 0) throw new Error('The gateway no longer has the earlier events.');
    return earlier;
  }

  async #reporting(load: () => Promise<void>): Promise<void> {
    try {
      await load();
    } catch (error) {
      closeIfRefused(error);
      this.#change({ error: messageOf(error) });
    }
  }

  async #page(limit: number, before_seq?: number): Promise<ThreadEvent[]> {
    const query = { order: 'newest', limit, before_seq } as const;
    return (await gateway().threads.events(this.threadId, query)).events.reverse();
  }

  #change(change: FeedState): void {
    this.set({ ...this.get(), ...change });
  }
}

function draftAfter(draft: Draft | undefined, event: LiveEvent): Draft | undefined {
  if (event.type === 'text_delta') return extend(draft, event);
  const isOver = event.type === 'text' || event.type === 'run_ended';
  return isOver && event.run_id === draft?.runId ? undefined : draft;
}

/** Deltas are never stored, so a missed one is marked as a gap until the whole message comes. */
function extend(draft: Draft | undefined, { run_id, offset, text }: TextDelta): Draft {
  const before = offset > 0 && draft?.runId === run_id ? draft : { text: '', end: 0 };
  const gap = offset === before.end ? '' : ' … ';
  return { runId: run_id, text: before.text + gap + text, end: offset + text.length };
}

/** A browser has six connections to a host, so a hidden tab gives its stream up. */
export function useFeed(threadId: string): [FeedState, Feed] {
  const feed = useMemo(() => new Feed(threadId), [threadId]);
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return;
    const following = new AbortController();
    void feed.follow(following.signal);
    return () => following.abort();
  }, [feed, isVisible]);
  return [useStore(feed), feed];
}
