import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Followup, Watch } from '../../protocol/followups.ts';
import type { Run } from '../../protocol/runs.ts';
import { newId } from '../ids.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Scheduler } from '../journal/scheduler.ts';
import type { StoredFollowup, Tables, WatchState } from '../journal/store.ts';
import { continuationPrompt, type Finding, wakingPrompt } from '../runs/prompts.ts';
import { endRun, interrupted, requireThread, submit } from '../runs/queue.ts';
import type { Grant } from '../tools/grants.ts';

export const MAX_PENDING_FOLLOWUPS = 1000;
const FIRING_BATCH = 25;
/** How long to wait for a usage limit whose end the CLI did not give, and the least to wait. */
const UNKNOWN_RESET_MS = 5 * 60_000;
const SHORTEST_RESET_MS = 1000;
const CONTINUATION_REASON = 'a usage limit stopped a run';

type RunIds = Pick<Run, 'thread_id' | 'run_id'>;
type Content = Pick<Followup, 'prompt' | 'reason' | 'watch'>;

export interface FollowupRequest {
  delaySeconds: number;
  prompt: string;
  reason: string | null;
  watching?: { watch: Watch; state: WatchState };
}

interface Dependencies {
  journal: Journal;
  scheduler: Scheduler;
  config: LiveConfig;
  clock: Clock;
}

export class Followups {
  constructor(private readonly deps: Dependencies) {}

  /** Schedules a run's follow-up, in place of any that the same run scheduled before. */
  async schedule(grant: Grant, { delaySeconds, prompt, reason, watching }: FollowupRequest) {
    const { journal } = this.deps;
    const ids = { thread_id: grant.threadId, run_id: grant.runId };
    try {
      return await journal.commit(async (tx) => {
        const previous = await tx.followups.scheduledBy(grant.runId);
        if (previous) await withdraw(tx, previous, 'replaced');

        const refusal = await this.#refusal(tx, ids);
        if (refusal) throw new GaryxError('limit_reached', refusal);
        const dueAt = Date.parse(tx.now) + delaySeconds * 1000;
        const followup = await this.#add(tx, ids, dueAt, {
          prompt,
          reason,
          watch: watching?.watch ?? null,
        });
        if (watching) {
          const pollAt = Date.parse(tx.now) + watching.watch.every_seconds * 1000;
          await tx.followups.setWatchState(followup.schedule_id, watching.state, isoTime(pollAt));
          tx.afterCommit(() => this.deps.scheduler.expect(pollAt));
        }
        return { followup, replacedPrevious: previous !== undefined };
      });
    } catch (error) {
      if (error instanceof GaryxError && error.code === 'limit_reached') {
        journal.notice(grant, 'followup_refused', error.message);
      }
      throw error;
    }
  }

  /** Arranges for a run that a usage limit stopped to be continued, and tells its thread. */
  async continueAfterLimit(tx: Transaction, run: Run, resetsAt: number | undefined) {
    const ids = { thread_id: run.thread_id, run_id: run.run_id };
    const refusal = await this.#refusal(tx, ids);
    if (refusal) {
      await tx.record({ type: 'notice', ...ids, code: 'followup_refused', message: refusal });
      return;
    }

    const now = this.deps.clock.now();
    const dueAt = Math.max(resetsAt ?? now + UNKNOWN_RESET_MS, now + SHORTEST_RESET_MS);
    // A continuation that meets the limit again is repeated as it is, not wrapped once more.
    const waker = await tx.followups.thatWoke(run);
    const prompt = waker && !waker.watch ? waker.prompt : continuationPrompt(run);
    const content = { prompt, reason: CONTINUATION_REASON, watch: null };
    const { schedule_id } = await this.#add(tx, ids, dueAt, content);
    const message =
      `A usage limit stopped this run. It will be continued at ${isoTime(dueAt)}, ` +
      `unless you run \`garyx followup cancel ${schedule_id}\`.`;
    await tx.record({ type: 'notice', ...ids, code: 'waiting_for_limit', message });
  }

  cancel(scheduleId: string): Promise<Followup> {
    return this.deps.journal.commit(async (tx) => {
      const followup = await tx.followups.get(scheduleId);
      if (!followup || followup.woken_run_id) {
        throw new GaryxError(
          'not_found',
          `No follow-up "${scheduleId}" is pending${followup ? ': it has fired' : ''}. ` +
            '`garyx followup list` shows the ones that are.',
        );
      }
      await withdraw(tx, followup, 'cancelled');
      return followup;
    });
  }

  /** Firing and queueing are one transaction, so a follow-up fires exactly once. */
  fireDue(): Promise<number | undefined> {
    return this.deps.journal.commit(async (tx) => {
      const now = Date.parse(tx.now);
      const soonest = await tx.followups.soonest(FIRING_BATCH);
      for (const followup of soonest) {
        const dueAt = Date.parse(followup.scheduled_for);
        if (dueAt > now) return dueAt;
        await fire(tx, followup);
      }
      return soonest.length === FIRING_BATCH ? now : undefined;
    });
  }

  async #refusal(tx: Transaction, { thread_id, run_id }: RunIds): Promise<string | undefined> {
    const longestChain = this.deps.config.current.gateway.max_followup_chain;
    const { followup_chain } = await requireThread(tx, thread_id);
    if (followup_chain >= longestChain && (await tx.runs.get(run_id))?.origin === 'followup') {
      return (
        `The chain of follow-ups stops here: ${longestChain} have fired with no message from a ` +
        'person (gateway.max_followup_chain). A new message starts the count again.'
      );
    }
    if ((await tx.followups.countPending(thread_id)) >= MAX_PENDING_FOLLOWUPS) {
      return (
        `This thread has reached the limit of ${MAX_PENDING_FOLLOWUPS} pending follow-ups. ` +
        'A person can drop some with `garyx followup cancel`.'
      );
    }
    return undefined;
  }

  async #add(tx: Transaction, ids: RunIds, dueAt: number, content: Content) {
    const plan = this.deps.config.redactor.json({
      ...ids,
      schedule_id: newId('followup'),
      scheduled_for: isoTime(dueAt),
      ...content,
    });
    const followup = { ...plan, created_at: tx.now };
    await tx.followups.insert(followup);
    await tx.record({ type: 'followup_scheduled', ...plan });
    tx.afterCommit(() => this.deps.scheduler.expect(dueAt));
    return followup;
  }
}

