// The one writer. Every change goes through here, one at a time and in the order it was asked for.
//
// There are three ways in. `commit` runs work that reads and then writes, in a transaction of its
// own. `commitTogether` lets such work share one with others that are waiting. `append` is for the
// stream of a run's events, which depend on nothing that is stored: those that come within a few
// turns of the event loop share a transaction, and so one sync of the disk.
//
// Each way, an event gets its thread's next `seq` inside the transaction, and is broadcast only
// after the commit. A reader who has heard of an event can therefore find it in the store, and
// one who missed it can catch up by number. What must stand or fall with an event, such as its
// entry in a chat's outbox, is an `onRecord` hook and runs in the same transaction.
//
// In a team, a transaction reads what the other nodes have committed while its work goes on, and
// ends by posting its own news, so that every node broadcasts in the order of commits. Work must
// therefore take its facts from the tables, and not from what has been broadcast so far.

import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import type { Clock } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import { isoTime } from '../../base/text.ts';
import { explain } from '../../protocol/errors.ts';
import type { LiveEvent, TextDelta, ThreadEvent } from '../../protocol/events.ts';
import type { ToolCall } from '../../protocol/tool-calls.ts';
import { Broadcast, type Signal } from './broadcast.ts';
import type { News, Relay } from './cluster.ts';
import { Group } from './group.ts';
import { hidingSecrets } from './hiding.ts';
import type { Store, Tables } from './store.ts';

type Unnumbered<Event> = Event extends unknown ? Omit<Event, 'seq' | 'at'> : never;
export type EventDraft = Unnumbered<ThreadEvent>;

export interface Transaction extends Tables {
  /** When the transaction began, which in a team is before it has the lock. */
  now: string;
  /** The tables and `record` hide secrets themselves. This is for text that is cut or passed on. */
  redactor: Redactor;
  /** Stores an event and gives its `seq`. `at` is for one that is only now found to have happened. */
  record(draft: EventDraft, at?: string): Promise<number>;
  /** Stores many events at the cost of one, without the hooks: nobody is told but their readers. */
  recordQuietly(drafts: readonly EventDraft[]): Promise<void>;
  /** Broadcasts a signal, if and when this commits. */
  signal(name: Signal['name'], subject: string): void;
  /** Runs before any later write begins. */
  afterCommit(callback: () => void): void;
}

/** Work for the transaction that stores `event`. If it rejects, the event is not stored. */
type RecordHook = (tx: Transaction, event: ThreadEvent) => Promise<void>;

interface Entry {
  draft: EventDraft | TextDelta;
  call?: ToolCall;
  at?: string;
}

interface Batch {
  entries: Entry[];
  committed: Promise<void>;
}

type Recorder = (entries: Entry[]) => Promise<LiveEvent[]>;

/** How many appended events are held in memory while the disk is full. */
const MAX_UNSAVED = 10_000;
const MAX_BATCH_TURNS = 8;

interface Dependencies {
  store: Store;
  redactor: Redactor;
  clock: Clock;
  log: Logger;
  relay?: Relay;
  onRecord?: readonly RecordHook[];
}

export class Journal {
  readonly broadcast = new Broadcast();
  #lastWrite: Promise<unknown> = Promise.resolve();
  /** The last write that was asked for, if more of its kind may join it. */
  #open: Batch | Group<Transaction> | undefined;
  /** Appended entries that the disk refused. They go in ahead of the next event. */
  #unsaved: Entry[] = [];

  constructor(private readonly deps: Dependencies) {}

