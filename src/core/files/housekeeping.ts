// Gives disk space back. A round may take minutes, so it goes on beside the scheduler's other work,
// in writes that are each short. It finds what is left to do in the store, so a crash loses nothing.
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import type { Clock } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import type { Journal } from '../journal/journal.ts';
import type { Scheduler } from '../journal/scheduler.ts';
import type { Store } from '../journal/store.ts';

const ROUND_GAP_MS = 15 * 60_000;
const BATCH = 200;

/** It ends early once `signal` aborts. */
export type Chore = (signal: AbortSignal) => Promise<void>;

interface Dependencies {
  store: Store;
  journal: Journal;
  scheduler: Scheduler;
  /** Done first in each round, so that the same round erases what they delete. */
  chores: readonly Chore[];
  clock: Clock;
  log: Logger;
}

export class Housekeeping {
  readonly #stopper = new AbortController();
  #dueAt = 0;
  #round: Promise<void> | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Begins a round if one is due, and says when the next will be. */
  async beginDue(): Promise<number | undefined> {
    const { clock, scheduler } = this.deps;
    if (this.#round) return undefined;
    if (clock.now() < this.#dueAt) return this.#dueAt;
    this.#dueAt = clock.now() + ROUND_GAP_MS;
    this.#round = this.#doRound().finally(() => {
      this.#round = undefined;
      scheduler.expect(this.#dueAt);
    });
    return undefined;
  }

  /** Something has been deleted, which should not wait for the next round. */
  hurry(): void {
    this.#dueAt = 0;
    this.deps.scheduler.expect(this.#dueAt);
  }

  async stop(): Promise<void> {
    this.#stopper.abort();
    await this.#round;
  }

  async #doRound(): Promise<void> {
    const { chores, store, log } = this.deps;
    const { signal } = this.#stopper;
    for (const chore of [...chores, () => this.#deleteOrphans(signal), store.reclaim]) {
      if (signal.aborted) return;
      await chore?.(signal).catch((err) =>
        log.warn({ err }, 'Disk space could not be freed, which will be tried again'),
      );
    }
  }

  async #deleteOrphans(signal: AbortSignal): Promise<void> {
    const { store, journal } = this.deps;
    for (let hasMore = true; hasMore; ) {
      const entries = await journal.commit((tx) => tx.outbox.pruneOrphans(BATCH));
      const fileIds = await store.files.orphans(BATCH);
      for (const fileId of fileIds) {
        await nextLoopTurn();
        if (signal.aborted) return;
        await journal.commit((tx) => tx.files.delete(fileId));
      }
      await nextLoopTurn();
      hasMore = !signal.aborted && Math.max(entries, fileIds.length) === BATCH;
    }
  }
}
