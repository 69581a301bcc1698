// A watch is a follow-up that can fire early. The gateway polls a tool for it, and no model runs.

import { hash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { untilAborted } from '../../base/abort.ts';
import { type Clock, pause } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import type { Logger } from '../../base/logger.ts';
import { formatJson, parseJson, RawJson, stringifyJson } from '../../base/raw-json.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import { explain, GaryxError } from '../../protocol/errors.ts';
import type { Watch } from '../../protocol/followups.ts';
import { qualifiedName } from '../../protocol/tool-names.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal } from '../journal/journal.ts';
import type { Scheduler } from '../journal/scheduler.ts';
import type { Store, StoredFollowup, WatchState } from '../journal/store.ts';
import type { Finding } from '../runs/prompts.ts';
import type { Grant, RunIdentity } from '../tools/grants.ts';
import { isListedReadOnly } from '../tools/policy.ts';
import type { ToolCalls } from '../tools/tool-calls.ts';
import { Denial, resultText, type ToolResult } from '../tools/tool-results.ts';
import type { Upstreams } from '../tools/upstreams.ts';
import { fire } from './followups.ts';
import { PollQueue } from './poll-queue.ts';

/** How many polls are put in line before other work gets its turn. */
const QUEUEING_BATCH = 256;
const FAILURES_BEFORE_WAKING = 5;
const MAX_ARGUMENTS_LENGTH = 32_000;
const RETRY_MS = 5000;

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  upstreams: Upstreams;
  toolCalls: ToolCalls;
  scheduler: Scheduler;
  cluster: Cluster;
  clock: Clock;
  log: Logger;
}

export class Watches {
  /** The polls that are in line or under way, by schedule id. */
  readonly #polling = new Map<string, Promise<void>>();
  readonly #queue = new PollQueue();
  readonly #stopper = new AbortController();