  /** Runs `work` in a transaction of its own, and again if that is cut off before it commits. */
  commit<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    // What is asked for from now on must come after this.
    this.#open = undefined;
    return this.#inTurn(() => this.#transact(work));
  }

  /** For short work that comes in bursts. The next member runs before this one's `afterCommit`. */
  commitTogether<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    if (this.#open instanceof Group && this.#open.hasRoom) return this.#open.add(work);
    const group = new Group<Transaction>();
    this.#open = group;
    void this.#inTurn(() => group.commit((all) => this.#transact(all)));
    return group.add(work);
  }

  /** Commits `slice` again for as long as it says that there is more. Other work goes between. */
  async inSlices(
    slice: (tx: Transaction) => Promise<boolean>,
    signal?: AbortSignal,
  ): Promise<void> {
    do await nextLoopTurn();
    while (!signal?.aborted && (await this.commit(slice)));
  }

  /**
   * Stores an event, and an audit row with it. Deltas pass through unstored, to keep their place.
   * The result may be ignored: what a full disk refuses is kept, and stored once there is room.
   */
  append(draft: Entry['draft'], call?: ToolCall): Promise<void> {
    if (!this.#open || this.#open instanceof Group) this.#open = this.#newBatch();
    this.#open.entries.push({ draft, call });
    return this.#open.committed;
  }

  /** Tells a thread something that is not the agent's word. */
  notice(to: { threadId: string; runId: string | null }, code: string, message: string): void {
    void this.append({ type: 'notice', thread_id: to.threadId, run_id: to.runId, code, message });
  }

  /** Broadcasts what other nodes have done, in its place among this one's writes. */
  hear(pages: AsyncIterable<News[]>): Promise<void> {
    return this.#inTurn(() => this.#passOn(pages));
  }

  /** Resolves once every write asked for so far has been tried. */
  async drain(): Promise<void> {
    await this.#lastWrite;
  }

  async #passOn(pages: AsyncIterable<News[]>): Promise<void> {
    for await (const news of pages) this.broadcast.publishAll(news, 'elsewhere');
  }

  #inTurn<Result>(write: () => Promise<Result>): Promise<Result> {
    const result = this.#lastWrite.then(write);
    this.#lastWrite = result.catch(() => {});
    return result;
  }

  #newBatch(): Batch {
    const batch: Batch = {
      entries: [],
      committed: this.#inTurn(async () => {
        await untilSettled(batch.entries);
        if (this.#open === batch) this.#open = undefined;
        await this.#writeBatch(batch.entries);
      }),
    };
    batch.committed.catch((err) => this.deps.log.error({ err }, 'Events could not be stored'));
    return batch;
  }

  async #writeBatch(entries: Entry[]): Promise<void> {
    const drafts = entries.map((entry) => entry.draft);
    if (drafts.every((draft) => draft.type === 'text_delta')) {
      this.broadcast.publishAll(drafts, 'here');
      return this.deps.relay?.stream(drafts);
    }
    try {
      await this.#transact((_tx, recordAll) => recordAll(entries));
    } catch (error) {
      if (explain(error)?.code === 'storage_failed') {
        const stored = entries.filter(({ draft }) => draft.type !== 'text_delta');
        this.#unsaved = [...this.#unsaved, ...stored].slice(0, MAX_UNSAVED);
      }
      throw error;
    }
  }

  async #transact<Result>(work: (tx: Transaction, recordAll: Recorder) => Promise<Result>) {
    const { store, relay, redactor, clock, log, onRecord = [] } = this.deps;
    const { result, unsaved, effects } = await store.transaction(async (plainTables) => {
      const tables = hidingSecrets(plainTables, redactor);
      // The work does not wait for this, so that both go to the database in one trip.
      const hearing = relay && this.#passOn(relay.receive(tables));
      hearing?.catch(() => {});
      const now = isoTime(clock.now());
      const news: News[] = [];
      const effects: (() => void)[] = [];
      let unsaved = this.#unsaved;

      const afterCommit = (effect: () => void) => void effects.push(effect);
      const announce = (items: News[]) => {
        for (const item of items) news.push(item);
        afterCommit(() => this.broadcast.publishAll(items, 'here'));
      };
      const recordAll: Recorder = async (entries) => {
        const events = await this.#insert(tables, unsaved.concat(entries), now);
        unsaved = [];
        announce(events);
        for (const event of events) {
          if (event.type !== 'text_delta') for (const hook of onRecord) await hook(tx, event);
        }
        return events;
      };
      const record = async (draft: EventDraft, at?: string) => {
        const event = (await recordAll([{ draft, at }])).at(-1);
        if (event?.type !== draft.type) throw new Error(`${draft.thread_id} is gone.`);
        return event.seq;
      };
      const recordQuietly = async (drafts: readonly EventDraft[]) => {
        if (unsaved.length > 0) await recordAll([]);
        announce(
          await this.#insert(
            tables,
            drafts.map((draft) => ({ draft })),
            now,
          ),
        );
      };
      const signal = (name: Signal['name'], subject: string) => announce([{ name, subject }]);

      const tx: Transaction = {
        ...tables,
        now,
        redactor,
        record,
        recordQuietly,
        signal,
        afterCommit,
      };
      const result = await work(tx, recordAll).finally(() => hearing);
      if (relay && news.length > 0) await relay.send(tables, news);
      return { result, unsaved, effects };
    });
    this.#unsaved = unsaved;
    for (const effect of effects) {
      try {
        effect();
      } catch (err) {
        // To reject would say that nothing was stored, and a group would then store it again.
        log.error({ err }, 'What follows a commit failed');
      }
    }
    return result;
  }

  /** Numbers and stores events. Those of a thread that has since been deleted are dropped. */
  async #insert(tables: Tables, entries: Entry[], now: string): Promise<LiveEvent[]> {
    const { redactor } = this.deps;
    const nextSeqs = await reserveSeqs(tables, entries, now);
    const events: LiveEvent[] = [];
    for (const { draft, at = now } of entries) {
      const seq = nextSeqs.get(draft.thread_id);
      if (draft.type === 'text_delta') {
        events.push(draft);
      } else if (seq !== undefined) {
        events.push({ seq, at, ...redactor.record(draft) });
        nextSeqs.set(draft.thread_id, seq + 1);
      }
    }
    await tables.events.insert(events.filter((event) => event.type !== 'text_delta'));
    await tables.toolCalls.insert(entries.flatMap((entry) => entry.call ?? []));
    return events;
  }
}

/** A commit costs as much as many events, so a batch stays open while each turn adds to it. */
async function untilSettled(entries: readonly Entry[]): Promise<void> {
  for (let turn = 0, count = 0; turn < MAX_BATCH_TURNS && entries.length > count; turn++) {
    count = entries.length;
    await nextLoopTurn();
  }
}

/** Takes enough numbers from each thread for its entries, and gives the first of each. */
async function reserveSeqs(tables: Tables, entries: Entry[], at: string) {
  const counts = new Map<string, number>();
  for (const { draft } of entries) {
    if (draft.type === 'text_delta') continue;
    counts.set(draft.thread_id, (counts.get(draft.thread_id) ?? 0) + 1);
  }
  // One statement for all the threads that take as many, since a busy batch has dozens with one.
  const firstSeqs = new Map<string, number>();
  for (const count of new Set(counts.values())) {
    const threadIds = [...counts.keys()].filter((id) => counts.get(id) === count);
    for (const { thread_id, last_seq } of await tables.threads.advanceSeqs(threadIds, count, at)) {
      firstSeqs.set(thread_id, last_seq - count + 1);
    }
  }
  return firstSeqs;
}
