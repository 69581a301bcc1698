/**
 * Rejects as soon as a signal aborts, whether or not `work` heeds its own. `AbortSignal.any` would
 * leave a trace of each call on the run's signal.
 */
export async function untilAborted<Result>(
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  for (const signal of signals) signal?.throwIfAborted();
  const controller = new AbortController();
  let onAbort = () => {};
  try {
    return await new Promise((resolve, reject) => {
      onAbort = () => {
        controller.abort(signals.find((signal) => signal?.aborted)?.reason);
        reject(controller.signal.reason);
      };
      for (const signal of signals) signal?.addEventListener('abort', onAbort);
      work(controller.signal).then(resolve, reject);
    });
  } finally {
    for (const signal of signals) signal?.removeEventListener('abort', onAbort);
  }
}
