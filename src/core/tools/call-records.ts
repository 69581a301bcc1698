// Where a call's start and end are written. Both ways store the start before the call is made, so
// that after a crash every call that may have run is found, and gets its audit row.

import type { ToolCall } from '../../protocol/tool-calls.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { ResultExcerpt } from './excerpts.ts';
import type { OutsideClient } from './grants.ts';

export const OUTCOME_UNKNOWN = 'The gateway went down during this call. Its outcome is unknown.';

export interface CallRecord {
  start(row: ToolCall): Promise<void>;
  /** Stores the audit row. What a full disk refuses is stored once there is room. */
  end(row: ToolCall, excerpt: ResultExcerpt): Promise<void>;
}

/** An agent's call is a pair of its thread's events. */
export function eventRecord(journal: Journal): CallRecord {
  return {
    start({ thread_id, run_id, call_id, server, tool, arguments: args }) {
      const call = { call_id, server, tool, arguments: args };
      return journal.append({ type: 'tool_started', thread_id, run_id, ...call });
    },
    end(row, excerpt) {
      const { thread_id, run_id, call_id, outcome, duration_ms } = row;
      const end = { call_id, outcome, ...excerpt, duration_ms };
      return journal.append({ type: 'tool_ended', thread_id, run_id, ...end }, row);
    },
  };
}

/** A client outside any run has no place for its events until its first call. */
export function enrolling(client: OutsideClient, record: CallRecord): CallRecord {
  return {
    ...record,
    async start(row) {
      await Promise.all([client.enrol(), record.start(row)]);
    },
  };
}

/** A watch's polls would flood their thread, so their starts have a table of their own. */
export function pollRecord(journal: Journal, nodeId: string | null): CallRecord {
  const ended = new Set<ToolCall>();
  const storeEnded = async (tx: Transaction) => {
    const rows = [...ended];
    for (const row of rows) {
      // One whose start the disk refused was not made, and is simply tried again.
      if (await tx.openCalls.delete(row.call_id)) await tx.toolCalls.insert([row]);
    }
    tx.afterCommit(() => {
      for (const row of rows) ended.delete(row);
    });
  };
  return {
    start: (row) =>
      journal.commit(async (tx) => {
        await storeEnded(tx);
        await tx.openCalls.insert(row, nodeId);
      }),
    end(row) {
      ended.add(row);
      return journal.commit(storeEnded);
    },
  };
}

/** Audits the polls that a crash cut off. */
export async function closeOpenPolls(tx: Transaction, nodeId: string | null): Promise<void> {
  const rows = await tx.openCalls.takeAll(nodeId);
  await tx.toolCalls.insert(
    rows.map((row) => ({ ...row, outcome: 'error', error: OUTCOME_UNKNOWN })),
  );
}
