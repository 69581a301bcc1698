const INTERVAL_MS = 100;
const UNWATCHED_MS = 15 * 60_000;

/** Samples how late a timer fires, but only while someone looks, so that an idle gateway sleeps. */
export class LoopDelay {
  #until = 0;
  #isSampling = false;

  constructor(private readonly onSample: (seconds: number) => void) {}

  keepSampling(): void {
    this.#until = performance.now() + UNWATCHED_MS;
    if (!this.#isSampling) this.#sample();
  }

  #sample(): void {
    const dueAt = performance.now() + INTERVAL_MS;
    this.#isSampling = dueAt < this.#until;
    if (!this.#isSampling) return;
    setTimeout(() => {
      this.onSample(Math.max(0, performance.now() - dueAt) / 1000);
      this.#sample();
    }, INTERVAL_MS).unref();
  }
}
