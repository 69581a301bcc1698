/** Work that one gateway alone may do at a time, such as reading a chat account's messages. */
export interface Duties {
  /**
   * Runs `work` here whenever this gateway has the duty, which it may lose and get again. `work`
   * handles its own failures, and ends when `signal` aborts. The result gives the duty up for good.
   */
  hold(name: string, work: (signal: AbortSignal) => Promise<void>): () => Promise<void>;
}

/** A gateway on its own has every duty. */
export const soleDuties: Duties = {
  hold(_name, work) {
    const tenure = new AbortController();
    const working = work(tenure.signal);
    return async () => {
      tenure.abort();
      await working;
    };
  },
};
