import type { Store, Tables } from '../core/store.ts';
import { approvalTable } from './approvals.ts';
import { attachmentTable } from './attachments.ts';
import { automationTable } from './automations.ts';
import { eventTable } from './events.ts';
import { followupTable } from './followups.ts';
import { runTable } from './runs.ts';
import type { Database } from './schema.ts';
import { threadTable } from './threads.ts';
import { toolCallTable } from './tool-calls.ts';
import { usageTable } from './usage.ts';

/** The store on a migrated database of any engine. */
export function storeOn(db: Database): Store {
  return {
    ...tablesOn(db),
    transaction: (work) => db.transaction().execute((tx) => work(tablesOn(tx))),
    close: () => db.destroy(),
  };
}

function tablesOn(db: Database): Tables {
  return {
    threads: threadTable(db),
    runs: runTable(db),
    events: eventTable(db),
    attachments: attachmentTable(db),
    followups: followupTable(db),
    toolCalls: toolCallTable(db),
    approvals: approvalTable(db),
    usage: usageTable(db),
    automations: automationTable(db),
  };
}
