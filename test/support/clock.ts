import { systemClock } from '../../src/base/clock.ts';

/** A clock that runs in real time, and that a test can also push forward. */
export class TestClock {
  #offset;
  #timers = new Set();

  constructor(startAt?: string) {
    this.#offset = startAt ? Date.parse(startAt) - Date.now() : 0;
  }

  now() {
    return Date.now() + this.#offset;
  }

  after(milliseconds, callback) {
    const timer = { callback, cancel: () => {}, dueAt: 0 };
    this.#arm(timer, milliseconds);
    return () => this.#disarm(timer);
  }

  /** Time passes with the machine awake: every timer on the way fires, in order. */
  advance(milliseconds) {
    let left = milliseconds;
    for (;;) {
      const [next] = [...this.#timers].sort((a, b) => a.dueAt - b.dueAt);
      const wait = next ? Math.max(0, next.dueAt - performance.now()) : Number.POSITIVE_INFINITY;
      this.#pass(Math.min(wait, left));
      if (wait > left) return;
      left -= wait;
      this.#fire(next);
    }
  }

  /** The machine sleeps, or its clock is set: wall time jumps, and timers stand still. */
  jump(milliseconds) {
    this.#offset += milliseconds;
  }

  #pass(milliseconds) {
    this.#offset += Math.ceil(milliseconds);
    for (const timer of [...this.#timers]) {
      this.#arm(timer, timer.dueAt - performance.now() - milliseconds);
    }
  }

  #arm(timer, milliseconds) {
    timer.cancel();
    timer.dueAt = performance.now() + milliseconds;
    timer.cancel = systemClock.after(Math.max(0, milliseconds), () => this.#fire(timer));
    this.#timers.add(timer);
  }

  #disarm(timer) {
    timer.cancel();
    this.#timers.delete(timer);
  }

  #fire(timer) {
    this.#disarm(timer);
    timer.callback();
  }
}
