import { type Deferred, deferred } from '../base/deferred.ts';

/** Requests to a CLI that await their answers. */
export class PendingRequests {
  readonly #waiting = new Map<string, Deferred<unknown>>();
  #lastId = 0;

  send(write: (id: string) => void): Promise<unknown> {
    const id = String(++this.#lastId);
    const answer = deferred<unknown>();
    // Some requests are sent with nobody to await them.
    answer.promise.catch(() => {});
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
