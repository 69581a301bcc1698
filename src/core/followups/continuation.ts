// Carries on the work of a run that a usage limit or a lasting overload stopped: at once with the
// agent's `fallback_agent`, or later with `on_limit: "wait"`. Either way the run itself fails as
// usual, and a follow-up of a kind of its own continues it.
import { type Clock, HOUR_MS } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Agents } from '../agents/agents.ts';
import type { Outlook } from '../agents/provider.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Tables } from '../journal/store.ts';
import type { StoredFollowup } from '../journal/tables/followups.ts';
import { continuationPrompt } from '../runs/prompts.ts';
import { type Ending, requireThread } from '../runs/queue.ts';
import type { RunStage } from '../runs/stage.ts';
import { type Followups, fire } from './followups.ts';

/** How long to wait when the CLI did not say. */
const UNKNOWN_WAIT_MS = 5 * 60_000;
const SHORTEST_WAIT_MS = 1000;
const LONGEST_OVERLOAD_WAIT_MS = HOUR_MS;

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

/** A run that was stopped, and the follow-up that continued it. */
interface Link {
  run: Run;
  followup: StoredFollowup;
}

interface Dependencies {
  followups: Followups;
  agents: Agents;
  clock: Clock;
}

export class Continuation implements RunStage {
  constructor(private readonly deps: Dependencies) {}

  async settle(tx: Transaction, run: Run, { error, outlook = {} }: Ending): Promise<void> {
    const { followups, agents } = this.deps;
    const isLimit = error?.code === 'rate_limited';
    if (!isLimit && !outlook.isOverload) return;

    const earlier = await continuedRuns(tx, run);
    const heir = isLimit ? await this.#heirOf(tx, run, earlier) : undefined;
    // Work that its first agent would have waited with is not lost by having been handed over.
    const handedOver = earlier.filter(isHandOver).map((link) => link.run);
    const waits = [run, ...handedOver].some(
      ({ agent_id }) => agent_id !== null && agents.find(agent_id)?.on_limit === 'wait',
    );
    if (!heir && !waits) return;

    const refusal = await followups.refusal(tx, run);
    if (refusal) return tell(tx, run, 'followup_refused', refusal);
    const waker = await tx.followups.thatWoke(run);
    // A continuation that is stopped again is repeated as it is, not wrapped once more.
    const prompt = waker && !waker.watch ? waker.prompt : continuationPrompt(run);
    if (heir) await this.#handOver(tx, run, prompt, heir);
    else await this.#park(tx, run, prompt, outlook, waker);
  }

  async #heirOf(tx: Transaction, run: Run, earlier: Link[]): Promise<string | undefined> {
    const { agents } = this.deps;
    const fallback = run.agent_id && agents.find(run.agent_id)?.fallback_agent;
    if (!fallback) return undefined;
    // A person who gave the thread another agent during the run has chosen the heir.
    const { agent_id: current } = await requireThread(tx, run.thread_id);
    const heir = current === run.agent_id ? fallback : current;

    // Two agents that fall back on each other must not pass the work to and fro.
    const lastWait = earlier.findIndex((link) => !isHandOver(link));
    const spent = lastWait === -1 ? earlier : earlier.slice(0, lastWait);
    if (heir === run.agent_id || spent.some((link) => link.run.agent_id === heir)) return undefined;
    if (agents.isUsable(heir)) return heir;
    const message = `${heir} cannot take over from ${run.agent_id}: it is not configured, or not installed. See \`garyx doctor\`.`;
    await tell(tx, run, 'fallback_unavailable', message);
    return undefined;
  }

  async #handOver(tx: Transaction, run: Run, prompt: string, heir: string): Promise<void> {
    const { followups, agents, clock } = this.deps;
    const { thread_id, run_id, agent_id } = run;
    const thread = await requireThread(tx, thread_id);
    // The thread holds on to its sandbox, whatever the heir's own settings say.
    const sandboxed = thread.sandboxed || Boolean(agent_id && agents.find(agent_id)?.sandbox);
    const ownModel = heir !== thread.agent_id && { model: null, effort: null };
    await tx.threads.update(thread_id, { agent_id: heir, sandboxed, ...ownModel });

    const reason = `a usage limit stopped the agent ${agent_id}, whose work passes to ${heir}`;
    const content = { kind: 'fallback', prompt, reason, watch: null } as const;
    const followup = await followups.add(tx, { thread_id, run_id }, clock.now(), content);
    const message = `A usage limit stopped ${agent_id}. ${heir} takes over this thread, with its history.`;
    await tell(tx, run, 'handed_over', message);
    await fire(tx, followup);
  }

  async #park(
    tx: Transaction,
    run: Run,
    prompt: string,
    outlook: Outlook,
    waker: StoredFollowup | undefined,
  ): Promise<void> {
    const { followups, clock } = this.deps;
    const { thread_id, run_id } = run;
    const cause = outlook.isOverload ? OVERLOAD : LIMIT;
    const now = clock.now();
    const waitMs = cause === OVERLOAD ? overloadWaitAfter(waker) : UNKNOWN_WAIT_MS;
    const dueAt = Math.max(outlook.resetsAt ?? now + waitMs, now + SHORTEST_WAIT_MS);
    const content = { kind: cause.kind, prompt, reason: cause.reason, watch: null };
    const { schedule_id } = await followups.add(tx, { thread_id, run_id }, dueAt, content);
    const message =
      `${cause.name} stopped this run. It will be continued at ${isoTime(dueAt)}, ` +
      `unless you run \`garyx followup cancel ${schedule_id}\`.`;
    await tell(tx, run, 'waiting_for_limit', message);
  }
}

async function tell(tx: Transaction, { thread_id, run_id }: Run, code: string, message: string) {
  await tx.record({ type: 'notice', thread_id, run_id, code, message });
}

function isHandOver({ followup }: Link): boolean {
  return followup.kind === 'fallback';
}

/** The wait doubles while an overload lasts, since each attempt is a failed run in someone's chat. */
function overloadWaitAfter(waker: StoredFollowup | undefined): number {
  if (waker?.kind !== OVERLOAD.kind) return UNKNOWN_WAIT_MS;
  const lastWaitMs = Date.parse(waker.scheduled_for) - Date.parse(waker.created_at);
  return Math.min(2 * lastWaitMs, LONGEST_OVERLOAD_WAIT_MS);
}

/** The runs whose work this one carries on, the latest first. */
export async function continuedRuns(tables: Tables, last: Run): Promise<Link[]> {
  const links: Link[] = [];
  for (;;) {
    const later = links.at(-1)?.run ?? last;
    const followup = later.origin === 'followup' && (await tables.followups.thatWoke(later));
    if (!followup || followup.kind === 'scheduled') return links;
    const run = await tables.runs.get(followup.run_id);
    if (!run) return links;
    links.push({ run, followup });
  }
}

/** Whether a run has yet to end or, if it was parked, its continuation has. */
export async function isUnfinished(tables: Tables, runId: string): Promise<boolean> {
  const run = await tables.runs.get(runId);
  if (run?.status !== 'failed') return run?.ended_at === null;
  const followup = await tables.followups.continuationOf(runId);
  if (!followup) return false;
  return followup.woken_run_id === null || isUnfinished(tables, followup.woken_run_id);
}
