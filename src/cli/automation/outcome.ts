import type { Automation } from '../../client/index.ts';
import { outcomeOf } from '../../protocol/words/outcomes.ts';
import { runnable } from '../shared/invocation.ts';
import { localTime } from '../shared/output.ts';

export function describeOutcome({ last_outcome, failures_in_a_row }: Automation): string {
  if (!last_outcome) return '';
  const { at, status, error, continues_at } = last_outcome;
  if (continues_at) return `stopped by a limit, goes on ${localTime(continues_at)}`;
  const isRepeated = status === 'failed' && failures_in_a_row > 1;
  const streak = isRepeated ? ` (${failures_in_a_row} in a row)` : '';
  return `${outcomeOf({ status, error })} ${localTime(at)}${streak}`;
}

/** The last outcome with its whole reason, as rows of a table of facts. */
export function outcomeRows(automation: Automation): string[][] {
  if (!automation.last_outcome) return [];
  const reason = automation.last_outcome.error?.message.split('\n') ?? [];
  return [['Last', describeOutcome(automation)], ...reason.map((line) => ['', runnable(line)])];
}
