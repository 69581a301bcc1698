/** Rejects as soon as the signal aborts, whether or not `work` heeds it. */
export function untilAborted<Result>(
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const onAbort = () => reject(signal.reason);
    signal.addEventListener('abort', onAbort);
    void work()
      .then(resolve, reject)
      .then(() => signal.removeEventListener('abort', onAbort));
  });
}
