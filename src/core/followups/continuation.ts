// With `on_limit: "wait"`, a run that a usage limit or a lasting overload stopped is continued by a
// follow-up. The run itself fails as usual, and the follow-up's kind marks it as parked.
import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Agents } from '../agents/agents.ts';
import type { Transaction } from '../journal/journal.ts';
import type { StoredFollowup, Tables } from '../journal/store.ts';
import { continuationPrompt } from '../runs/prompts.ts';
import type { Ending } from '../runs/queue.ts';
import type { RunStage } from '../runs/stage.ts';
import type { Followups } from './followups.ts';

/** How long to wait when the CLI did not say. */
const UNKNOWN_WAIT_MS = 5 * 60_000;
const SHORTEST_WAIT_MS = 1000;
const LONGEST_OVERLOAD_WAIT_MS = 60 * 60_000;

const LIMIT = {
  kind: 'limit',
  name: 'A usage limit',
  reason: 'a usage limit stopped a run',
} as const;
const OVERLOAD = {
  kind: 'overload',
  name: 'An overload',
  reason: 'an overload stopped a run',
} as const;

interface Dependencies {
  followups: Followups;
  agents: Agents;
  clock: Clock;
}

export class Continuation implements RunStage {
  constructor(private readonly deps: Dependencies) {}

  async settle(tx: Transaction, run: Run, { error, outlook = {} }: Ending): Promise<void> {
    const { followups, agents, clock } = this.deps;
    const waits = run.agent_id !== null && agents.find(run.agent_id)?.on_limit === 'wait';
    if (!waits || (error?.code !== 'rate_limited' && !outlook.isOverload)) return;

    const ids = { thread_id: run.thread_id, run_id: run.run_id };
    const refusal = await followups.refusal(tx, ids);
    if (refusal) {
      await tx.record({ type: 'notice', ...ids, code: 'followup_refused', message: refusal });
      return;
    }

    const cause = outlook.isOverload ? OVERLOAD : LIMIT;
    const waker = await tx.followups.thatWoke(run);
    const now = clock.now();
    const waitMs = cause === OVERLOAD ? overloadWaitAfter(waker) : UNKNOWN_WAIT_MS;
    const dueAt = Math.max(outlook.resetsAt ?? now + waitMs, now + SHORTEST_WAIT_MS);
    // A continuation that is stopped again is repeated as it is, not wrapped once more.
    const prompt = waker && !waker.watch ? waker.prompt : continuationPrompt(run);
    const content = { kind: cause.kind, prompt, reason: cause.reason, watch: null };
    const { schedule_id } = await followups.add(tx, ids, dueAt, content);
    const message =
      `${cause.name} stopped this run. It will be continued at ${isoTime(dueAt)}, ` +
      `unless you run \`garyx followup cancel ${schedule_id}\`.`;
    await tx.record({ type: 'notice', ...ids, code: 'waiting_for_limit', message });
  }
}

/** The wait doubles while an overload lasts, since each attempt is a failed run in someone's chat. */
function overloadWaitAfter(waker: StoredFollowup | undefined): number {
  if (waker?.kind !== OVERLOAD.kind) return UNKNOWN_WAIT_MS;
  const lastWaitMs = Date.parse(waker.scheduled_for) - Date.parse(waker.created_at);
  return Math.min(2 * lastWaitMs, LONGEST_OVERLOAD_WAIT_MS);
}

/** Whether a run has yet to end or, if it was parked, its continuation has. */
export async function isUnfinished(tables: Tables, runId: string): Promise<boolean> {
  const run = await tables.runs.get(runId);
  if (run?.status !== 'failed') return run?.ended_at === null;
  const followup = await tables.followups.continuationOf(runId);
  if (!followup) return false;
  return followup.woken_run_id === null || isUnfinished(tables, followup.woken_run_id);
}
