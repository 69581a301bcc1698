// One reader's events, at that reader's pace. What it holds is bounded in bytes, however many
// threads it follows and however long their events are.
//
// Live events wait in a short backlog. When that is full, their thread has fallen behind: its deltas
// are lost, and its events are read from the store, a small page at a time. A long event is held
// only as its number, and is sent in pieces from a copy that all readers share.
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { KiB } from '../../base/bytes.ts';
import type { LiveEvent } from '../../protocol/events.ts';
import type { Broadcast } from './broadcast.ts';
import { type LongEvents, PIECE_BYTES } from './long-events.ts';
import type { Store } from './store.ts';
import type { UnfinishedTexts } from './unfinished-texts.ts';

const MAX_BACKLOG = 256 * KiB;
/** About what an event with no text takes. */
const REFERENCE_LENGTH = 100;

/** A stored event has a `seq`, and a delta has none. */
export interface FedEvent {
  seq: number | undefined;
  /** A long event's comes in pieces, which may end inside a character. */
  json: string | AsyncIterable<Buffer>;
}

interface Written {
  seq?: number;
  /** Null if it is long. */
  json: string | null;
}

interface Place {
  threadId: string;
  lastSeq: number;
  wantsTextSoFar: boolean;
  stopListening(): void;
}

export interface FeedSource {
  store: Store;
  broadcast: Broadcast;
  longEvents: LongEvents;
  unfinishedTexts: UnfinishedTexts;
  /** Gives an event's JSON as readers get it. */
  spell(event: LiveEvent): string;
}

export class Feed {
  readonly #places = new Map<string, Place>();
  readonly #behind = new Set<Place>();
  #backlog: (Written & { place: Place })[] = [];
  #backlogLength = 0;
  #wake = () => {};

  constructor(
    private readonly source: FeedSource,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => {
      for (const threadId of this.#places.keys()) this.unfollow(threadId);
    });
  }

  get threadCount(): number {
    return this.#places.size;
  }

  /** Adds a thread's events after `afterSeq`, each once and in order, until it is deleted. */
  follow(threadId: string, afterSeq: number, wantsTextSoFar = false): void {
    this.unfollow(threadId);
    if (this.signal.aborted) return;
    const stopListening = this.source.broadcast.onThread(
      threadId,
      (event) => this.#receive(place, event),
      () => this.unfollow(threadId),
    );
    const place = { threadId, lastSeq: afterSeq, wantsTextSoFar, stopListening };
    this.#places.set(threadId, place);
    this.#fallBehind(place);
  }

  unfollow(threadId: string): void {
    const place = this.#places.get(threadId);
    if (!place) return;
    place.stopListening();
    this.#places.delete(threadId);
    this.#behind.delete(place);
    this.#forget(place);
    this.#wake();
  }

  /** For one caller at a time. It ends when no thread is followed any more. */
  async *events(): AsyncGenerator<FedEvent> {
    while (this.#places.size > 0) {
      const [lagging] = this.#behind;
      if (lagging) yield* this.#refill(lagging);
      // No more than are there now, so that a busy thread leaves room for one that is behind.
      for (let count = this.#backlog.length; count > 0; count--) {
        const next = this.#backlog.shift();
        if (!next) break;
        this.#backlogLength -= lengthOf(next);
        if (!isSent(next, next.place)) yield this.#send(next, next.place);
      }
      if (this.#places.size > 0 && this.#behind.size + this.#backlog.length === 0) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    }
  }

  #receive(place: Place, event: LiveEvent): void {
    if (this.#behind.has(place)) return;
    const entry = { ...write(event, this.source), place };
    if (this.#backlogLength + lengthOf(entry) > MAX_BACKLOG) this.#fallBehind(place);
    else this.#hold(entry);
  }

  #hold(entry: Written & { place: Place }): void {
    this.#backlog.push(entry);
    this.#backlogLength += lengthOf(entry);
    this.#wake();
  }

  async *#refill(place: Place): AsyncGenerator<FedEvent> {
    this.#behind.delete(place);
    // SQLite and a fast reader both answer at once, so nothing else would get a turn.
    await nextLoopTurn();
    const page = await this.source.store.events.nextShort(
      place.threadId,
      place.lastSeq,
      PIECE_BYTES,
    );
    const isFollowed = () => this.#places.get(place.threadId) === place;
    if (page.hasMore && isFollowed()) this.#fallBehind(place);
    for (const event of page.events) {
      if (!isFollowed()) return;
      const json = 'type' in event ? this.source.spell(event) : null;
      yield this.#send({ seq: event.seq, json }, place);
    }
    // Whatever was broadcast before an event that the page held is now stale.
    const stale = this.#backlog.findLastIndex((it) => it.place === place && isSent(it, place));
    this.#forget(place, stale + 1);

    const soFar = place.wantsTextSoFar && this.source.unfinishedTexts.of(place.threadId);
    const hasCaughtUp = isFollowed() && !this.#behind.has(place);
    if (soFar && hasCaughtUp) this.#hold({ ...write(soFar, this.source), place });
  }

  #send({ seq, json }: Written, place: Place): FedEvent {
    place.lastSeq = seq ?? place.lastSeq;
    if (json !== null) return { seq, json };
    return { seq, json: this.source.longEvents.piecesOf(place.threadId, place.lastSeq) };
  }

  #fallBehind(place: Place): void {
    this.#behind.add(place);
    this.#forget(place);
    this.#wake();
  }

  /** Takes a thread's entries out of the backlog, or out of its first `count`. */
  #forget(place: Place, count = this.#backlog.length): void {
    this.#backlog = this.#backlog.filter((it, index) => it.place !== place || index >= count);
    this.#backlogLength = this.#backlog.reduce((sum, it) => sum + lengthOf(it), 0);
  }
}

/** An event is written once for all its readers. */
const written = new WeakMap<LiveEvent, Written>();

function write(event: LiveEvent, { spell }: FeedSource): Written {
  let entry = written.get(event);
  if (!entry) {
    const json = spell(event);
    if (event.type === 'text_delta') entry = { json };
    else entry = { seq: event.seq, json: json.length > PIECE_BYTES ? null : json };
    written.set(event, entry);
  }
  return entry;
}

function lengthOf({ json }: Written): number {
  return json?.length ?? REFERENCE_LENGTH;
}

function isSent({ seq }: Written, place: Place): boolean {
  return seq !== undefined && seq <= place.lastSeq;
}
