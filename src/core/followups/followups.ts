import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Followup, Watch } from '../../protocol/followups.ts';
import { newId } from '../../protocol/ids.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import { API_CHANNEL, type Run } from '../../protocol/runs.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Scheduler } from '../journal/scheduler.ts';
import type { Store } from '../journal/store.ts';
import type { StoredFollowup, WatchState } from '../journal/tables/followups.ts';
import { type Finding, wakingPrompt } from '../runs/prompts.ts';
import { endRun, interrupted, requireThread, submit } from '../runs/queue.ts';
import type { Grant } from '../tools/grants.ts';

export const MAX_PENDING_FOLLOWUPS = 1000;
const FIRING_BATCH = 25;

type RunIds = Pick<Run, 'thread_id' | 'run_id'>;
type Content = Pick<StoredFollowup, 'kind' | 'prompt' | 'reason' | 'watch'>;

export interface FollowupRequest {
  delaySeconds: number;
  prompt: string;
  reason: string | null;
  watching?: { watch: Watch; state: WatchState };
}

interface Dependencies {
  store: Store;
  journal: Journal;
  clock: Clock;
  scheduler: Scheduler;
  config: LiveConfig;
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

        const refusal = await this.refusal(tx, ids);
        if (refusal) throw new GaryxError('limit_reached', refusal);
        const dueAt = Date.parse(tx.now) + delaySeconds * 1000;
        const followup = await this.add(tx, ids, dueAt, {
          kind: 'scheduled',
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
  async fireDue(): Promise<number | undefined> {
    const { store, journal, clock } = this.deps;
    // A look first, since an idle team would otherwise take the write lock every few seconds.
    const [first] = await store.followups.soonest(1);
    const firstDueAt = first && Date.parse(first.scheduled_for);
    if (firstDueAt === undefined || firstDueAt > clock.now()) return firstDueAt;

    return journal.commit(async (tx) => {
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

  /** Why the run may not have a follow-up, if it may not. */
  async refusal(tx: Transaction, { thread_id, run_id }: RunIds): Promise<string | undefined> {
    const longestChain = this.deps.config.current.gateway.max_followup_chain;
    const { followup_chain } = await requireThread(tx, thread_id);
    const run = followup_chain >= longestChain && (await tx.runs.get(run_id));
    if (run && ORIGINS[run.origin].isChained) {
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

  /** Stores a follow-up that `refusal` has let through. */
  async add(tx: Transaction, ids: RunIds, dueAt: number, { kind, ...content }: Content) {
    const plan = {
      ...ids,
      schedule_id: newId('followup'),
      scheduled_for: isoTime(dueAt),
      ...content,
    };
    const followup = { ...plan, created_at: tx.now };
    await tx.followups.insert(followup, kind);
    await tx.record({ type: 'followup_scheduled', ...plan });
    tx.afterCommit(() => this.deps.scheduler.expect(dueAt));
    return followup;
  }
}

export async function fire(tx: Transaction, followup: Followup, finding?: Finding): Promise<void> {
  // A session in a terminal schedules with no run.
  const source: Pick<Run, 'channel' | 'sender' | 'reply_to' | 'automation_id'> = (await tx.runs.get(
    followup.run_id,
  )) ?? { channel: API_CHANNEL, sender: null };
  // The reply goes where the scheduling run's went, and its calls are traced to the same sender.
  const { channel, sender, reply_to, automation_id } = source;
  const prompt = wakingPrompt(followup, tx.now, finding);
  const { run } = await submit(
    tx,
    followup.thread_id,
    { origin: 'followup', channel, sender, reply_to, automation_id, prompt, attachments: [] },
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
