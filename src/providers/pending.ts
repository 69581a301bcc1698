export interface Deferred<T> {
  promise: Promise<T>;
  resolve(value: T): void;
  reject(reason: unknown): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. It may be rejected before anyone awaits it. */
export function deferred<T = void>(): Deferred<T> {
  let resolve: Deferred<T>['resolve'] = () => {};
  let reject: Deferred<T>['reject'] = () => {};
  const promise = new Promise<T>((onValue, onError) => {
    resolve = onValue;
    reject = onError;
  });
  promise.catch(() => {});
  return { promise, resolve, reject };
}

/** Requests to a CLI that await their answers. */
export class PendingRequests {
  readonly #waiting = new Map<string, Deferred<unknown>>();
  #lastId = 0;

  send(write: (id: string) => void): Promise<unknown> {
    const id = String(++this.#lastId);
    const answer = deferred<unknown>();
    this.#waiting.set(id, answer);
    write(id);
    return answer.promise;
  }

  settle(id: string, result: unknown, refusal: string | undefined): void {
    const answer = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (refusal === undefined) answer?.resolve(result);
    else answer?.reject(new Error(refusal));
  }
}
