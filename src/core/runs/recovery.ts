import type { EventQuery, ThreadEvent } from '../../protocol/events.ts';
import { isId } from '../../protocol/ids.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Tables } from '../journal/store.ts';
import { type Ending, endRun, interrupted } from './queue.ts';
import type { RunStage } from './stage.ts';

type ToolStarted = Extract<ThreadEvent, { type: 'tool_started' }>;

const CRASHED = {
  code: 'gateway_crashed',
  message:
    'The gateway went down during this run, which was not run again. ' +
    'Check what it had done, then send a message to carry on.',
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
      const ending = await closeTranscript(tx, run);
      for (const stage of stages) await stage.settle?.(tx, run, ending);
      await endRun(tx, run, ending);
    }
    return runs.length;
  };
}

async function closeTranscript(tx: Transaction, run: Run): Promise<Ending> {
  const messages: string[] = [];
  const openCalls = new Map<string, ToolStarted>();
  for await (const event of eventsOf(tx, run)) {
    if (event.type === 'text') messages.push(event.text);
    if (event.type === 'tool_started') openCalls.set(event.call_id, event);
    if (event.type === 'tool_ended') openCalls.delete(event.call_id);
  }
  for (const started of openCalls.values()) await closeCall(tx, run, started);
  return { ...interrupted(CRASHED), text: messages.join('\n\n') };
}

async function closeCall(tx: Transaction, run: Run, started: ToolStarted): Promise<void> {
  const { thread_id, run_id, channel, sender, agent_id } = run;
  const { call_id, server, tool } = started;
  const end = { thread_id, run_id, call_id, outcome: 'cancelled', duration_ms: 0 } as const;
  const error = 'The gateway went down during this call. Its outcome is unknown.';
  await tx.record({ type: 'tool_ended', ...end, result: error });

  const crossedTheGateway = isId('call', call_id);
  if (crossedTheGateway && server && agent_id) {
    const call = { server, tool, arguments: started.arguments, started_at: started.at };
    const caller = { channel, sender, agent_id, approval_id: null, schedule_id: null };
    await tx.toolCalls.insert([{ ...end, ...call, ...caller, error }]);
  }
}

async function* eventsOf(tables: Tables, run: Run): AsyncGenerator<ThreadEvent> {
  let cursor: string | undefined = String(run.queued_seq);
  while (cursor) {
    const query: EventQuery = { cursor, limit: MAX_PAGE_SIZE, order: 'oldest' };
    const page = await tables.events.list(run.thread_id, query);
    yield* page.events.filter((event) => event.run_id === run.run_id);
    cursor = page.next_cursor ?? undefined;
  }
}
