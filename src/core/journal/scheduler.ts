import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import type { Clock } from '../../base/clock.ts';
import { HOUR_MS } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';

/** Timers stand still while a machine sleeps, so the wall clock is read at least this often. */
const LONGEST_NAP_MS = 5000;
const RETRY_MS = 1000;

/** Does what is due, and says when the next thing will be, in epoch milliseconds. */
export type DueWork = () => Promise<number | undefined>;

/** One timer for all scheduled work, however much the store holds. It is off when there is none. */
export class Scheduler {
  #work: readonly DueWork[] = [];
  #nextDue = Number.POSITIVE_INFINITY;
  #cancelNap = () => {};
  #firing: Promise<void> | undefined;

  constructor(private readonly deps: { clock: Clock; log: Logger }) {}

  start(work: readonly DueWork[]): void {
    this.#work = work;
    this.expect(this.deps.clock.now());
  }

  /** Makes sure that the work is looked at no later than `time`. */
  expect(time: number): void {
    this.#nextDue = Math.min(this.#nextDue, time);
    this.#nap();
  }

  async stop(): Promise<void> {
    this.#work = [];
    this.#cancelNap();
    await this.#firing;
  }

  #nap(): void {
    this.#cancelNap();
    if (this.#firing || this.#work.length === 0 || !Number.isFinite(this.#nextDue)) return;

    const { clock } = this.deps;
    const wait = this.#nextDue - clock.now();
    if (wait > 0) {
      this.#cancelNap = clock.after(Math.min(wait, LONGEST_NAP_MS), () => this.#nap());
      return;
    }
    this.#nextDue = Number.POSITIVE_INFINITY;
    this.#firing = this.#fire().then((next) => {
      this.#firing = undefined;
      this.expect(next);
    });
  }

  async #fire(): Promise<number> {
    let next = Number.POSITIVE_INFINITY;
    for (const work of this.#work) {
      try {
        next = Math.min(next, (await work()) ?? next);
      } catch (err) {
        this.deps.log.error({ err }, 'Scheduled work failed, and will be tried again');
        next = Math.min(next, this.deps.clock.now() + RETRY_MS);
      }
    }
    // A long backlog is worked off in batches; requests get their turn between those.
    await nextLoopTurn();
    return next;
  }
}

/** Housekeeping, done every hour and again at once for as long as it says that there is more. */
export function hourly(
  clock: Clock,
  work: (now: number) => Promise<{ hasMore: boolean }>,
): DueWork {
  let dueAt = 0;
  return async () => {
    const now = clock.now();
    if (now >= dueAt) dueAt = (await work(now)).hasMore ? now : now + HOUR_MS;
    return dueAt;
  };
}
