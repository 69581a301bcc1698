// Turns automations into runs. However many times were missed there is one run, and none while
// the last is unfinished. Either way the activity says so. What a trigger brings is never skipped.

import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { Activity } from '../../protocol/automations.ts';
import { explain, GaryxError } from '../../protocol/errors.ts';
import { API_CHANNEL } from '../../protocol/runs.ts';
import { isUnfinished } from '../followups/continuation.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Store, Tables } from '../journal/store.ts';
import type { StoredAutomation } from '../journal/tables/automations.ts';
import { automationPrompt, type Payload } from '../runs/prompts.ts';
import { submit } from '../runs/queue.ts';
import type { Threads } from '../threads/threads.ts';
import type { Outcomes } from './outcomes.ts';
import { catchUp } from './schedules.ts';

const KEPT_ACTIVITY = 1000;
const STILL_RUNNING =
  'Its last run has not ended yet, or is waiting out a usage limit or an overload.';

type Outcome = Pick<Activity, 'outcome'> & Partial<Activity>;

/** One reason to run an automation. */
export interface Firing {
  occasion: Pick<Activity, 'scheduled_for' | 'missed' | 'trigger'>;
  payload?: Payload;
  /**
   * Uses up the reason in the transaction that records it, so that it fires once. It gives what is
   * to change in the automation, or throws `ChangedMeanwhile`.
   */
  spend(
    tx: Transaction,
    current: StoredAutomation,
    activity: Activity,
  ): Promise<Partial<StoredAutomation>>;
}

/** Takes back a firing that another has overtaken. */
export class ChangedMeanwhile extends Error {}

interface Dependencies {
  store: Store;
  journal: Journal;
  threads: Threads;
  outcomes: Outcomes;
  clock: Clock;
}

export class AutomationRuns {
  constructor(private readonly deps: Dependencies) {}

  /** Runs it once, paused or not, and leaves its schedule as it is. */
  async runNow(automationId: string, sender: string | null): Promise<Activity> {
    const automation = await requireAutomation(this.deps.store, automationId);
    const activity = await this.#fireIfFree(
      { ...automation, sender },
      { scheduled_for: null, missed: 0 },
      {},
    );
    if (activity?.outcome === 'queued') return activity;
    const cause = activity?.message ?? 'It was changed meanwhile. Try again.';
    throw new GaryxError('conflict', `The automation was not run. ${cause}`);
  }

  async fireDue(): Promise<number | undefined> {
    const automation = await this.deps.store.automations.soonest();
    if (!automation?.next_run_at) return undefined;
    const due = Date.parse(automation.next_run_at);
    const now = this.deps.clock.now();
    if (due > now) return due;

    const { missed, next } = catchUp(automation, due, now);
    const next_run_at = next === undefined ? null : isoTime(next);
    const occasion = { scheduled_for: isoTime(due), missed };
    await this.#fireIfFree(automation, occasion, { next_run_at });
    return now;
  }

  /** Queues a run, or records why none could be. Undefined if the firing was overtaken. */
  async fire(seen: StoredAutomation, firing: Firing): Promise<Activity | undefined> {
    const { journal, threads } = this.deps;
    const { thread_id, agent_id, workspace_dir, label } = seen;
    const queueOn = (tx: Transaction, threadId: string) =>
      record(tx, seen, firing, () => queueRun(tx, threadId, seen, firing));
    const request = {
      title: label,
      agent_id: agent_id ?? undefined,
      worktree: seen.worktree,
      isDisposable: true,
      ...(workspace_dir && { workspace_dir, node_id: seen.node_id ?? undefined }),
    };
    try {
      return await (thread_id
        ? journal.commit((tx) => queueOn(tx, thread_id))
        : threads.createWith(request, queueOn));
    } catch (error) {
      if (error instanceof ChangedMeanwhile) return undefined;
      const known = explain(error);
      if (!known || known.code === 'storage_failed') throw error;
      return this.note(seen, firing, { outcome: 'failed', message: known.message });
    }
  }

  /** Records a firing that makes no run. */
  async note(seen: StoredAutomation, firing: Firing, outcome: Outcome) {
    const { journal, outcomes } = this.deps;
    try {
      return await journal.commit(async (tx) => {
        const activity = await record(tx, seen, firing, async () => outcome);
        if (activity.outcome === 'failed') await outcomes.failedToQueue(tx, activity);
        return activity;
      });
    } catch (error) {
      if (error instanceof ChangedMeanwhile) return undefined;
      throw error;
    }
  }

  async isBusy({ last_run_id }: StoredAutomation): Promise<boolean> {
    return last_run_id !== null && isUnfinished(this.deps.store, last_run_id);
  }

  async #fireIfFree(
    seen: StoredAutomation,
    occasion: Firing['occasion'],
    changes: Partial<StoredAutomation>,
  ) {
    const spend: Firing['spend'] = async (_tx, { next_run_at, last_run_id }) => {
      if (next_run_at === seen.next_run_at && last_run_id === seen.last_run_id) return changes;
      throw new ChangedMeanwhile();
    };
    return (await this.isBusy(seen))
      ? this.note(seen, { occasion, spend }, { outcome: 'skipped', message: STILL_RUNNING })
      : this.fire(seen, { occasion, spend });
  }
}

export async function requireAutomation(tables: Tables, automationId: string) {
  const automation = await tables.automations.get(automationId);
  if (automation) return automation;
  const message = `There is no automation "${automationId}". See \`garyx automation list\`.`;
  throw new GaryxError('not_found', message);
}

async function record(
  tx: Transaction,
  seen: StoredAutomation,
  { occasion, spend }: Firing,
  act: () => Promise<Outcome>,
): Promise<Activity> {
  const { automation_id, thread_id } = seen;
  const current = await tx.automations.get(automation_id);
  if (!current || current.revision !== seen.revision) throw new ChangedMeanwhile();
  const blank = { message: null, thread_id, run_id: null, run_status: null };
  const activity = { automation_id, at: tx.now, ...occasion, ...blank, ...(await act()) };
  await tx.automations.save({
    ...current,
    ...(await spend(tx, current, activity)),
    last_run_id: activity.run_id ?? current.last_run_id,
  });
  await tx.automations.addActivity(activity, KEPT_ACTIVITY);
  return activity;
}

async function queueRun(
  tx: Transaction,
  threadId: string,
  automation: StoredAutomation,
  { occasion, payload }: Firing,
): Promise<Outcome> {
  const prompt = automationPrompt(automation, occasion, tx.now, payload);
  const { sender, automation_id } = automation;
  const reply_to = automation.reply_to ?? undefined;
  const source = { channel: API_CHANNEL, sender, reply_to, automation_id };
  const request = { origin: 'automation' as const, ...source, prompt, attachments: [] };
  const { run } = await submit(tx, threadId, request, null);
  return { outcome: 'queued', thread_id: threadId, run_id: run.run_id, run_status: run.status };
}
