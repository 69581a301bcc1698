import type { RepeatTable } from './tables/alerts.ts';
import type { ApprovalTable } from './tables/approvals.ts';
import type { AutomationTable } from './tables/automations.ts';
import type { ChatTables } from './tables/chats.ts';
import type { ConnectionTable } from './tables/connections.ts';
import type { EventTable } from './tables/events.ts';
import type { FileTable } from './tables/files.ts';
import type { FollowupTable } from './tables/followups.ts';
import type { NodeTable } from './tables/nodes.ts';
import type { PinTable } from './tables/pins.ts';
import type { ReceiptTable } from './tables/receipts.ts';
import type { RunTable } from './tables/runs.ts';
import type { SnapshotTable } from './tables/snapshots.ts';
import type { ThreadTable } from './tables/threads.ts';
import type { TokenTable } from './tables/tokens.ts';
import type { OpenCallTable, ToolCallTable } from './tables/tool-calls.ts';
import type { UsageTable } from './tables/usage.ts';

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
