import type { Clock } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';

const RETRY_MS = 1000;

interface Dependencies {
  /** Runs the thread's oldest queued run to its end. False if there was none. */
  runNext(threadId: string): Promise<boolean>;
  limit(): number;
  clock: Clock;
  log: Logger;
}

/** Gives threads with queued runs their turns, one run each in rotation, under a global limit. */
export class Dispatcher {
  readonly #waiting = new Set<string>();
  readonly #working = new Map<string, Promise<void>>();
  #open = false;

  constructor(private readonly deps: Dependencies) {}

  start(waitingThreads: readonly string[]): void {
    for (const threadId of waitingThreads) this.#waiting.add(threadId);
    this.#open = true;
    this.fill();
  }

  wake(threadId: string): void {
    this.#waiting.add(threadId);
    this.fill();
  }

  /** Starts as many runs as the limit has room for. */
  fill(): void {
    for (const threadId of this.#waiting) {
      if (!this.#open || this.#working.size >= this.deps.limit()) return;
      if (this.#working.has(threadId)) continue;
      this.#waiting.delete(threadId);
      this.#working.set(threadId, this.#work(threadId));
    }
  }

  /** Starts no more runs, and resolves when those under way have ended. */
  async stop(): Promise<void> {
    this.#open = false;
    await Promise.all(this.#working.values());
  }

  async #work(threadId: string): Promise<void> {
    try {
      if (await this.deps.runNext(threadId)) {
        // To the back of the line, even if a message has already put it there.
        this.#waiting.delete(threadId);
        this.#waiting.add(threadId);
      }
    } catch (err) {
      this.deps.log.error({ err, thread_id: threadId }, 'A run could not be started');
      if (this.#open) this.deps.clock.after(RETRY_MS, () => this.wake(threadId));
    }
    this.#working.delete(threadId);
    this.fill();
  }
}
