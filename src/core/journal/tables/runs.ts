import type {
  Run,
  RunList,
  RunListQuery,
  RunOutcome,
  RunOverview,
  RunOverviewQuery,
} from '../../../protocol/runs.ts';
import type { StoredThread } from './threads.ts';

/** What decides whether, and how, a run is added to a thread. */
interface Entrance extends Pick<StoredThread, 'title' | 'followup_chain'> {
  queued: number;
  /** The run that already has the idempotency key. */
  earlier_run_id: string | null;
}

export interface RunTable {
  /** Undefined if there is no such thread. */
  entrance(threadId: string, idempotencyKey: string | null): Promise<Entrance | undefined>;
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
