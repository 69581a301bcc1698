import type { ChangeSummary } from '../../../protocol/runs.ts';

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
