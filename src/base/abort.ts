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

/** Calls `listener` when `signal` aborts, or at once if it has. The result stops listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
  return () => signal.removeEventListener('abort', listener);
}
