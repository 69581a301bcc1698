import { createParser } from 'eventsource-parser';
import { pause, systemClock } from '../base/clock.ts';
import type { LiveEvent } from '../protocol/events.ts';
import { type GaryxClientError, isTransient } from './error.ts';
import type { Transport } from './transport.ts';

export interface FollowOptions {
  /** Start after this event. By default, from the thread's first. */
  after_seq?: number;
  /** After each connection, a message that is being written comes anew, from offset 0. */
  text_so_far?: boolean;
  /** Ends the iteration, without an error. */
  signal?: AbortSignal;
  /** How long to keep trying while the gateway is away. 60 by default. */
  patienceSeconds?: number;
  /** The stream is open, for the first time or again. */
  onConnect?(): void;
  /** The stream is lost, or could not be opened. Called once for each outage. */
  onDisconnect?(error: GaryxClientError): void;
}

export type StreamOptions = Pick<FollowOptions, 'signal' | 'onConnect'>;

/** The gateway sends a heartbeat every 15 s, so a stream that is quiet for this long is dead. */
const MAX_SILENCE_MS = 45_000;
const FIRST_RETRY_MS = 100;
const SLOWEST_RETRY_MS = 2000;

/** Every stored event once and in order, over as many connections as that takes. */
export async function* follow(
  transport: Transport,
  path: string,
  options: FollowOptions,
): AsyncGenerator<LiveEvent, void> {
  const { signal, text_so_far, patienceSeconds = 60 } = options;
  let lastSeq = options.after_seq ?? 0;
  let outage: { waitedMs: number } | undefined;
  const onConnect = () => {
    outage = undefined;
    options.onConnect?.();
  };

  while (!signal?.aborted) {
    try {
      const query = { after_seq: lastSeq, text_so_far };
      const events = readStream<LiveEvent>(transport, path, { query, onConnect, signal });
      for await (const event of events) {
        if (signal?.aborted) return;
        if (event.type !== 'text_delta') lastSeq = event.seq;
        yield event;
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (!isTransient(error)) throw error;
      if (!outage) options.onDisconnect?.(error);
      // Pauses are added up rather than read off a clock, so a laptop's sleep uses no patience.
      outage ??= { waitedMs: 0 };
      if (outage.waitedMs >= patienceSeconds * 1000) throw error;
      const delay = Math.min(FIRST_RETRY_MS + outage.waitedMs, SLOWEST_RETRY_MS);
      outage.waitedMs += delay;
      await pause(systemClock, delay, signal);
    }
  }
}

/** One connection's events. The stream has no proper end, so this always ends by throwing. */
export async function* readStream<Item>(
  transport: Transport,
  path: string,
  { query, onConnect, signal }: StreamOptions & { query?: object },
): AsyncGenerator<Item, never> {
  signal?.throwIfAborted();
  const connection = new AbortController();
  const close = () => connection.abort();
  const unlessSilent = <Result>(step: Promise<Result>) => {
    const giveUp = () => connection.abort(transport.unreachable('it stopped answering'));
    const timer = setTimeout(giveUp, MAX_SILENCE_MS);
    return step.finally(() => clearTimeout(timer));
  };

  signal?.addEventListener('abort', close);
  try {
    const headers = { accept: 'text/event-stream' };
    const response = await unlessSilent(
      transport.open('GET', path, { query, headers, signal: connection.signal }),
    );
    if (!response.body || !response.headers.get('content-type')?.startsWith(headers.accept)) {
      throw transport.unexpected(response);
    }
    onConnect?.();

    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const parsed: Item[] = [];
    const parser = createParser({ onEvent: ({ data }) => parsed.push(transport.parse(data)) });
    for (;;) {
      const chunk = await unlessSilent(reader.read()).catch((error: unknown) => {
        throw isTransient(error) ? error : transport.unreachable(error);
      });
      if (chunk.done) throw transport.unreachable('it closed the stream');
      parser.feed(chunk.value);
      yield* parsed.splice(0);
    }
  } finally {
    signal?.removeEventListener('abort', close);
    close();
  }
}
