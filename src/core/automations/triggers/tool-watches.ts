// An automation that starts when a read-only tool's result changes. No model runs until then.

import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Clock } from '../../../base/clock.ts';
import { isoTime } from '../../../base/text.ts';
import type { Home } from '../../../config/home.ts';
import { explain, GaryxError } from '../../../protocol/errors.ts';
import { API_CHANNEL } from '../../../protocol/runs.ts';
import { qualifiedName } from '../../../protocol/words/tool-names.ts';
import type { Agents } from '../../agents/agents.ts';
import { type Attempt, digestOf, type Poll, type Poller } from '../../followups/watches/poller.ts';
import type { Cluster } from '../../journal/cluster.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { StoredAutomation } from '../../journal/tables/automations.ts';
import { requireThread } from '../../runs/queue.ts';
import { Denial, resultText } from '../../tools/tool-results.ts';
import { type AutomationRuns, ChangedMeanwhile, type Firing } from '../automation-runs.ts';

/** A watch that is known not to work is tried no more often than this. */
const BROKEN_PAUSE_MS = 60_000;
const OCCASION = { scheduled_for: null, missed: 0, trigger: 'watch' } as const;

type Watching = NonNullable<StoredAutomation['watching']>;

interface Dependencies {
  home: Home;
  store: Store;
  journal: Journal;
  agents: Agents;
  poller: Poller;
  automationRuns: AutomationRuns;
  cluster: Cluster;
  clock: Clock;
}

export class ToolWatches {
  constructor(private readonly deps: Dependencies) {}

  /** Calls the tool at once, so that a watch which cannot work is refused while a person looks. */
  async begin(automation: StoredAutomation): Promise<Watching | undefined> {
    const { schedule, paused } = automation;
    if (schedule.kind !== 'watch') return undefined;
    refuseRoundedNumbers(schedule.arguments);
    if (paused) return undefined;
    const { poller, clock } = this.deps;
    if (!(await this.#isHere(automation))) return { poll_at: isoTime(clock.now()) };
    try {
      const state = await poller.baseline(await this.#pollOf(automation, schedule));
      return { ...state, poll_at: isoTime(clock.now() + schedule.every_seconds * 1000) };
    } catch (error) {
      throw error instanceof Denial ? new GaryxError('invalid_request', error.message) : error;
    }
  }

  /** Puts the polls that are due in line, without waiting for them. */
  async pollDue(): Promise<number | undefined> {
    const { store, poller, clock } = this.deps;
    const { inLine } = poller;
    for (const { automation_id, poll_at } of await store.automations.watching()) {
      if (inLine.has(automation_id)) continue;
      if (Date.parse(poll_at) > clock.now()) return Date.parse(poll_at);
      const automation = await store.automations.get(automation_id);
      if (automation?.schedule.kind !== 'watch' || !(await this.#isHere(automation))) continue;
      poller.putInLine(automation_id, automation.schedule.server, async () => {
        await this.#poll(automation_id);
        const next = (await store.automations.get(automation_id))?.watching?.poll_at;
        return next === undefined ? undefined : Date.parse(next);
      });
    }
    return undefined;
  }

  async #poll(automationId: string): Promise<void> {
    const { automationRuns } = this.deps;
    const seen = await this.#claim(automationId);
    if (seen?.schedule.kind !== 'watch' || !seen.watching) return;
    // The result is still compared with the one that started the run, so no change is missed.
    if (await automationRuns.isBusy(seen)) return;

    const { schedule, watching } = seen;
    const attempt = await this.#attempt(seen, schedule);
    if (!attempt) return;
    const name = qualifiedName(schedule);

    if (!attempt.result) {
      const { failures, isHopeless } = attempt;
      if (!isHopeless || watching.isBroken) return this.#remember(seen, { failures });
      const message = `${name} cannot be polled, and is being tried again: ${attempt.error}`;
      const firing = firingOf(watching, () => ({ failures, isBroken: true }));
      await automationRuns.note(seen, firing, { outcome: 'failed', message });
      return;
    }

    const state = { digest: digestOf(attempt.result), failures: 0, isBroken: false };
    if (watching.digest && state.digest !== watching.digest) {
      // A change that made no run is kept for the next poll.
      const firing = firingOf(watching, (isQueued) => (isQueued ? state : { isBroken: true }));
      const cause = `the watched tool ${name} gave a different result`;
      const payload = { cause, text: resultText(attempt.result) };
      await automationRuns.fire(seen, { ...firing, payload });
    } else if (!watching.digest || watching.failures || watching.isBroken) {
      await this.#remember(seen, state);
    }
  }

  /** A poll whose thread or agent is gone fails as one whose tool is forbidden does. */
  #attempt(automation: StoredAutomation, watch: Poll['watch']): Promise<Attempt | undefined> {
    return this.#pollOf(automation, watch).then(
      (poll) => this.deps.poller.attempt(poll, automation.watching?.failures ?? 0),
      (error) => {
        if (!explain(error)) throw error;
        return { error: error.message, failures: 0, isHopeless: true };
      },
    );
  }

  /** Moves the next poll on. In a team, the node that does so is the one that polls. */
  #claim(automationId: string): Promise<StoredAutomation | undefined> {
    return this.deps.journal.commit(async (tx) => {
      const automation = await tx.automations.get(automationId);
      if (automation?.schedule.kind !== 'watch') return undefined;
      const { schedule, watching } = automation;
      if (!watching || watching.poll_at > tx.now) return undefined;
      const shortestMs = watching.isBroken ? BROKEN_PAUSE_MS : 0;
      const pauseMs = Math.max(schedule.every_seconds * 1000, shortestMs);
      const poll_at = isoTime(Date.parse(tx.now) + pauseMs);
      await tx.automations.save({ ...automation, watching: { ...watching, poll_at } });
      return automation;
    });
  }

  #remember(seen: StoredAutomation, state: Partial<Watching>): Promise<void> {
    return this.deps.journal.commit(async (tx) => {
      const current = await tx.automations.get(seen.automation_id);
      if (!current?.watching || current.revision !== seen.revision) return;
      await tx.automations.save({ ...current, watching: { ...current.watching, ...state } });
    });
  }

