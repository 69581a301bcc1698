// With `on_limit: "wait"`, a run that a usage limit stopped is continued by a follow-up.
import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Agents } from '../agents/agents.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Tables } from '../journal/store.ts';
import { continuationPrompt } from '../runs/prompts.ts';
import type { Ending } from '../runs/queue.ts';
import type { RunStage } from '../runs/stage.ts';
import type { Followups } from './followups.ts';

/** How long to wait for a usage limit whose end the CLI did not give, and the least to wait. */
const UNKNOWN_RESET_MS = 5 * 60_000;
const SHORTEST_RESET_MS = 1000;
const REASON = 'a usage limit stopped a run';

interface Dependencies {
  followups: Followups;
  agents: Agents;
  clock: Clock;
}

export class Continuation implements RunStage {
  constructor(private readonly deps: Dependencies) {}

  async settle(tx: Transaction, run: Run, { error, resetsAt }: Ending): Promise<void> {
    const { followups, agents, clock } = this.deps;
    const waits = run.agent_id !== null && agents.find(run.agent_id)?.on_limit === 'wait';
    if (error?.code !== 'rate_limited' || !waits) return;

    const ids = { thread_id: run.thread_id, run_id: run.run_id };
    const refusal = await followups.refusal(tx, ids);
    if (refusal) {
      await tx.record({ type: 'notice', ...ids, code: 'followup_refused', message: refusal });
      return;
    }

    const now = clock.now();
    const dueAt = Math.max(resetsAt ?? now + UNKNOWN_RESET_MS, now + SHORTEST_RESET_MS);
    // A continuation that meets the limit again is repeated as it is, not wrapped once more.
    const waker = await tx.followups.thatWoke(run);
    const prompt = waker && !waker.watch ? waker.prompt : continuationPrompt(run);
    const content = { prompt, reason: REASON, watch: null };
    const { schedule_id } = await followups.add(tx, ids, dueAt, content);
    const message =
      `A usage limit stopped this run. It will be continued at ${isoTime(dueAt)}, ` +
      `unless you run \`garyx followup cancel ${schedule_id}\`.`;
    await tx.record({ type: 'notice', ...ids, code: 'waiting_for_limit', message });
  }
}

/** Whether a run has yet to end or, if a usage limit stopped it, its continuation has. */
export async function isUnfinished(tables: Tables, runId: string): Promise<boolean> {
  const run = await tables.runs.get(runId);
  if (run?.error?.code !== 'rate_limited') return run?.ended_at === null;
  const followup = await tables.followups.scheduledBy(runId);
  if (followup?.reason !== REASON) return false;
  return followup.woken_run_id === null || isUnfinished(tables, followup.woken_run_id);
}
