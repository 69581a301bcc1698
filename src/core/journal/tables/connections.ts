/** A client of `garyx mcp serve` that has made a call, and is still connected. */
export interface StoredConnection {
  /** The connection's id, which stands wherever a run's would. */
  run_id: string;
  thread_id: string;
  agent_id: string;
  channel: string;
  sender: string | null;
  /** The `seq` of its first event. */
  queued_seq: number;
}

export interface ConnectionTable {
  insert(connection: StoredConnection, nodeId: string | null): Promise<void>;
  delete(connectionId: string): Promise<void>;
  /** Removes and gives those of a node, or with null, all. */
  takeAll(nodeId: string | null): Promise<StoredConnection[]>;

  /** The thread that keeps the record of all connections with this key. */
  threadOf(key: string): Promise<string | undefined>;
  setThread(key: string, threadId: string): Promise<void>;
}
