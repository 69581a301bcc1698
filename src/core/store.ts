import type { PageQuery } from '../protocol/common.ts';
import type { EventList, EventQuery, ThreadEvent } from '../protocol/events.ts';
import type { Followup, FollowupList, FollowupQuery } from '../protocol/followups.ts';
import type { Run, RunList, RunOutcome } from '../protocol/runs.ts';
import type { Thread, ThreadList } from '../protocol/threads.ts';
import type { ToolCall, ToolCallList, ToolCallQuery } from '../protocol/tool-calls.ts';

/** A write that the disk refuses rejects with a `storage_failed` error. */
export interface Store extends Tables {
  /** All or nothing, and safe from power loss once it resolves. `work` must use `tables` alone. */
  transaction<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export interface Tables {
  threads: ThreadTable;
  runs: RunTable;
  events: EventTable;
  followups: FollowupTable;
  toolCalls: ToolCallTable;
}

/** A provider's resume token, which only the agent that made it can use. */
export interface SavedSession {
  agent_id: string;
  provider_type: string;
  token: string;
}

export interface StoredThread extends Thread {
  session: SavedSession | null;
  /** How many follow-ups have fired since anything else started a run. */
  followup_chain: number;
}

export type NewThread = Omit<Thread, 'status' | 'last_seq' | 'updated_at'>;
export type ThreadChanges = Partial<
  Pick<StoredThread, 'title' | 'agent_id' | 'session' | 'followup_chain'>
>;

export interface ThreadTable {
  insert(thread: NewThread): Promise<void>;
  get(threadId: string): Promise<StoredThread | undefined>;
  /** Newest first. */
  list(query: PageQuery): Promise<ThreadList>;
  count(): Promise<{ active: number; total: number }>;
  update(threadId: string, changes: ThreadChanges): Promise<void>;
  /** Takes `count` event numbers and gives the last, or nothing if the thread is gone. */
  advanceSeq(threadId: string, count: number, at: string): Promise<number | undefined>;
  /** Its runs, events and follow-ups go too. Its audit rows stay. */
  delete(threadId: string): Promise<void>;
}

export interface RunTable {
  insert(run: Run, idempotencyKey: string | null): Promise<void>;
  get(runId: string): Promise<Run | undefined>;
  findByKey(threadId: string, idempotencyKey: string): Promise<Run | undefined>;
  /** Oldest first. */
  list(threadId: string, query: PageQuery): Promise<RunList>;
  /** The earlier runs of the same thread, newest first. */
  before(run: Run, limit: number): Promise<Run[]>;
  /** Oldest first. */
  queued(threadId: string, limit?: number): Promise<Run[]>;
  countQueued(threadId: string): Promise<number>;
  /** The threads that have queued runs, longest waiting first. */
  waitingThreads(): Promise<string[]>;
  running(): Promise<Run[]>;
  /** Rejects if the thread already has a running run. */
  start(runId: string, agentId: string, at: string): Promise<void>;
  /** False if the run had already ended. */
  end(runId: string, outcome: RunOutcome, text: string, at: string): Promise<boolean>;
}

export interface EventTable {
  insert(events: readonly ThreadEvent[]): Promise<void>;
  list(threadId: string, query: EventQuery): Promise<EventList>;
}

export interface StoredFollowup extends Followup {
  /** The run that it queued. Null while it is pending. */
  woken_run_id: string | null;
}

export interface FollowupTable {
  insert(followup: Followup): Promise<void>;
  get(scheduleId: string): Promise<StoredFollowup | undefined>;
  scheduledBy(runId: string): Promise<StoredFollowup | undefined>;
  thatWoke(run: Run): Promise<StoredFollowup | undefined>;
  listPending(query: FollowupQuery): Promise<FollowupList>;
  countPending(threadId: string): Promise<number>;
  /** The pending ones that are due first. */
  soonest(limit: number): Promise<Followup[]>;
  markFired(scheduleId: string, wokenRunId: string): Promise<void>;
  delete(scheduleId: string): Promise<void>;
}

export interface ToolCallTable {
  insert(calls: readonly ToolCall[]): Promise<void>;
  list(query: ToolCallQuery): Promise<ToolCallList>;
  /** Deletes those of the `limit` oldest rows that started before `time`, and counts them. */
  prune(time: string, limit: number): Promise<number>;
}