  /** A tool is polled where the automation's folder is. With none, any node will do. */
  async #isHere({ thread_id, workspace_dir, node_id }: StoredAutomation): Promise<boolean> {
    const { store, cluster } = this.deps;
    const thread = thread_id ? await store.threads.get(thread_id) : undefined;
    const owner = thread ? thread.node_id : workspace_dir && node_id;
    return !owner || owner === cluster.nodeId;
  }

  /** A poll is bound by the rules of the agent that it would wake. */
  async #pollOf(automation: StoredAutomation, watch: Poll['watch']): Promise<Poll> {
    const { store, agents } = this.deps;
    const { automation_id, thread_id, sender } = automation;
    const site = thread_id ? await requireThread(store, thread_id) : automation;
    const agentId = site.agent_id ?? agents.defaultId();
    const workspaceDir =
      site.workspace_dir ?? agents.get(agentId).workspace_dir ?? (await this.#emptyFolder());
    const where = { threadId: thread_id ?? '', runId: '', workspaceDir };
    const identity = { ...where, agentId, channel: API_CHANNEL, sender };
    return { identity, watch, scheduleId: automation_id };
  }

  async #emptyFolder(): Promise<string> {
    const folder = join(this.deps.home.scratch, 'watches');
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }
}

function firingOf(seen: Watching, change: (isQueued: boolean) => Partial<Watching>): Firing {
  return {
    occasion: OCCASION,
    async spend(_tx, { watching }, { outcome }) {
      if (!watching || watching.digest !== seen.digest) throw new ChangedMeanwhile();
      return { watching: { ...watching, ...change(outcome === 'queued') } };
    },
  };
}

/** The API reads its bodies with JSON.parse, and a rounded id would watch the wrong thing. */
function refuseRoundedNumbers(args: unknown): void {
  JSON.stringify(args, (key, value) => {
    if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
    const message = `The number at "${key}" is too long to be kept exactly. Give it as text.`;
    throw new GaryxError('invalid_request', message);
  });
}
