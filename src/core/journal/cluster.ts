// What the core needs of a team, and the same for a gateway on its own. src/team has the rest.
import type { LiveEvent, TextDelta } from '../../protocol/events.ts';
import type { Signal } from './broadcast.ts';
import type { Tables } from './store.ts';

export interface Cluster {
  /** Null for a gateway on its own. */
  nodeId: string | null;
  duties: Duties;
  /** False once the others may have given this node up for dead. */
  isInForce(): boolean;
}

/** Work that one gateway alone may do at a time, such as reading a chat account's messages. */
export interface Duties {
  /**
   * Runs `work` here whenever this gateway has the duty, which it may lose and get again. `work`
   * handles its own failures, and ends when `signal` aborts. The result gives the duty up for good.
   */
  hold(name: string, work: (signal: AbortSignal) => Promise<void>): () => Promise<void>;
}

export type News = LiveEvent | Signal;

/** Carries a journal's news to the other nodes, and theirs to it, in the order of commits. */
export interface Relay {
  /** What the others have committed since the last call. It rejects on a node that is out. */
  receive(tables: Tables): AsyncIterable<News[]>;
  /** Sends news with the transaction of `tables`. */
  send(tables: Tables, news: readonly News[]): Promise<void>;
  /** Sends deltas without storing them. It never rejects. */
  stream(deltas: readonly TextDelta[]): Promise<void>;
}

/** A gateway on its own has every duty. */
const soleDuties: Duties = {
  hold(_name, work) {
    const tenure = new AbortController();
    const working = work(tenure.signal);
    return async () => {
      tenure.abort();
      await working;
    };
  },
};

export const ALONE: Cluster = { nodeId: null, duties: soleDuties, isInForce: () => true };
