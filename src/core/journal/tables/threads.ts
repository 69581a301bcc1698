import type { Thread, ThreadList, ThreadQuery, Worktree } from '../../../protocol/threads.ts';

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
