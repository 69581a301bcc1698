/** What a shell reports for a program that Ctrl-C ended. */
export const EXIT_ON_CTRL_C = 130;

/** Under `npm start` one Ctrl-C arrives twice, from the terminal and from npm, this close together. */
const ECHO_MS = 300;

/** Calls `listener` with 1 for the first of these signals, 2 for the next, and so on. */
export function onSignals(signals: NodeJS.Signals[], listener: (count: number) => void): void {
  let count = 0;
  let lastAt = Number.NEGATIVE_INFINITY;
  const receive = () => {
    if (performance.now() - lastAt < ECHO_MS) return;
    lastAt = performance.now();
    listener(++count);
  };
  for (const signal of signals) process.on(signal, receive);
}
