import { deferred } from '../../base/deferred.ts';
import { explain } from '../../protocol/errors.ts';

/** Keeps the team's lock, and the news of one transaction, within bounds. */
const MAX_MEMBERS = 16;

type Transact<Tx> = <Result>(work: (tx: Tx) => Promise<Result>) => Promise<Result>;

interface Member<Tx> {
  /** Gives the function that hands the result over, which must wait for the commit. */
  work(tx: Tx): Promise<() => void>;
  reject(error: unknown): void;
}

/** Pieces of work that share a transaction, and still succeed or fail each on its own. */
export class Group<Tx> {
  readonly #members: Member<Tx>[] = [];
  #isClosed = false;

  /** Work can join until the last member's is done. */
  get hasRoom(): boolean {
    return !this.#isClosed && this.#members.length < MAX_MEMBERS;
  }

  add<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    const { promise, resolve, reject } = deferred<Result>();
    this.#members.push({ work: (tx) => work(tx).then((result) => () => resolve(result)), reject });
    return promise;
  }

  async commit(transact: Transact<Tx>, members = this.#members): Promise<void> {
    try {
      const handOvers = await transact(async (tx) => {
        const handOvers = [];
        for (const member of members) handOvers.push(await member.work(tx));
        this.#isClosed = true;
        return handOvers;
      });
      for (const handOver of handOvers) handOver();
    } catch (error) {
      this.#isClosed = true;
      if (members.length === 1 || isStoreFault(error)) {
        for (const member of members) member.reject(error);
      } else {
        // Nothing was stored, and only a try of its own can tell whose failure it was.
        for (const member of members) await this.commit(transact, [member]);
      }
    }
  }
}

/** It is no member's own, and may have struck after a commit whose answer was lost. */
function isStoreFault(error: unknown): boolean {
  const code = explain(error)?.code;
  return code === 'storage_failed' || code === 'unavailable';
}
