// A thread's queue of runs: how one gets in, and how one ends.

import { HIDDEN_FROM_AGENT } from '../../base/redactor/markers.ts';
import { oneLine } from '../../base/text.ts';
import type { Problem } from '../../protocol/common.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import type { Run, RunOutcome, RunRequest } from '../../protocol/runs.ts';
import type { Outlook } from '../agents/provider.ts';
import type { Transaction } from '../journal/journal.ts';
import { keyReused } from '../journal/receipts.ts';
import type { Tables } from '../journal/store.ts';
import type { StoredThread } from '../journal/tables/threads.ts';
import { cancelApprovals } from '../tools/approvals/records.ts';

export const MAX_QUEUED_RUNS = 1000;
const TITLE_LENGTH = 80;

const SECRET_HIDDEN = {
  code: 'secret_hidden',
  message:
    `This prompt holds one of the gateway's secrets, and the agent gets ${HIDDEN_FROM_AGENT} in its ` +
    "place. To hand the value over, attach it in a file, or name it in the agent's env.",
};

export const STOPPED = { code: 'interrupted', message: 'The run was stopped on request.' };
const NO_OUTCOME = { error: null, usage: null, silent: false, joined_run_id: null };

export async function requireThread(tables: Tables, threadId: string): Promise<StoredThread> {
  const thread = await tables.threads.get(threadId);
  if (thread) return thread;
  throw noThread(threadId);
}

function noThread(threadId: string): GaryxError {
  return new GaryxError(
    'not_found',
    `There is no thread "${threadId}". \`garyx thread list\` shows the ones there are.`,
  );
}

/** The one way in, for every origin. A repeated key gives the first run and queues nothing. */
export async function submit(
  tx: Transaction,
  threadId: string,
  given: RunRequest,
  idempotencyKey: string | null,
): Promise<{ run: Run; repeated: boolean }> {
  const thread = await tx.runs.entrance(threadId, idempotencyKey);
  if (!thread) throw noThread(threadId);
  const earlier = thread.earlier_run_id && (await tx.runs.get(thread.earlier_run_id));
  const context = tx.redactor.record(given.context, HIDDEN_FROM_AGENT);
  const request = { ...given, prompt: tx.redactor.forAgent(given.prompt), context };

  if (earlier) {
    if (contentOf(earlier) === contentOf(request)) return { run: earlier, repeated: true };
    throw keyReused(idempotencyKey, 'message');
  }

  // A follow-up was promised when it was scheduled, and was counted against a limit then.
  const { isChained } = ORIGINS[request.origin];
  if (!isChained && thread.queued >= MAX_QUEUED_RUNS) {
    throw new GaryxError(
      'limit_reached',
      `This thread has reached the limit of ${MAX_QUEUED_RUNS} queued runs. ` +
        'Wait for some, or drop them with `garyx thread stop --all`.',
    );
  }

  const ids = { thread_id: threadId, run_id: newId('run') };
  const run: Run = {
    ...ids,
    ...request,
    ...NO_OUTCOME,
    status: 'queued',
    agent_id: null,
    text: '',
    queued_seq: await tx.record({ type: 'run_queued', ...ids, ...request }),
    created_at: tx.now,
    started_at: null,
    ended_at: null,
  };
  await tx.runs.insert(run, idempotencyKey);
  const subject = request.prompt || (context?.quotes?.at(-1)?.text ?? '');
  await tx.threads.markActive(threadId, {
    title: thread.title ?? (oneLine(subject, TITLE_LENGTH) || null),
    followup_chain: isChained ? thread.followup_chain + 1 : 0,
  });
  // A chained run's prompt is the agent's own.
  if (!isChained && request.prompt.includes(HIDDEN_FROM_AGENT)) {
    await tx.record({ type: 'notice', ...ids, ...SECRET_HIDDEN });
  }
  return { run, repeated: false };
}

function contentOf({ prompt, context, attachments }: RunRequest): string {
  return JSON.stringify([prompt, context, attachments.map(({ name, bytes }) => [name, bytes])]);
}

export interface Ending extends Partial<RunOutcome> {
  status: RunOutcome['status'];
  text?: string;
  outlook?: Outlook;
}

export function interrupted(error: Problem): Ending {
  return { status: 'interrupted', error };
}

/** Ends a queued or running run. One that has already ended is left as it is. */
export async function endRun(
  tx: Transaction,
  { thread_id, run_id }: Pick<Run, 'thread_id' | 'run_id'>,
  { text = '', outlook: _outlook, ...ending }: Ending,
): Promise<void> {
  const outcome = { ...NO_OUTCOME, ...ending };
  const wasWithdrawn = outcome.status === 'interrupted' && !(await tx.runs.get(run_id))?.started_at;
  const [hasEnded] = await Promise.all([
    tx.runs.end(run_id, outcome, text, tx.now),
    cancelApprovals(tx, thread_id, run_id),
  ]);
  if (!hasEnded) return;
  if (!outcome.joined_run_id && !wasWithdrawn) {
    const { status, error } = outcome;
    await tx.threads.markActive(thread_id, { last_run: { run_id, status, error } });
  }
  await tx.record({ type: 'run_ended', thread_id, run_id, ...outcome });
}

/**
 * Stops every queued run, and gives their ids. The mark alone does that, also across a crash. It ends
 * only the first of them, and `endStopped` must follow for the rest.
 */
export async function stopQueue(tx: Transaction, threadId: string): Promise<string[]> {
  const runIds = await tx.runs.queuedIds(threadId);
  if (runIds.length === 0) return [];
  const { last_seq } = await requireThread(tx, threadId);
  await tx.threads.update(threadId, { stopped_seq: last_seq });
  await endStopped(tx, threadId);
  return runIds;
}

/** Ends a slice of the stopped runs that are still queued. False if there was none. */
export async function endStopped(tx: Transaction, thread_id: string): Promise<boolean> {
  const stoppedSeq = (await tx.threads.get(thread_id))?.stopped_seq ?? 0;
  const stopped = (await tx.runs.queued(thread_id)).filter((run) => run.queued_seq <= stoppedSeq);
  if (stopped.length === 0) return false;

  // A run that never started has no approvals to close, and its chat is not told.
  const runIds = stopped.map((run) => run.run_id);
  const outcome = { ...NO_OUTCOME, status: 'interrupted', error: STOPPED } as const;
  await tx.runs.endQueued(runIds, outcome, tx.now);
  await tx.recordQuietly(
    runIds.map((run_id) => ({ type: 'run_ended', thread_id, run_id, ...outcome })),
  );
  return true;
}
