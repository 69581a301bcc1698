// Turns automations into runs. However many times were missed there is one run, and none while
// the last is unfinished. Either way the activity says so.

import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { Activity } from '../../protocol/automations.ts';
import { explain, GaryxError } from '../../protocol/errors.ts';
import { API_CHANNEL } from '../../protocol/runs.ts';
import { isUnfinished } from '../followups/continuation.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Store, StoredAutomation } from '../journal/store.ts';
import { automationPrompt } from '../runs/prompts.ts';
import { submit } from '../runs/queue.ts';
import type { Threads } from '../threads/threads.ts';
import { requireAutomation } from './automations.ts';
import { catchUp } from './schedules.ts';

const KEPT_ACTIVITY = 1000;
const STILL_RUNNING =
  'Its last run has not ended yet, or is waiting out a usage limit or an overload.';

type Occasion = Pick<Activity, 'scheduled_for' | 'missed'>;
type Outcome = Pick<Activity, 'outcome'> & Partial<Activity>;

interface Dependencies {
  store: Store;
  journal: Journal;
  threads: Threads;
  clock: Clock;
}

export class AutomationRuns {
  constructor(private readonly deps: Dependencies) {}

  /** Runs it once, paused or not, and leaves its schedule as it is. */
  async runNow(automationId: string, sender: string | null): Promise<Activity> {
    const automation = await requireAutomation(this.deps.store, automationId);
    const activity = await this.#attempt(
      automation,
      { scheduled_for: null, missed: 0 },
      sender,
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
    await this.#attempt(automation, occasion, automation.sender, { next_run_at });
    return now;
  }

  /** Queueing the run and moving the schedule on are one transaction, so a time fires once. */
  async #attempt(
    seen: StoredAutomation,
    occasion: Occasion,
    sender: string | null,
    changes: Partial<StoredAutomation>,
  ) {
    const { store, journal, threads } = this.deps;
    const { automation_id, thread_id, agent_id, workspace_dir, label, last_run_id } = seen;

    const record = async (tx: Transaction, act: () => Promise<Outcome>) => {
      const current = await tx.automations.get(automation_id);
      if (JSON.stringify(current) !== JSON.stringify(seen)) throw new ChangedMeanwhile();
      const blank = { message: null, thread_id, run_id: null, run_status: null };
      const activity = { automation_id, at: tx.now, ...occasion, ...blank, ...(await act()) };
      await tx.automations.save({
        ...seen,
        ...changes,
        last_run_id: activity.run_id ?? last_run_id,
      });
      await tx.automations.addActivity(activity, KEPT_ACTIVITY);
      return activity;
    };
    const recordOnly = (outcome: Outcome) =>
      journal.commit((tx) => record(tx, async () => outcome));
    const queueOn = (tx: Transaction, threadId: string) =>
      record(tx, () => queueRun(tx, threadId, { ...seen, sender }, occasion));

    const start = async () => {
      if (last_run_id && (await isUnfinished(store, last_run_id))) {
        return recordOnly({ outcome: 'skipped', message: STILL_RUNNING });
      }
      if (thread_id) return journal.commit((tx) => queueOn(tx, thread_id));
      const request = {
        title: label,
        agent_id: agent_id ?? undefined,
        ...(workspace_dir && { workspace_dir, node_id: seen.node_id ?? undefined }),
      };
      return threads.createWith(request, queueOn);
    };

    return start()
      .catch((error) => {
        const known = explain(error);
        if (!known || known.code === 'storage_failed') throw error;
        return recordOnly({ outcome: 'failed', message: known.message });
      })
      .catch((error) => {
        if (error instanceof ChangedMeanwhile) return undefined;
        throw error;
      });
  }
}

class ChangedMeanwhile extends Error {}

async function queueRun(
  tx: Transaction,
  threadId: string,
  automation: StoredAutomation,
  occasion: Occasion,
): Promise<Outcome> {
  const prompt = automationPrompt(automation, occasion, tx.now);
  const { sender, automation_id } = automation;
  const reply_to = automation.reply_to ?? undefined;
  const request = {
    channel: API_CHANNEL,
    sender,
    reply_to,
    automation_id,
    prompt,
    attachments: [],
  };
  const { run } = await submit(tx, threadId, { origin: 'automation', ...request }, null);
  return { outcome: 'queued', thread_id: threadId, run_id: run.run_id, run_status: run.status };
}
