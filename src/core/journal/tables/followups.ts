import type { Followup, FollowupList, FollowupQuery } from '../../../protocol/followups.ts';
import type { Run } from '../../../protocol/runs.ts';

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
