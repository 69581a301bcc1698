// The one writer. Every change goes through here in the order it was asked for, and its events
// are broadcast only after they are committed.
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import type { Redactor } from '../config/redactor.ts';
import type { LiveEvent, TextDelta, ThreadEvent } from '../protocol/events.ts';
import { isoTime } from '../protocol/text.ts';
import type { ToolCall } from '../protocol/tool-calls.ts';
import { Broadcast } from './broadcast.ts';
import type { Clock } from './clock.ts';
import type { Logger } from './logger.ts';
import type { Store, Tables } from './store.ts';

type Unnumbered<Event> = Event extends unknown ? Omit<Event, 'seq' | 'at'> : never;
export type EventDraft = Unnumbered<ThreadEvent>;

export interface Transaction extends Tables {
  /** The time of the whole transaction. */
  now: string;
  /** Stores an event and gives its `seq`. */
  record(draft: EventDraft): Promise<number>;
  /** Runs before any later write begins. */
  afterCommit(callback: () => void): void;
}

interface Batch {
  drafts: (EventDraft | TextDelta)[];
  calls: ToolCall[];
  committed: Promise<void>;
}

interface Dependencies {
  store: Store;
  redactor: Redactor;
  clock: Clock;
  log: Logger;
}

export class Journal {
  readonly broadcast = new Broadcast();
  #lastWrite: Promise<unknown> = Promise.resolve();
  #openBatch: Batch | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Runs `work` in a transaction of its own. */
  commit<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    // What is appended from now on must come after this.
    this.#openBatch = undefined;
    return this.#inTurn(async () => {
      const callbacks: (() => void)[] = [];
      const result = await this.deps.store.transaction((tables) =>
        work(this.#transactionOn(tables, callbacks)),
      );
      for (const callback of callbacks) callback();
      return result;
    });
  }

  /**
   * Stores an event, and an audit row with it. Those of one turn of the event loop share a commit,
   * and so one sync of the disk. Deltas pass through unstored, to keep their place among the rest.
   */
  append(draft: EventDraft | TextDelta, call?: ToolCall): Promise<void> {
    this.#openBatch ??= this.#newBatch();
    this.#openBatch.drafts.push(draft);
    if (call) this.#openBatch.calls.push(call);
    return this.#openBatch.committed;
  }

  /** Tells a thread something that is not the agent's word. */
  notice(to: { threadId: string; runId: string | null }, code: string, message: string): void {
    void this.append({ type: 'notice', thread_id: to.threadId, run_id: to.runId, code, message });
  }

  /** Resolves once every write asked for so far has been tried. */
  async drain(): Promise<void> {
    await this.#lastWrite;
  }

  #inTurn<Result>(write: () => Promise<Result>): Promise<Result> {
    const result = this.#lastWrite.then(write);
    this.#lastWrite = result.catch(() => {});
    return result;
  }

  #transactionOn(tables: Tables, callbacks: (() => void)[]): Transaction {
    const now = isoTime(this.deps.clock.now());
    return {
      ...tables,
      now,
      afterCommit: (callback) => callbacks.push(callback),
      record: async (draft) => {
        const [event] = await this.#insert(tables, [draft], now);
        if (!event || event.type === 'text_delta') throw new Error(`${draft.thread_id} is gone.`);
        callbacks.push(() => this.broadcast.publish(event));
        return event.seq;
      },
    };
  }

  #newBatch(): Batch {
    const batch: Batch = {
      drafts: [],
      calls: [],
      committed: this.#inTurn(async () => {
        await nextLoopTurn();
        if (this.#openBatch === batch) this.#openBatch = undefined;
        for (const event of await this.#write(batch)) this.broadcast.publish(event);
      }),
    };
    batch.committed.catch((err) => this.deps.log.error({ err }, 'Events could not be stored'));
    return batch;
  }

  async #write({ drafts, calls }: Batch): Promise<LiveEvent[]> {
    if (drafts.every((draft) => draft.type === 'text_delta')) return drafts;
    const { store, redactor, clock } = this.deps;
    return store.transaction(async (tables) => {
      await tables.toolCalls.insert(redactor.json(calls));
      return this.#insert(tables, drafts, isoTime(clock.now()));
    });
  }

  /** Numbers and stores events. Those of a thread that has since been deleted are dropped. */
  async #insert(tables: Tables, drafts: Batch['drafts'], at: string): Promise<LiveEvent[]> {
    const counts = new Map<string, number>();
    for (const { type, thread_id } of drafts) {
      if (type !== 'text_delta') counts.set(thread_id, (counts.get(thread_id) ?? 0) + 1);
    }
    const nextSeqs = new Map<string, number>();
    for (const [threadId, count] of counts) {
      const last = await tables.threads.advanceSeq(threadId, count, at);
      if (last !== undefined) nextSeqs.set(threadId, last - count + 1);
    }

    const events: LiveEvent[] = [];
    for (const draft of drafts) {
      const seq = nextSeqs.get(draft.thread_id);
      if (draft.type === 'text_delta') {
        events.push(draft);
      } else if (seq !== undefined) {
        events.push({ seq, at, ...this.deps.redactor.json(draft) });
        nextSeqs.set(draft.thread_id, seq + 1);
      }
    }
    await tables.events.insert(events.filter((event) => event.type !== 'text_delta'));
    return events;
  }
}
