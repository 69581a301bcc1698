// How a run or a thread stands, in the same words wherever a person reads it.
import { oneLine } from '../../base/text.ts';
import type { Problem } from '../common.ts';
import type { ListedRun, Run, WaitingFor } from '../runs.ts';
import type { Thread } from '../threads.ts';

type Ended = Pick<Run, 'status' | 'error'>;

export const WAITS: Record<WaitingFor, string> = {
  approval: 'waits for approval',
  answer: 'waits for an answer',
  usage_limit: 'waits out a limit',
  followup: 'waits for a follow-up',
};

/** The codes of a run that was cut short on purpose. */
const DELIBERATE = ['interrupted', 'replaced'];

/** It failed or was cut off, and nobody had asked for that. */
export function needsPerson({ error }: Ended): boolean {
  return error !== null && !DELIBERATE.includes(error.code);
}

export function outcomeOf(run: Ended & Partial<ListedRun>): string {
  if (run.waiting_for) return WAITS[run.waiting_for];
  if (run.continuation_run_id) return 'continued';
  if (run.joined_run_id) return 'joined';
  if (run.status !== 'interrupted') return run.status;
  if (run.error?.code === 'gateway_crashed') return 'crashed';
  if (needsPerson(run)) return 'interrupted';
  return run.started_at === null ? 'not run' : 'stopped';
}

/**
 * A failure's first line is its cause. The rest is advice, which may no longer hold, unless a colon
 * introduces it as what the program said.
 */
export function causeOf({ message }: Problem, maxLength = 700): string {
  const [first = ''] = message.split('\n', 1);
  return oneLine(first.endsWith(':') ? message : first, maxLength);
}

/** What it does now or waits for, and how its last run ended if it is idle. */
export function stateOf({ status, waiting_for, last_run }: Thread): string {
  const isAsking = waiting_for === 'approval' || waiting_for === 'answer';
  if (isAsking) return WAITS[waiting_for];
  if (status !== 'idle') return status;
  if (waiting_for === 'usage_limit') return WAITS[waiting_for];
  const now = waiting_for ? WAITS[waiting_for] : status;
  return last_run ? `${now}, last run ${outcomeOf(last_run)}` : now;
}
