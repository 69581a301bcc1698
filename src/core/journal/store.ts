import type {
  Approval,
  ApprovalList,
  ApprovalQuery,
  ApprovalStatus,
} from '../../protocol/approvals.ts';
import type { Activity, ActivityList, Automation } from '../../protocol/automations.ts';
import type { IdQuery, PageQuery } from '../../protocol/common.ts';
import type { EventList, EventQuery, ThreadEvent } from '../../protocol/events.ts';
import type { Followup, FollowupList, FollowupQuery } from '../../protocol/followups.ts';
import type { TeamNode } from '../../protocol/nodes.ts';
import type {
  ChangeSummary,
  Run,
  RunList,
  RunListQuery,
  RunOutcome,
  RunOverview,
  RunOverviewQuery,
} from '../../protocol/runs.ts';
import type { SearchQuery, SearchResults } from '../../protocol/search.ts';
import type { Thread, ThreadList, ThreadQuery, Worktree } from '../../protocol/threads.ts';
import type { Token, TokenList } from '../../protocol/tokens.ts';
import type { ToolCall, ToolCallList, ToolCallQuery } from '../../protocol/tool-calls.ts';
import type { UsageQuery, UsageRow, UsageTotals } from '../../protocol/usage.ts';
import type { RepeatTable } from './alert-store.ts';
import type { ChatTables } from './chat-store.ts';
import type { ConnectionTable } from './connection-store.ts';
import type { PinTable } from './pin-store.ts';

