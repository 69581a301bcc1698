import type { EventEmitter } from 'node:events';
import type { ServerResponse } from 'node:http';
import { onAbort } from '../base/abort.ts';
import type { Clock } from '../base/clock.ts';
import { stringifyLine } from '../base/raw-json.ts';
import type { LiveConfig } from '../config/live.ts';
import { type FedEvent, Feed, type FeedSource } from '../core/journal/feed.ts';
import type { Journal } from '../core/journal/journal.ts';
import { LongEvents } from '../core/journal/long-events.ts';
import type { Store } from '../core/journal/store.ts';
import { UnfinishedTexts } from '../core/journal/unfinished-texts.ts';
import type { Caller } from '../core/tokens/tokens.ts';
import { GaryxError } from '../protocol/errors.ts';
import type { LiveEvent } from '../protocol/events.ts';

export const EVENT_STREAM = 'text/event-stream';
export const MAX_STREAMS = 1000;
const HEARTBEAT_MS = 15_000;
/** A reader that takes nothing for this long is dropped. It can resume from its last `seq`. */
export const STUCK_READER_MS = 60_000;

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  clock: Clock;
}

/** The connections that are held open: event streams, sockets and waits. */
export class Streams {
  readonly #open = new Map<AbortController, Caller>();
  readonly #source: FeedSource;
  readonly #clock: Clock;

  constructor({ clock, store, journal: { broadcast }, config }: Dependencies) {
    const spell = (event: LiveEvent) => stringifyLine(config.redactor.record(event));
    const longEvents = new LongEvents(store, spell);
    const unfinishedTexts = new UnfinishedTexts(broadcast);
    this.#source = { store, broadcast, spell, longEvents, unfinishedTexts };
    this.#clock = clock;
  }

  /** The events for one connection, until `signal` aborts. */
  feed(signal: AbortSignal): Feed {
    return new Feed(this.#source, signal);
  }

  /** Gives a signal that aborts when `connection` closes, its token is revoked or the gateway stops. */
  hold(connection: EventEmitter & { closed?: boolean }, caller: Caller): AbortSignal {
    // The client may have left while its token was checked, and then no event would free its place.
    if (connection.closed) throw new GaryxError('unavailable', 'The connection has been closed.');
    if (this.#open.size >= MAX_STREAMS) {
      throw new GaryxError(
        'limit_reached',
        `The gateway has reached its limit of ${MAX_STREAMS} open streams. Close some and retry.`,
      );
    }
    const lifetime = new AbortController();
    this.#open.set(lifetime, caller);
    connection.once('close', () => {
      this.#open.delete(lifetime);
      lifetime.abort();
    });
    return lifetime.signal;
  }

  /** Calls `beat` at intervals, so that proxies keep a quiet connection and dead peers show. */
  heartbeat(signal: AbortSignal, beat: () => void): void {
    const next = () => {
      beat();
      cancel = this.#clock.after(HEARTBEAT_MS, next);
    };
    let cancel = this.#clock.after(HEARTBEAT_MS, next);
    onAbort(signal, () => cancel());
  }

  /** Begins an event stream, with a comment as its heartbeat whenever the stream `isAtRest`. */
  openEventStream(response: ServerResponse, signal: AbortSignal, isAtRest = () => true): void {
    response.writeHead(200, {
      'content-type': EVENT_STREAM,
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    response.write(': open\n\n');
    this.heartbeat(signal, () => {
      const canWrite = !response.writableEnded && !response.writableNeedDrain;
      if (canWrite && isAtRest()) response.write(': alive\n\n');
    });
  }

  /** Resolves once `write` has called back, or once it has taken too long and `drop` has run. */
  paced(write: (done: () => void) => void, drop: () => void): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.#clock.after(STUCK_READER_MS, () => {
        drop();
        resolve();
      });
      write(() => {
        cancel();
        resolve();
      });
    });
  }

  endThoseOf(tokenId: string): void {
    for (const [lifetime, caller] of this.#open) if (caller.token_id === tokenId) lifetime.abort();
  }

  endAll(): void {
    for (const lifetime of this.#open.keys()) lifetime.abort();
  }
}

/** The writes that send an event between two texts: one, unless the event is long. */
export async function* enclose(before: string, json: FedEvent['json'], after: string) {
  if (typeof json === 'string') {
    yield { data: before + json + after, isLast: true };
    return;
  }
  yield { data: before, isLast: false };
  for await (const data of json) yield { data, isLast: false };
  yield { data: after, isLast: true };
}
