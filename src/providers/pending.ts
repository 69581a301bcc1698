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

/** The requests of a CLI that wait for a person, so that it can take one back. */
export class OpenRequests {
  readonly #withdrawals = new Map<string | number, AbortController>();

  /** Calls `send` with what `answer` gives, unless the request was withdrawn meanwhile. */
  async serve<Answer>(
    id: string | number,
    answer: (withdrawn: AbortSignal) => Answer | Promise<Answer>,
    send: (answer: Answer) => void,
  ): Promise<void> {
    const withdrawal = new AbortController();
    this.#withdrawals.set(id, withdrawal);
    const result = await answer(withdrawal.signal);
    this.#withdrawals.delete(id);
    if (!withdrawal.signal.aborted) send(result);
  }

  withdraw(id: string | number): void {
    this.#withdrawals.get(id)?.abort();
  }
}
