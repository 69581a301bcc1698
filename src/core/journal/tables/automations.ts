import type { Activity, ActivityList, Automation } from '../../../protocol/automations.ts';
import type { IdQuery, PageQuery } from '../../../protocol/common.ts';
import type { WatchState } from './followups.ts';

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
