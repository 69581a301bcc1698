import { randomUUID } from 'node:crypto';
import { GaryxError } from '../protocol/errors.ts';

const CHECK_MS = 500;

/**
 * A node's place in the team, for one term. The others wait longer than `timeoutMs` before they
 * evict a silent node, so one that gives up by then has stopped acting before they take over.
 */
export class Lease {
  readonly term = randomUUID();
  readonly #loss = new AbortController();
  readonly lost = this.#loss.signal;
  #confirmedAt = now();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly nodeId: string,
    readonly timeoutMs: number,
  ) {}

  watch(): void {
    this.#confirmedAt = now();
    this.#timer = setInterval(() => this.isInForce(), CHECK_MS);
  }

  isInForce(): boolean {
    const { wall, running } = now();
    const silence = Math.max(wall - this.#confirmedAt.wall, running - this.#confirmedAt.running);
    if (silence > this.timeoutMs)
      this.#lose(`it was out of touch with Postgres for over ${this.timeoutMs / 1000} s`);
    return !this.lost.aborted;
  }

  /** Runs a read that gives the node's term as the database has it, and rejects if it is over. */
  async confirmWith<Row extends { term: string | null }>(read: () => Promise<Row | undefined>) {
    const askedAt = now();
    const row = await read();
    if (row?.term !== this.term) this.#lose('the other nodes gave it up for dead');
    if (!row || this.lost.aborted) throw this.lost.reason;
    // A read that has waited for the lock was asked before others that have been answered since.
    if (askedAt.running > this.#confirmedAt.running) this.#confirmedAt = askedAt;
    return row;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #lose(cause: string): void {
    this.stop();
    this.#loss.abort(
      new GaryxError('unavailable', `This node lost its place in the team: ${cause}.`),
    );
  }
}

/** Wall time counts a machine's sleep, and running time cannot be set back. */
function now() {
  return { wall: Date.now(), running: performance.now() };
}