/** A write that the disk refuses rejects with a `storage_failed` error. */
export interface Store extends Tables {
  /** All or nothing, and safe from power loss once it resolves. `work` must use `tables` alone. */
  transaction<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result>;
  /** Rids the database's files of what was deleted, a little at a time. Postgres does its own. */
  reclaim?(signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** A query that takes a `nodeId` covers that node's threads alone, or with null, all of them. */
export interface Tables extends ChatTables {
  threads: ThreadTable;
  runs: RunTable;
  events: EventTable;
  files: FileTable;
  snapshots: SnapshotTable;
  followups: FollowupTable;
  toolCalls: ToolCallTable;
  openCalls: OpenCallTable;
  approvals: ApprovalTable;
  usage: UsageTable;
  repeats: RepeatTable;
  pins: PinTable;
  connections: ConnectionTable;
  automations: AutomationTable;
  tokens: TokenTable;
  nodes: NodeTable;
  receipts: ReceiptTable;
  /** Plain SQL in the engine's own dialect, for an adapter that keeps tables of its own. */
  execute<Row>(statement: string, parameters?: readonly unknown[]): Promise<Row[]>;
}

/** A provider's resume token, which only the agent that made it can use. */
export interface SavedSession {
  agent_id: string;
  provider_type: string;
  token: string;
}

export interface StoredWorktree extends Worktree {
  /** It is removed after any run that leaves it unchanged. */
  is_disposable: boolean;
  /** Of a private clone: where the gateway last put the branch in the user's repository. */
  delivered: string;
  /** Of a private clone: the last commit that reached the repository, on the branch or beside it. */
  received: string;
}

export interface StoredThread extends Thread {
  worktree: StoredWorktree | null;
  /** A run has started in its worktree, and what follows a run there has not been done yet. */
  worktree_due: boolean;
  session: SavedSession | null;
  /** How many follow-ups have fired since anything else started a run. */
  followup_chain: number;
  /** The runs queued up to here have been told that they wait for the thread's node. */
  told_to_wait_seq: number;
  /** The runs queued up to here have been stopped. Any that is still queued must never start. */
  stopped_seq: number;
}

type Defaulted = 'worktree' | 'sandboxed' | 'model' | 'effort';
type NewThread = Partial<Pick<StoredThread, Defaulted>> &
  Omit<Thread, Defaulted | 'status' | 'last_run' | 'waiting_for' | 'last_seq' | 'updated_at'>;
export type ThreadChanges = Partial<
  Omit<StoredThread, 'thread_id' | 'status' | 'waiting_for' | 'last_seq' | 'created_at'>
>;

/** Describes a node's threads that have no event since a time, and no run, follow-up or automation. */
export interface Disuse {
  since: string;
  nodeId: string | null;
}

/** Where a thread works. */
export type Site = Pick<
  StoredThread,
  'thread_id' | 'node_id' | 'workspace_dir' | 'workspace_kind' | 'worktree'
>;

export interface ThreadTable {
  insert(thread: NewThread): Promise<void>;
  get(threadId: string): Promise<StoredThread | undefined>;
  /** Newest first. */
  list(query: ThreadQuery): Promise<ThreadList>;
  unused(disuse: Disuse, limit: number): Promise<string[]>;
  isUnused(threadId: string, disuse: Disuse): Promise<boolean>;
  count(): Promise<{ active: number; total: number }>;
  update(threadId: string, changes: ThreadChanges): Promise<void>;
  /** An update that also puts it first in the order of activity. */
  markActive(threadId: string, changes?: ThreadChanges): Promise<void>;
  /** Takes `count` event numbers from each thread that still exists, and gives the last of each. */
  advanceSeqs(
    threadIds: string[],
    count: number,
    at: string,
  ): Promise<{ thread_id: string; last_seq: number }[]>;
  /** Hides it, with its runs, follow-ups and approvals. `removeSlice` does the rest. */
  delete(threadId: string, at: string): Promise<void>;
  /** The deleted threads that still have rows. */
  deleted(): Promise<Site[]>;
  /** A node's threads that have `worktree_due` set. */
  withWorktreeDue(nodeId: string | null): Promise<string[]>;
  /**
   * Removes some rows of a deleted thread, but no audit row or usage. False once all are gone.
   * `keepSite` leaves it among the `deleted`, with no word of its own.
   */
  removeSlice(threadId: string, options?: { keepSite: boolean }): Promise<boolean>;
}

export interface RunTable {
  insert(run: Run, idempotencyKey: string | null): Promise<void>;
  get(runId: string): Promise<Run | undefined>;
  findByKey(threadId: string, idempotencyKey: string): Promise<Run | undefined>;
  /** Oldest first. */
  list(threadId: string, query: RunListQuery): Promise<RunList>;
  /** Those of every thread, newest first. */
  overview(query: RunOverviewQuery): Promise<RunOverview>;
  /** The earlier runs of the same thread, newest first, with each prompt and reply cut short. */
  before(run: Run, count: number, maxLength: number): Promise<Run[]>;
  nextQueued(threadId: string): Promise<Run | undefined>;
  /** The oldest of those queued after an event: as many as one transaction should work on. */
  queued(threadId: string, afterSeq?: number): Promise<Pick<Run, 'run_id' | 'queued_seq'>[]>;
  /** Oldest first. */
  queuedIds(threadId: string): Promise<string[]>;
  countQueued(threadId: string): Promise<number>;
  /** Whether the thread is the node's, and has a queued run. */
  isWaiting(threadId: string, nodeId: string | null): Promise<boolean>;
  /** The threads that have queued runs, longest waiting first. */
  waitingThreads(nodeId: string | null): Promise<string[]>;
  /** Their ids. */
  running(nodeId: string | null): Promise<string[]>;
  runningOn(threadId: string): Promise<Run | undefined>;
  /** Rejects if the thread already has a running run. */
  start(runId: string, agentId: string, at: string): Promise<void>;
  /** False if the run had already ended. */
  end(runId: string, outcome: RunOutcome, text: string, at: string): Promise<boolean>;
  endQueued(runIds: string[], outcome: RunOutcome, at: string): Promise<void>;
}

export interface EventTable {
  insert(events: readonly ThreadEvent[]): Promise<void>;
  list(threadId: string, query: EventQuery): Promise<EventList>;
  /** A page of the events after `afterSeq`, without the messages that are still queued. */
  pastTheQueue(threadId: string, afterSeq: number): Promise<EventList>;
  /** The next events, up to `maxBytes`. Of one that is longer than that, it reads only the number. */
  nextShort(
    threadId: string,
    afterSeq: number,
    maxBytes: number,
  ): Promise<{ events: (ThreadEvent | { seq: number })[]; hasMore: boolean }>;
  /** Finds messages of people and agents, newest first. */
  search(query: SearchQuery): Promise<SearchResults>;
}

export interface StoredFile {
  /** An attachment's is its `attachment_id`. */
  file_id: string;
  name: string;
  media_type: string;
  bytes: number;
  sha256: string;
}

export type NewFile = StoredFile & { content: Buffer };

/** A file is kept for as long as its thread is, or until its delivery has ended. */
type FileOwner = Pick<Run, 'thread_id' | 'run_id'> | { delivery_id: string };

export interface FileTable {
  insert(file: NewFile, owner: FileOwner): Promise<void>;
  get(fileId: string, threadId: string): Promise<StoredFile | undefined>;
  contentOf(fileId: string): Promise<Buffer | undefined>;
  /** The attachments of the thread's runs that have started, or have joined a turn. */
  givenToAgent(threadId: string): Promise<StoredFile[]>;
  /** The ids of those whose owner is gone, and that no chat may still be owed. */
  orphans(limit: number): Promise<string[]>;
  delete(fileId: string): Promise<void>;
}

/** What a run changed, as two trees in the vault of its folder, on its node's disk. */
export interface Snapshot {
  run_id: string;
  thread_id: string;
  node_id: string | null;
  /** A real path. */
  folder: string;
  taken_at: string;
  /** While it is open, `before` is the whole folder. Afterwards both hold only what differs. */
  is_open: boolean;
  before: string;
  after: string;
  /** The runs that worked in the same folder meanwhile. */
  overlaps: string[];
  summary?: ChangeSummary;
  after_crash?: boolean;
  /** Why there are no trees. */
  problem?: string;
  undone_at?: string;
  /** Those that an undo or a redo has changed since the agent's last turn. */
  untold_files?: string;
}

export interface SnapshotTable {
  /** Inserts or replaces. */
  save(snapshot: Snapshot): Promise<void>;
  get(runId: string): Promise<Snapshot | undefined>;
  open(nodeId: string | null): Promise<Snapshot[]>;
  /** The newest of the closed ones whose trees differ, oldest first. */
  changing(threadId: string, limit: number): Promise<Snapshot[]>;
  untold(threadId: string): Promise<Snapshot[]>;
  treesIn(
    nodeId: string | null,
    folder: string,
  ): Promise<Pick<Snapshot, 'run_id' | 'before' | 'after' | 'is_open'>[]>;
  folders(nodeId: string | null): Promise<string[]>;
  /** Those of deleted threads, and the closed ones that were taken before a time. */
  expired(
    nodeId: string | null,
    before: string,
    limit: number,
  ): Promise<Pick<Snapshot, 'run_id' | 'folder'>[]>;
  delete(runIds: string[]): Promise<void>;
}

/** A run schedules one follow-up at most. The other kinds continue a run that was stopped. */
export type FollowupKind = 'scheduled' | 'limit' | 'overload' | 'fallback';

export interface StoredFollowup extends Followup {
  kind: FollowupKind;
  /** The run that it queued. Null while it is pending. */
  woken_run_id: string | null;
  watch_state: WatchState | null;
  /** When its watch is polled next. */
  poll_at: string | null;
}

export interface WatchState {
  /** Of the result when the watch was set. */
  digest: string;
  /** Polls in a row that have failed. */
  failures: number;
}

export interface FollowupTable {
  insert(followup: Followup, kind: FollowupKind): Promise<void>;
  get(scheduleId: string): Promise<StoredFollowup | undefined>;
  scheduledBy(runId: string): Promise<StoredFollowup | undefined>;
  continuationOf(runId: string): Promise<StoredFollowup | undefined>;
  thatWoke(run: Run): Promise<StoredFollowup | undefined>;
  listPending(query: FollowupQuery): Promise<FollowupList>;
  countPending(threadId: string): Promise<number>;
  /** The pending ones that are due first. */
  soonest(limit: number): Promise<Followup[]>;
  /** The pending watches whose polls are due first. */
  nextToPoll(
    limit: number,
    nodeId: string | null,
  ): Promise<{ schedule_id: string; poll_at: string }[]>;
  setWatchState(scheduleId: string, state: WatchState, pollAt: string): Promise<void>;
  markFired(scheduleId: string, wokenRunId: string): Promise<void>;
  delete(scheduleId: string): Promise<void>;
}

export interface ToolCallTable {
  /** Adds to each who answered its approval, which may be deleted long before the row is. */
  insert(calls: readonly ToolCall[]): Promise<void>;
  list(query: ToolCallQuery): Promise<ToolCallList>;
  /** Deletes those of the `limit` oldest rows that started before `time`, and counts them. */
  prune(time: string, limit: number): Promise<number>;
}

/** The polls that have started and have no audit row yet. */
export interface OpenCallTable {
  insert(call: ToolCall, nodeId: string | null): Promise<void>;
  /** False if the call was not open. */
  delete(callId: string): Promise<boolean>;
  /** Deletes them, and gives what it deleted. */
  takeAll(nodeId: string | null): Promise<ToolCall[]>;
}

export interface ApprovalTable {
  /** Inserts or replaces. */
  save(approval: Approval): Promise<void>;
  get(approvalId: string): Promise<Approval | undefined>;
  /** Oldest first. With `tool`, only the requests to call it. */
  idsIn(
    threadId: string,
    status: ApprovalStatus,
    tool?: Pick<Approval, 'server' | 'tool'>,
  ): Promise<string[]>;
  countPending(): Promise<number>;
  list(query: ApprovalQuery): Promise<ApprovalList>;
}

/** Both days are included. */
export interface UsageFilter {
  from: string;
  to: string;
  agent_id?: string;
  thread_id?: string;
}

export interface UsageTable {
  add(key: Record<'day' | 'agent_id' | 'thread_id', string>, amounts: UsageTotals): Promise<void>;
  total(filter: UsageFilter): Promise<UsageTotals>;
  grouped(filter: UsageFilter, by: UsageQuery['by']): Promise<UsageRow[]>;
}

export interface StoredToken extends Omit<Token, 'kind'> {
  kind: Token['kind'] | 'link';
}

export interface TokenTable {
  insert(token: StoredToken, hash: string): Promise<void>;
  get(tokenId: string): Promise<StoredToken | undefined>;
  withHash(hash: string): Promise<StoredToken | undefined>;
  named(name: string): Promise<StoredToken[]>;
  /** Oldest first, without links. */
  list(query: PageQuery): Promise<TokenList>;
  count(): Promise<number>;
  delete(tokenId: string): Promise<void>;
  deleteExpired(now: string): Promise<void>;
}

interface Receipt<Reply> {
  /** Null in one that format 1 saved. */
  request_sha256: string | null;
  reply: Reply;
}

/** The answers to requests that make no run, by idempotency key. */
export interface ReceiptTable {
  /** Inserts or replaces. */
  save(key: string, receipt: Receipt<unknown>, at: string): Promise<void>;
  get<Reply>(key: string): Promise<Receipt<Reply> | undefined>;
  /** Deletes those saved before `time`. */
  prune(time: string): Promise<void>;
}

export interface StoredNode extends Omit<TeamNode, 'running'> {
  /** Null while it is down. */
  term: string | null;
  /** The machine and home that it runs from. */
  origin: string;
  workspaces_dir: string;
  /** The `workspace_dir` of each agent that has one there. */
  folders: Record<string, string | undefined>;
  timeout_seconds: number;
}

/** With the numbers of its threads that have a running run, and a queued one. */
export type LoadedNode = StoredNode & { running: number; waiting: number };

export interface NodeTable {
  /** Inserts or replaces. */
  save(node: StoredNode): Promise<void>;
  get(nodeId: string): Promise<StoredNode | undefined>;
  list(): Promise<LoadedNode[]>;
  delete(nodeId: string): Promise<void>;
  /**
   * Those with a queued run or a watch, whose node is down, draining or forgotten. One that is tied
   * to its workspace is left out once its runs have been told to wait.
   */
  strandedThreads(): Promise<string[]>;
}

export interface StoredAutomation extends Omit<Automation, 'next_times' | 'webhook' | 'worktree'> {
  worktree?: boolean;
  next_run_at: string | null;
  last_run_id: string | null;
  /** In a team, the node that has `workspace_dir`. */
  node_id: string | null;
  /** Counts people's edits, so that nothing fires on what an edit has replaced. */
  revision?: number;
  /** Kept whole, since a signature cannot be checked against a hash. */
  webhook_secret?: string;
  /** Only while it watches a tool. With no digest, the next poll takes the first result. */
  watching?: Partial<WatchState> & { poll_at: string; isBroken?: boolean };
}

export interface AutomationTable {
  /** Inserts or replaces. */
  save(automation: StoredAutomation): Promise<void>;
  get(automationId: string): Promise<StoredAutomation | undefined>;
  list(query: IdQuery): Promise<{ automations: StoredAutomation[]; next_cursor: string | null }>;
  count(): Promise<number>;
  /** The one that is due first. */
  soonest(): Promise<StoredAutomation | undefined>;
  /** Those that watch a tool, in the order of their next polls. */
  watching(): Promise<{ automation_id: string; poll_at: string }[]>;
  /** How many of the runs in its activity have yet to start. */
  countQueued(automationId: string): Promise<number>;
  delete(automationId: string): Promise<void>;
  /** Drops all but the automation's `kept` newest entries. */
  addActivity(entry: Activity, kept: number): Promise<void>;
  /** Newest first. */
  activity(automationId: string, query: PageQuery): Promise<ActivityList>;
}
