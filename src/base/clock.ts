/** Time, as an interface so that tests can move it. */
export interface Clock {
  /** Wall time in epoch milliseconds. It jumps when the machine wakes or its clock is set. */
  now(): number;
  /** Calls back after that much running time, which leaves out sleep. Returns a canceller. */
  after(milliseconds: number, callback: () => void): () => void;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(milliseconds, callback) {
    const timer = setTimeout(callback, Math.min(milliseconds, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};
