import { CompiledQuery } from 'kysely';
import type { Tables } from '../../core/journal/store.ts';
import type { Database, Engine } from '../schema.ts';
import { approvalTable } from './approvals.ts';
import { automationTable } from './automations.ts';
import { accountTable, bindingTable, chatTable, pairingTable } from './chats.ts';
import { connectionTable } from './connections.ts';
import { eventTable } from './events.ts';
import { fileTable } from './files.ts';
import { followupTable } from './followups.ts';
import { inboxTable } from './inbox.ts';
import { nodeTable } from './nodes.ts';
import { outboxTable } from './outbox.ts';
import { pinTable } from './pins.ts';
import { receiptTable } from './receipts.ts';
import { repeatTable } from './repeats.ts';
import { runTable } from './runs.ts';
import { snapshotTable } from './snapshots.ts';
import { threadTable } from './threads.ts';
import { tokenTable } from './tokens.ts';
import { openCallTable, toolCallTable } from './tool-calls.ts';
import { usageTable } from './usage.ts';

/** The tables of a migrated database, or of one transaction on it. */
export function tablesOn(db: Database, engine: Engine, onLargeWrite?: () => void): Tables {
  return {
    threads: threadTable(db, engine),
    runs: runTable(db, engine),
    events: eventTable(db, engine),
    files: fileTable(db, onLargeWrite),
    snapshots: snapshotTable(db),
    followups: followupTable(db),
    toolCalls: toolCallTable(db, engine),
    openCalls: openCallTable(db),
    approvals: approvalTable(db),
    usage: usageTable(db),
    automations: automationTable(db),
    tokens: tokenTable(db),
    nodes: nodeTable(db),
    repeats: repeatTable(db),
    pins: pinTable(db),
    connections: connectionTable(db),
    receipts: receiptTable(db),
    accounts: accountTable(db),
    chats: chatTable(db),
    bindings: bindingTable(db),
    pairings: pairingTable(db),
    inbox: inboxTable(db),
    outbox: outboxTable(db),
    execute: async <Row>(statement: string, parameters: readonly unknown[] = []) =>
      (await db.executeQuery<Row>(CompiledQuery.raw(statement, [...parameters]))).rows,
  };
}
