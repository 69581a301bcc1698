import type { TeamNode } from '../../../protocol/nodes.ts';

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
