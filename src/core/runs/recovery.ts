import type { ApprovalStatus } from '../../protocol/approvals.ts';
import type { ThreadEvent } from '../../protocol/events.ts';
import { isId } from '../../protocol/ids.ts';
import type { Run } from '../../protocol/runs.ts';
import type { ToolOutcome } from '../../protocol/tool-calls.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Tables } from '../journal/store.ts';
import type { StoredConnection } from '../journal/tables/connections.ts';
import { allowanceFor, cancelApprovals } from '../tools/approvals/records.ts';
import { closeOpenPolls, OUTCOME_UNKNOWN } from '../tools/call-records.ts';
import { endRun, interrupted } from './queue.ts';
import type { RunStage } from './stage.ts';

/** A run, or a client's connection. */
type Caller = Pick<Run, keyof StoredConnection>;
type OpenCall = Extract<ThreadEvent, { type: 'tool_started' }> & { approvalId?: string };

const CRASHED = {
  code: 'gateway_crashed',
  message:
    'The gateway went down during this run, which was not run again. ' +
    'Check what it had done, then send a message to carry on.',
};

const UNKNOWN = { outcome: 'error', error: OUTCOME_UNKNOWN } as const;
const NOT_APPROVED = 'The gateway went down before this call was approved. It was not made.';

/** What became of a call that was cut off, by its approval. One that needed none was allowed. */
const ENDS: Record<ApprovalStatus, { outcome: ToolOutcome; error: string }> = {
  allowed: UNKNOWN,
  allowed_for_thread: UNKNOWN,
  pending: { outcome: 'cancelled', error: NOT_APPROVED },
  cancelled: { outcome: 'cancelled', error: NOT_APPROVED },
  expired: { outcome: 'denied', error: 'Nobody approved this call in time. It was not made.' },
  denied: { outcome: 'denied', error: 'A person denied this call. It was not made.' },
};

/** Ends the runs that a crash left running on a node, or with null on any, and counts them. */
export type RecoverRuns = (tx: Transaction, nodeId: string | null) => Promise<number>;

/** No run is replayed, since that could repeat what it had already done. */
export function runRecovery(stages: readonly RunStage[]): RecoverRuns {
  return async (tx, nodeId) => {
    const runs = await tx.runs.running(nodeId);
    for (const runId of runs) {
      const run = await tx.runs.get(runId);
      if (!run) continue;
      const { text, asItWas } = await closeCalls(tx, run, run.started_at ?? tx.now);
      const ending = { ...interrupted(CRASHED), text };
      for (const stage of stages) await stage.settle?.(tx, run, ending);
      await endRun(asItWas, run, ending);
    }
    for (const connection of await tx.connections.takeAll(nodeId)) {
      if (!(await tx.threads.get(connection.thread_id))) continue;
      const { asItWas } = await closeCalls(tx, connection, tx.now);
      await cancelApprovals(asItWas, connection.thread_id, connection.run_id);
    }
    await closeOpenPolls(tx, nodeId);
    return runs.length;
  };
}

/** The run ended when the gateway did, and not when that was noticed. */
function asOf(tx: Transaction, time: string): Transaction {
  return { ...tx, now: time, record: (draft) => tx.record(draft, time) };
}

/** Gives what the run had said, and the transaction as of its last sign of life. */
async function closeCalls(tx: Transaction, run: Caller, startedAt: string) {
  const messages: string[] = [];
  const openCalls = new Map<string, OpenCall>();
  let lastSignOfLife = startedAt;
  for await (const event of eventsOf(tx, run)) {
    lastSignOfLife = event.at;
    if (event.type === 'text') messages.push(event.text);
    if (event.type === 'tool_started') openCalls.set(event.call_id, event);
    if (event.type === 'tool_ended') openCalls.delete(event.call_id);
    if (event.type === 'approval_requested' && !event.questions) {
      const call = openCalls.get(event.call_id);
      if (call) call.approvalId = event.approval_id;
    }
  }
  const then = asOf(tx, lastSignOfLife);
  for (const call of openCalls.values()) await closeCall(then, run, call);
  return { text: messages.join('\n\n'), asItWas: then };
}

async function closeCall(tx: Transaction, run: Caller, started: OpenCall): Promise<void> {
  const { thread_id, run_id, channel, sender, agent_id } = run;
  const { call_id, server, tool } = started;
  const approvalId = started.approvalId ?? (await allowanceFor(tx, thread_id, started));
  const approval = approvalId ? await tx.approvals.get(approvalId) : undefined;
  const { outcome, error } = ENDS[approval?.status ?? 'allowed'];
  const end = { thread_id, run_id, call_id, outcome, duration_ms: 0 };
  await tx.record({ type: 'tool_ended', ...end, result: error });

  const crossedTheGateway = isId('call', call_id);
  if (crossedTheGateway && server && agent_id) {
    const call = { server, tool, arguments: started.arguments, started_at: started.at };
    const cause = { approval_id: approval?.approval_id ?? null, schedule_id: null };
    await tx.toolCalls.insert([{ ...end, ...call, channel, sender, agent_id, ...cause, error }]);
  }
}

async function* eventsOf(tables: Tables, run: Caller): AsyncGenerator<ThreadEvent> {
  let cursor: string | undefined = String(run.queued_seq);
  while (cursor) {
    // The queue behind the run may hold a gigabyte, and none of it is the run's.
    const page = await tables.events.pastTheQueue(run.thread_id, Number(cursor));
    yield* page.events.filter((event) => event.run_id === run.run_id);
    cursor = page.next_cursor ?? undefined;
  }
}
