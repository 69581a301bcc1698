// A watch is a follow-up that can fire early. The gateway polls a tool for it, and no model runs.

import { hash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { untilAborted } from '../../base/abort.ts';
import type { Clock } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import type { Logger } from '../../base/logger.ts';
import { formatJson, parseJson, RawJson, stringifyJson } from '../../base/raw-json.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Watch } from '../../protocol/followups.ts';
import { qualifiedName } from '../../protocol/tool-names.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal } from '../journal/journal.ts';
import type { Scheduler } from '../journal/scheduler.ts';
import type { Store, StoredFollowup, WatchState } from '../journal/store.ts';
import type { Finding } from '../runs/prompts.ts';
import type { Grant, RunIdentity } from '../tools/grants.ts';
import { isListedReadOnly, verdictOn } from '../tools/policy.ts';
import type { ToolCalls } from '../tools/tool-calls.ts';
import { Denial, resultText, type ToolResult } from '../tools/tool-results.ts';
import type { Upstreams } from '../tools/upstreams.ts';
import { fire } from './followups.ts';

const MAX_POLLS_AT_ONCE = 64;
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
  readonly #polling = new Map<string, Promise<void>>();
  readonly #stopper = new AbortController();

  constructor(private readonly deps: Dependencies) {
    // The audit and the request each listen.
    setMaxListeners(2 * MAX_POLLS_AT_ONCE, this.#stopper.signal);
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

  /** Starts the polls that are due, without waiting for them: a slow server delays no other. */
  async pollDue(): Promise<number | undefined> {
    const { store, cluster, clock } = this.deps;
    const wasPolling = new Set(this.#polling.keys());
    for (const followup of await store.followups.nextToPoll(
      MAX_POLLS_AT_ONCE + 1,
      cluster.nodeId,
    )) {
      const { schedule_id, poll_at, watch } = followup;
      if (wasPolling.has(schedule_id) || !poll_at || !watch) continue;
      if (Date.parse(poll_at) > clock.now()) return Date.parse(poll_at);
      // The end of any poll brings the scheduler back.
      if (this.#polling.size >= MAX_POLLS_AT_ONCE) break;
      this.#polling.set(schedule_id, this.#pollAndRelease(followup, watch));
    }
    return undefined;
  }

  async stop(): Promise<void> {
    this.#stopper.abort(new Error('The gateway is stopping.'));
    await Promise.all(this.#polling.values());
  }

  async #pollAndRelease(followup: StoredFollowup, watch: Watch) {
    const { scheduler, clock, log } = this.deps;
    let pause = 0;
    try {
      await this.#poll(followup, watch, this.#stopper.signal);
    } catch (err) {
      log.error({ err, schedule_id: followup.schedule_id }, 'A poll could not be recorded');
      pause = RETRY_MS;
    }
    this.#polling.delete(followup.schedule_id);
    scheduler.expect(clock.now() + pause);
  }

  async #poll(followup: StoredFollowup, watch: Watch, signal: AbortSignal): Promise<void> {
    const { schedule_id, watch_state: state } = followup;
    const identity = await this.#identityOf(followup);
    if (!identity || !state) return;

    let finding: Finding | undefined;
    let failures = 0;
    try {
      finding = judge(watch, state, await this.#call(identity, watch, schedule_id, signal));
    } catch (error) {
      if (signal.aborted) return;
      failures = state.failures + 1;
      const givesUp = error instanceof Denial || failures >= FAILURES_BEFORE_WAKING;
      if (givesUp) finding = { kind: 'failed', output: messageOf(error) };
    }

    const { journal } = this.deps;
    await journal.commit(async (tx) => {
      const isPending = (await tx.followups.get(schedule_id))?.woken_run_id === null;
      if (!isPending) return;
      if (finding) return fire(tx, followup, finding);
      const nextPoll = isoTime(Date.parse(tx.now) + watch.every_seconds * 1000);
      await tx.followups.setWatchState(schedule_id, { ...state, failures }, nextPoll);
    });
  }

  /** A poll is traced to the run that set the watch, and bound by the rules of that run's agent. */
  async #identityOf({ thread_id, run_id }: StoredFollowup): Promise<RunIdentity | undefined> {
    const { threads, runs } = this.deps.store;
    const [thread, run] = [await threads.get(thread_id), await runs.get(run_id)];
    if (!thread || !run?.agent_id) return undefined;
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
      const verdict = verdictOn(config.current, identity.agentId, found);
      if (verdict !== 'allow' || !servers.includes(watch.server)) {
        throw new Denial(`${name} cannot be watched: it is not allowed outright.`);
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
