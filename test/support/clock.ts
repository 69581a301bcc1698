const TICK_MS = 50;

/** A time zone where it is just past noon, so a test on the real clock meets no midnight or morning. */
export function middayZone() {
  const hoursBehind = new Date().getUTCHours() - 12;
  return `Etc/GMT${hoursBehind < 0 ? '' : '+'}${hoursBehind}`;
}

/**
 * A clock that stands still until the test moves it, so a slow machine cannot expire anything.
 * Only a timer that is due at once fires unasked.
 */
export class TestClock {
  #wallTime;
  /** What timers count. It leaves out `jump`. */
  #runningTime = 0;
  #timers = new Set();

  constructor(startAt?: string) {
    this.#wallTime = startAt ? Date.parse(startAt) : Date.now();
  }

  now() {
    return this.#wallTime;
  }

  after(milliseconds, callback) {
    const timer = { callback, dueAt: this.#runningTime + Math.max(0, milliseconds) };
    this.#timers.add(timer);
    if (milliseconds <= 0) setImmediate(() => this.advance(0));
    return () => void this.#timers.delete(timer);
  }

  /** Time passes with the machine awake: every timer on the way fires, in order. */
  advance(milliseconds) {
    const end = this.#runningTime + milliseconds;
    for (;;) {
      const [next] = [...this.#timers].sort((a, b) => a.dueAt - b.dueAt);
      if (!next || next.dueAt > end) break;
      this.#runUntil(next.dueAt);
      this.#timers.delete(next);
      next.callback();
    }
    this.#runUntil(end);
  }

  /** Time passes until `work` settles. This is for a wait whose start the test cannot see. */
  runDuring(work) {
    const ticker = setInterval(() => this.advance(TICK_MS), TICK_MS);
    return work.finally(() => clearInterval(ticker));
  }

  /** The machine sleeps, or its clock is set: wall time jumps, and timers stand still. */
  jump(milliseconds) {
    this.#wallTime += milliseconds;
  }

  #runUntil(runningTime) {
    this.#wallTime += runningTime - this.#runningTime;
    this.#runningTime = runningTime;
  }
}
