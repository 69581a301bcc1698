/** Work with the same key is done one piece at a time, in the order in which it was asked for. */
export class Turns {
  readonly #lastByKey = new Map<string, Promise<unknown>>();

  take<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#lastByKey.get(key) ?? Promise.resolve()).then(work);
    const turn: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.#lastByKey.get(key) === turn && this.#lastByKey.delete(key));
    this.#lastByKey.set(key, turn);
    return result;
  }
}