/** Whether a run has yet to end or, if a usage limit stopped it, its continuation has. */
export async function isUnfinished(tables: Tables, runId: string): Promise<boolean> {
  const run = await tables.runs.get(runId);
  if (run?.error?.code !== 'rate_limited') return run?.ended_at === null;
  const followup = await tables.followups.scheduledBy(runId);
  if (followup?.reason !== CONTINUATION_REASON) return false;
  return followup.woken_run_id === null || isUnfinished(tables, followup.woken_run_id);
}

export async function fire(tx: Transaction, followup: Followup, finding?: Finding): Promise<void> {
  const scheduler = await tx.runs.get(followup.run_id);
  if (!scheduler) throw new Error(`${followup.schedule_id} has lost its run.`);

  // The reply goes where the scheduling run's went, and its calls are traced to the same sender.
  const { channel, sender, reply_to } = scheduler;
  const prompt = wakingPrompt(followup, tx.now, finding);
  const { run } = await submit(
    tx,
    followup.thread_id,
    { origin: 'followup', channel, sender, reply_to, prompt, attachments: [] },
    followup.schedule_id,
  );
  await tx.followups.markFired(followup.schedule_id, run.run_id);
}

async function withdraw(
  tx: Transaction,
  { schedule_id, thread_id, run_id, woken_run_id }: StoredFollowup,
  cause: 'cancelled' | 'replaced',
): Promise<void> {
  await tx.followups.delete(schedule_id);
  await tx.record({ type: 'followup_cancelled', thread_id, run_id, schedule_id, cause });
  if (woken_run_id) {
    // It has fired, but its run is still queued behind the one that now replaces it.
    const problem = { code: 'replaced', message: 'A later follow-up replaced this one.' };
    await endRun(tx, { thread_id, run_id: woken_run_id }, interrupted(problem));
  }
}
