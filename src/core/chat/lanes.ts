import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { backoffMs } from '../../base/backoff.ts';
import { type Clock, pause } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';

/** Does one piece of a lane's work. False if there was none. What it throws is tried again. */
type Step = (lane: string, earlierFailures: number) => Promise<boolean>;

/** Work in order within a lane and side by side between lanes, so that no chat holds up another. */
export class Lanes {
  readonly #working = new Map<string, Promise<void>>();
  readonly #woken = new Set<string>();

  constructor(
    private readonly step: Step,
    private readonly deps: { clock: Clock; log: Logger; signal: AbortSignal },
  ) {}

  wake(lane: string): void {
    this.#woken.add(lane);
    if (!this.#working.has(lane)) this.#working.set(lane, this.#work(lane));
  }

  /** After the signal has aborted, resolves when the steps in progress have ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#working.values());
  }

  async #work(lane: string): Promise<void> {
    const { clock, log, signal } = this.deps;
    let failures = 0;
    await nextLoopTurn();
    while (!signal.aborted && this.#woken.delete(lane)) {
      try {
        if (await this.step(lane, failures)) this.#woken.add(lane);
        failures = 0;
      } catch (err) {
        if (failures === 0 && !signal.aborted) log.warn({ err, chat: lane }, 'A chat has to wait');
        this.#woken.add(lane);
        await pause(clock, backoffMs(++failures), signal);
      }
      await nextLoopTurn();
    }
    this.#working.delete(lane);
  }
}
