// How each automation last ended. One that keeps failing says so once, and is tried less often.

import { HOUR_MS } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import { type Activity, LASTING_FAILURES, type LastOutcome } from '../../protocol/automations.ts';
import type { ThreadEvent } from '../../protocol/events.ts';
import { shortId } from '../../protocol/ids.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Alerts } from '../alerts/alerts.ts';
import { continuedRuns } from '../followups/continuation.ts';
import type { Transaction } from '../journal/journal.ts';
import type { StoredAutomation } from '../journal/tables/automations.ts';
import { catchUp, firstTime } from './schedules.ts';

const FIRST_REST_MS = HOUR_MS / 4;
const LONGEST_REST_MS = 6 * HOUR_MS;
/** A trigger's deliveries must not be lost, so only these have times to leave out. */
const REPEATING = ['interval', 'daily', 'cron'];

export function isBackingOff(automation: StoredAutomation): boolean {
  const { failures_in_a_row, schedule, next_run_at } = automation;
  const hasTimes = next_run_at !== null && REPEATING.includes(schedule.kind);
  return failures_in_a_row >= LASTING_FAILURES && hasTimes;
}

export class Outcomes {
  constructor(private readonly alerts: Alerts) {}

  /** The journal's hook. It comes before the alerts' own, which reads what this has counted. */
  readonly onEvent = async (tx: Transaction, event: ThreadEvent): Promise<void> => {
    if ((event.type !== 'run_ended' && event.type !== 'followup_cancelled') || !event.run_id) {
      return;
    }
    const run = await tx.runs.get(event.run_id);
    const automation = run?.automation_id && (await tx.automations.get(run.automation_id));
    if (!run || !automation) return;
    const { thread_id, run_id } = run;
    const continues_at = (await tx.followups.continuationOf(run_id))?.scheduled_for ?? null;

    if (event.type === 'followup_cancelled') {
      const { last_outcome: last } = automation;
      if (last?.run_id !== run_id) return;
      await tx.automations.save({ ...automation, last_outcome: { ...last, continues_at } });
    } else if (await isOwnRun(tx, run)) {
      const { at, status, error } = event;
      await this.#note(tx, automation, { at, status, error, thread_id, run_id, continues_at });
    }
  };

  /** For a time or a trigger that could not even be made a run. */
  async failedToQueue(tx: Transaction, { automation_id, message }: Activity): Promise<void> {
    const before = await tx.automations.get(automation_id);
    if (!before) return;
    const error = { code: 'not_started', message: tx.redactor.text(message ?? '') };
    const after = await this.#note(tx, before, {
      at: tx.now,
      status: 'failed',
      error,
      thread_id: null,
      run_id: null,
      continues_at: null,
    });
    if (after.failures_in_a_row < LASTING_FAILURES) {
      await this.#tell(tx, after, 'failed', `It could not be started: ${error.message}`);
    }
  }

  async #note(tx: Transaction, before: StoredAutomation, last_outcome: LastOutcome) {
    const { automation_id, failures_in_a_row: earlier } = before;
    const { status, error, continues_at } = last_outcome;
    const now = Date.parse(tx.now);
    // A crash, a stop and a wait for a limit say nothing about the automation.
    const hasFailed = status === 'failed' && !continues_at;
    const failures = status === 'completed' ? 0 : earlier + Number(hasFailed);
    const after = { ...before, last_outcome, failures_in_a_row: failures };

    // A refusal by a budget costs nothing, and the budget is back at midnight.
    if (hasFailed && isBackingOff(after) && error?.code !== 'budget_exceeded') {
      after.next_run_at = timeAfterRest(after, now);
    } else if (failures === 0 && isBackingOff(before)) {
      after.next_run_at = resumedTime(before, now);
      tx.signal('due', after.next_run_at);
    }
    await tx.automations.save(after);

    if (hasFailed && failures === LASTING_FAILURES) {
      // This stands for the repeats that were folded so far.
      await tx.repeats.deleteAbout(automation_id);
      const { next_run_at: next } = after;
      const text = [
        `It has failed ${failures} times in a row: ${error?.message}`,
        next !== before.next_run_at && 'Until it works, it is tried less often.',
        next && isBackingOff(after) && `The next try is at ${this.alerts.when(next, tx.now)}.`,
        'You will hear no more of its failures until it has worked or been changed.',
        `To try it now: garyx automation run ${shortId(automation_id)}`,
      ];
      await this.#tell(tx, after, 'failed', text.filter(Boolean).join('\n'));
    } else if (failures === 0 && earlier >= LASTING_FAILURES) {
      await this.#tell(tx, after, 'recovered', `It works again, after ${earlier} failures.`);
    }
    return after;
  }

  async #tell(
    tx: Transaction,
    automation: StoredAutomation,
    kind: 'failed' | 'recovered',
    text: string,
  ): Promise<void> {
    const { automation_id, reply_to, last_outcome } = automation;
    const thread_id = last_outcome?.thread_id ?? automation.thread_id;
    const alsoTo = reply_to ?? (thread_id ? await tx.bindings.chatOf(thread_id) : undefined);
    const alert = { kind, text, automation_id, thread_id, run_id: last_outcome?.run_id ?? null };
    await this.alerts.raise(tx, alert, { alsoTo });
  }
}

/** The automation queued it, or the run that it continues. A follow-up that an agent set is not. */
async function isOwnRun(tx: Transaction, run: Run): Promise<boolean> {
  const first = (await continuedRuns(tx, run)).at(-1)?.run ?? run;
  return first.origin !== 'followup';
}

/** The first of its own times that lies beyond the rest, which doubles with each failure. */
function timeAfterRest(automation: StoredAutomation, now: number): string | null {
  const { failures_in_a_row, next_run_at } = automation;
  const doublings = failures_in_a_row - LASTING_FAILURES;
  const restMs = Math.min(FIRST_REST_MS * 2 ** doublings, LONGEST_REST_MS);
  const due = Date.parse(next_run_at ?? '');
  if (due >= now + restMs) return next_run_at;
  const { next } = catchUp(automation, due, now + restMs - 1);
  return next === undefined ? next_run_at : isoTime(next);
}

function resumedTime(automation: StoredAutomation, now: number): string {
  const due = Date.parse(automation.next_run_at ?? '');
  return isoTime(due > now ? Math.min(due, firstTime(automation, now)) : due);
}