  constructor(private readonly deps: Dependencies) {
    // Each poll under way listens, and the queue limits those.
    setMaxListeners(0, this.#stopper.signal);
  }

  /** Calls the tool once, for the result that later ones are compared with. */
  async baseline(grant: Grant, watch: Watch, signal: AbortSignal): Promise<WatchState> {
    if (stringifyJson(watch.arguments).length > MAX_ARGUMENTS_LENGTH) {
      const message = `A watch's arguments may take ${MAX_ARGUMENTS_LENGTH} characters of JSON.`;
      throw new GaryxError('too_large', message);
    }
    if (!grant.servers.includes(watch.server)) {
      const usable = grant.servers.join(', ') || 'none';
      throw new Denial(`"${watch.server}" cannot be watched. The servers that can: ${usable}.`);
    }
    try {
      return { digest: digestOf(await this.#call(grant, watch, null, signal)), failures: 0 };
    } catch (error) {
      if (error instanceof Denial) throw error;
      const message = `Nothing was scheduled, since the first call of the tool failed: ${messageOf(error)}`;
      throw new GaryxError('unavailable', message);
    }
  }

  /** Puts the polls that are due in line, without waiting for them. */
  async pollDue(): Promise<number | undefined> {
    const { store, cluster, clock } = this.deps;
    const wasPolling = new Set(this.#polling.keys());
    const limit = wasPolling.size + QUEUEING_BATCH;
    const soonest = await store.followups.nextToPoll(limit, cluster.nodeId);
    for (const { schedule_id, poll_at } of soonest) {
      if (wasPolling.has(schedule_id)) continue;
      if (Date.parse(poll_at) > clock.now()) return Date.parse(poll_at);
      const server = (await store.followups.get(schedule_id))?.watch?.server;
      if (server) this.#polling.set(schedule_id, this.#pollInTurn(schedule_id, server));
    }
    return soonest.length === limit ? clock.now() : undefined;
  }

  async stop(): Promise<void> {
    this.#stopper.abort(new Error('The gateway is stopping.'));
    await Promise.all(this.#polling.values());
  }

  async #pollInTurn(schedule_id: string, server: string): Promise<void> {
    const { scheduler, clock, log } = this.deps;
    const { signal } = this.#stopper;
    let nextPoll: number | undefined;
    try {
      nextPoll = await this.#queue.run(server, () => this.#poll(schedule_id, signal));
    } catch (err) {
      log.error({ err, schedule_id }, 'A poll could not be recorded');
      await pause(clock, RETRY_MS, signal);
      nextPoll = clock.now();
    }
    this.#polling.delete(schedule_id);
    if (nextPoll !== undefined) scheduler.expect(nextPoll);
  }

  /** Gives the time of the watch's next poll, if it has one. */
  async #poll(scheduleId: string, signal: AbortSignal): Promise<number | undefined> {
    // While it waited in line, the watch may have ended.
    const followup = signal.aborted ? undefined : await this.deps.store.followups.get(scheduleId);
    if (!followup?.poll_at) return;
    const { watch, watch_state: state } = followup;
    const identity = await this.#identityOf(followup);
    if (!identity || !watch || !state) return;

    let finding: Finding | undefined;
    let failures = 0;
    try {
      finding = judge(watch, state, await this.#call(identity, watch, scheduleId, signal));
    } catch (error) {
      if (signal.aborted) return;
      if (explain(error)?.code === 'storage_failed') throw error;
      // A poll that gave way to runs says nothing of its server.
      failures = state.failures + (explain(error)?.code === 'limit_reached' ? 0 : 1);
      const givesUp = error instanceof Denial || failures >= FAILURES_BEFORE_WAKING;
      if (givesUp) finding = { kind: 'failed', output: messageOf(error) };
    }

    const { journal } = this.deps;
    return journal.commit(async (tx) => {
      const isPending = (await tx.followups.get(scheduleId))?.woken_run_id === null;
      if (!isPending) return;
      if (finding) return void (await fire(tx, followup, finding));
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

  /** The rules are checked on every poll, since the config and the server can both change. */
  async #call(identity: RunIdentity, watch: Watch, scheduleId: string | null, signal: AbortSignal) {
    const { upstreams, toolCalls, config } = this.deps;
    // The audit needs the tool's own name. A failure to find it is the poll's failure.
    const lookUp = untilAborted(signal, () =>
      upstreams.findTool(identity, watch.server, watch.tool),
    );
    const args = RawJson.of(watch.arguments);
    const request = { name: await lookUp.catch(() => watch), arguments: args, signal };

    const result = await toolCalls.poll(identity, scheduleId, request, async () => {
      const found = await lookUp;
      const name = qualifiedName(watch);
      const servers = config.current.agents[identity.agentId]?.mcp_servers ?? [watch.server];
      if (!servers.includes(watch.server)) {
        throw new Denial(`${name} cannot be watched: the agent no longer has that server.`);
      }
      if (!found.readOnly && !isListedReadOnly(config.current, found)) {
        throw new Denial(
          `${name} cannot be watched: its server does not mark it read-only. If it is, the user ` +
            `can list it in mcp_servers.${watch.server}.read_only_tools.`,
        );
      }
      return found.call(args, signal);
    });
    if (result.isError === true) throw new Error(resultText(result));
    return result;
  }
}

/** With `until`, other changes are what the agent asked to sleep through. */
function judge({ until }: Watch, { digest }: WatchState, result: ToolResult): Finding | undefined {
  const output = resultText(result);
  if (until === undefined)
    return digestOf(result) === digest ? undefined : { kind: 'changed', output };
  const structured = result.structuredContent ? formatJson(result.structuredContent) : '';
  if (output.includes(until)) return { kind: 'matched', output };
  return structured.includes(until) ? { kind: 'matched', output: structured } : undefined;
}

/** The order of keys is no change, and neither is `_meta` or another spelling of a number. */
function digestOf({ content, structuredContent }: ToolResult): string {
  const canonical = (value: unknown): unknown => {
    if (value instanceof RawJson) return fitsDouble(value.text) ? Number(value.text) : value;
    if (Array.isArray(value)) return value.map(canonical);
    if (!isObject(value)) return value;
    const keys = Object.keys(value).filter((key) => key !== '_meta');
    return Object.fromEntries(keys.sort().map((key) => [key, canonical(value[key])]));
  };
  const parsed = parseJson(stringifyJson([content, structuredContent]));
  return hash('sha256', stringifyJson(canonical(parsed)));
}

/** A double holds 15 digits for sure. Past those, two ids may be one number to JavaScript. */
function fitsDouble(json: string): boolean {
  return /^-?[\d.]{1,15}([eE]|$)/.test(json);
}
