import type { ToolCall, ToolCallList, ToolCallQuery } from '../../../protocol/tool-calls.ts';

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
