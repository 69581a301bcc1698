import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { KiB, MiB } from '../../base/bytes.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { ThreadEvent } from '../../protocol/events.ts';
import type { Store } from './store.ts';

export const PIECE_BYTES = 64 * KiB;
/** The two that were used last stay whatever their size, or their readers would evict each other. */
const KEPT = { bytes: 16 * MiB, events: 2 };

/**
 * The long events that are being sent. A reader borrows one for just as long as it takes to copy a
 * piece, so one that stalls holds only that piece, and its event is loaded again if it goes on.
 */
export class LongEvents {
  /** The least recently used first. */
  readonly #kept = new Map<string, Buffer<ArrayBuffer>>();
  #lastLoad: Promise<unknown> = Promise.resolve();
  #readers = 0;

  constructor(
    private readonly store: Store,
    private readonly spell: (event: ThreadEvent) => string,
  ) {}

  async *piecesOf(threadId: string, seq: number): AsyncGenerator<Buffer> {
    this.#readers++;
    try {
      for (let start = 0; ; start += PIECE_BYTES) {
        const { piece, isLast } = await this.#pieceAt(threadId, seq, start);
        yield piece;
        if (isLast) return;
      }
    } finally {
      if (--this.#readers === 0) for (const key of this.#kept.keys()) this.#free(key);
    }
  }

  async #pieceAt(threadId: string, seq: number, start: number) {
    const whole = this.#use(keyOf(threadId, seq)) ?? (await this.#loadInTurn(threadId, seq));
    const end = start + PIECE_BYTES;
    return { piece: Buffer.from(whole.subarray(start, end)), isLast: end >= whole.length };
  }

  #use(key: string, event = this.#kept.get(key)): Buffer | undefined {
    this.#kept.delete(key);
    if (event) this.#kept.set(key, event);
    return event;
  }

  #loadInTurn(threadId: string, seq: number): Promise<Buffer> {
    const loading = this.#lastLoad.then(
      () => this.#use(keyOf(threadId, seq)) ?? this.#load(threadId, seq),
    );
    const nothing = () => {};
    this.#lastLoad = loading.then(nothing, nothing);
    return loading;
  }

  async #load(threadId: string, seq: number): Promise<Buffer> {
    await nextLoopTurn();
    const query = { after_seq: seq - 1, limit: 1, order: 'oldest' } as const;
    const [stored] = (await this.store.events.list(threadId, query)).events;
    if (stored?.seq !== seq) throw new GaryxError('not_found', `${threadId} has been deleted.`);
    const event = freeableBytesOf(this.spell(stored));
    this.#use(keyOf(threadId, seq), event);

    let bytes = [...this.#kept.values()].reduce((sum, { length }) => sum + length, 0);
    for (const [key, { length }] of this.#kept) {
      if (bytes <= KEPT.bytes || this.#kept.size <= KEPT.events) break;
      this.#free(key);
      bytes -= length;
    }
    return event;
  }

  /** No reader still has it: a piece is copied in the turn in which its event was found. */
  #free(key: string): void {
    this.#kept.get(key)?.buffer.resize(0);
    this.#kept.delete(key);
  }
}

/** V8 lets some 60 MB of old buffers pile up before it frees them. This kind can be freed at once. */
function freeableBytesOf(text: string): Buffer<ArrayBuffer> {
  const length = Buffer.byteLength(text);
  const bytes = Buffer.from(new ArrayBuffer(length, { maxByteLength: length }));
  bytes.write(text);
  return bytes;
}

function keyOf(threadId: string, seq: number): string {
  return `${threadId} ${seq}`;
}
