// A watch is a follow-up that can fire early. The gateway polls a tool for it, and no model runs.

import type { Clock } from '../../../base/clock.ts';
import { formatJson } from '../../../base/raw-json.ts';
import { isoTime } from '../../../base/text.ts';
import type { Watch } from '../../../protocol/followups.ts';
import type { Cluster } from '../../journal/cluster.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { StoredFollowup, WatchState } from '../../journal/tables/followups.ts';
import type { Finding } from '../../runs/prompts.ts';
import type { Grant, RunIdentity } from '../../tools/grants.ts';
import { Denial, resultText, type ToolResult } from '../../tools/tool-results.ts';
import { fire } from '../followups.ts';
import { digestOf, type Poller } from './poller.ts';

/** How many polls are put in line before other work gets its turn. */
const QUEUEING_BATCH = 256;

interface Dependencies {
  store: Store;
  journal: Journal;
  poller: Poller;
  cluster: Cluster;
  clock: Clock;
}

export class Watches {
  constructor(private readonly deps: Dependencies) {}

  async baseline(grant: Grant, watch: Watch, signal: AbortSignal): Promise<WatchState> {
    if (!grant.servers.includes(watch.server)) {
      const usable = grant.servers.join(', ') || 'none';
      throw new Denial(`"${watch.server}" cannot be watched. The servers that can: ${usable}.`);
    }
    return this.deps.poller.baseline({ identity: grant, watch, scheduleId: null }, signal);
  }

  /** Puts the polls that are due in line, without waiting for them. */
  async pollDue(): Promise<number | undefined> {
    const { store, poller, cluster, clock } = this.deps;
    const { inLine } = poller;
    const limit = inLine.size + QUEUEING_BATCH;
    const soonest = await store.followups.nextToPoll(limit, cluster.nodeId);
    for (const { schedule_id, poll_at } of soonest) {
      if (inLine.has(schedule_id)) continue;
      if (Date.parse(poll_at) > clock.now()) return Date.parse(poll_at);
      const server = (await store.followups.get(schedule_id))?.watch?.server;
      if (server) poller.putInLine(schedule_id, server, () => this.#poll(schedule_id));
    }
    return soonest.length === limit ? clock.now() : undefined;
  }

  /** Gives the time of the watch's next poll, if it has one. */
  async #poll(scheduleId: string): Promise<number | undefined> {
    const { store, journal, poller } = this.deps;
    // While it waited in line, the watch may have ended.
    const followup = await store.followups.get(scheduleId);
    if (!followup?.poll_at) return;
    const { watch, watch_state: state } = followup;
    const identity = await this.#identityOf(followup);
    if (!identity || !watch || !state) return;

    const attempt = await poller.attempt({ identity, watch, scheduleId }, state.failures);
    if (!attempt) return;
    const failures = attempt.result ? 0 : attempt.failures;
    const finding = attempt.result
      ? judge(watch, state, attempt.result)
      : attempt.isHopeless && { kind: 'failed' as const, output: attempt.error };

    return journal.commit(async (tx) => {
      const isPending = (await tx.followups.get(scheduleId))?.woken_run_id === null;
      if (!isPending) return;
      if (finding) {
        await fire(tx, followup, finding);
        return;
      }
      const nextPoll = Date.parse(tx.now) + watch.every_seconds * 1000;
      await tx.followups.setWatchState(scheduleId, { ...state, failures }, isoTime(nextPoll));
      return nextPoll;
    });
  }

  /** A poll is traced to the run that set the watch, and bound by the rules of that run's agent. */
  async #identityOf({ thread_id, run_id }: StoredFollowup): Promise<RunIdentity | undefined> {
    const { threads, runs } = this.deps.store;
    const [thread, run] = [await threads.get(thread_id), await runs.get(run_id)];
    if (!run?.agent_id || thread?.node_id !== this.deps.cluster.nodeId) return undefined;
    return {
      threadId: thread_id,
      runId: run_id,
      agentId: run.agent_id,
      channel: run.channel,
      sender: run.sender,
      workspaceDir: thread.workspace_dir,
    };
  }
}

/** With `until`, other changes are what the agent asked to sleep through. */
function judge({ until }: Watch, { digest }: WatchState, result: ToolResult): Finding | undefined {
  const output = resultText(result);
  if (until === undefined) {
    return digestOf(result) === digest ? undefined : { kind: 'changed', output };
  }
  const structured = result.structuredContent ? formatJson(result.structuredContent) : '';
  if (output.includes(until)) return { kind: 'matched', output };
  return structured.includes(until) ? { kind: 'matched', output: structured } : undefined;
}
