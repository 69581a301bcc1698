// Calls that the gateway makes by itself, to see whether a tool's result has changed. An agent's
// watches and a person's automations share it, so both have the same rules, audit and fair turns.

import { hash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { untilAborted } from '../../../base/abort.ts';
import { type Clock, pause } from '../../../base/clock.ts';
import { messageOf } from '../../../base/errors.ts';
import { isObject } from '../../../base/json.ts';
import type { Logger } from '../../../base/logger.ts';
import { parseJson, RawJson, stringifyJson } from '../../../base/raw-json.ts';
import type { LiveConfig } from '../../../config/live.ts';
import { explain, GaryxError } from '../../../protocol/errors.ts';
import type { Watch } from '../../../protocol/followups.ts';
import { qualifiedName } from '../../../protocol/words/tool-names.ts';
import type { Scheduler } from '../../journal/scheduler.ts';
import type { WatchState } from '../../journal/tables/followups.ts';
import type { RunIdentity } from '../../tools/grants.ts';
import { isReadOnly } from '../../tools/policy.ts';
import type { ToolCalls } from '../../tools/tool-calls.ts';
import { Denial, resultText, type ToolResult } from '../../tools/tool-results.ts';
import type { Upstreams } from '../../tools/upstreams.ts';
import { PollQueue } from './poll-queue.ts';

const MOST_FAILURES = 5;
const MAX_ARGUMENTS_LENGTH = 32_000;
const RETRY_MS = 5000;

export interface Poll {
  identity: RunIdentity;
  watch: Pick<Watch, 'server' | 'tool' | 'arguments'>;
  /** The watch or automation that it is for, once that has an id. */
  scheduleId: string | null;
}

export type Attempt =
  | { result: ToolResult }
  | { result?: undefined; error: string; failures: number; isHopeless: boolean };

interface Dependencies {
  config: LiveConfig;
  upstreams: Upstreams;
  toolCalls: ToolCalls;
  scheduler: Scheduler;
  clock: Clock;
  log: Logger;
}

export class Poller {
  /** The polls that are in line or under way, by schedule id. */
  readonly #polling = new Map<string, Promise<void>>();
  readonly #queue = new PollQueue();
  readonly #stopper = new AbortController();

  constructor(private readonly deps: Dependencies) {
    // Each poll under way listens, and the queue limits those.
    setMaxListeners(0, this.#stopper.signal);
  }

  get inLine(): Set<string> {
    return new Set(this.#polling.keys());
  }

  /** Calls the tool once, for the result that later ones are compared with. */
  async baseline(poll: Poll, signal = this.#stopper.signal): Promise<WatchState> {
    if (stringifyJson(poll.watch.arguments).length > MAX_ARGUMENTS_LENGTH) {
      const message = `A watch's arguments may take ${MAX_ARGUMENTS_LENGTH} characters of JSON.`;
      throw new GaryxError('too_large', message);
    }
    try {
      return { digest: digestOf(await this.#call(poll, signal)), failures: 0 };
    } catch (error) {
      if (error instanceof Denial) throw error;
      const message = `Nothing was scheduled, since the first call of the tool failed: ${messageOf(error)}`;
      throw new GaryxError('unavailable', message);
    }
  }

  /** Has `work` done in the server's turn. It gives the time of the next poll, if there is one. */
  putInLine(scheduleId: string, server: string, work: () => Promise<number | undefined>): void {
    this.#polling.set(scheduleId, this.#inTurn(scheduleId, server, work));
  }

  /** Undefined if the gateway is stopping. `failures` is how many there have been in a row. */
  async attempt(poll: Poll, failures: number): Promise<Attempt | undefined> {
    const { signal } = this.#stopper;
    try {
      return { result: await this.#call(poll, signal) };
    } catch (error) {
      if (signal.aborted) return undefined;
      if (explain(error)?.code === 'storage_failed') throw error;
      // A poll that gave way to runs says nothing of its server.
      const total = failures + (explain(error)?.code === 'limit_reached' ? 0 : 1);
      const isHopeless = error instanceof Denial || total >= MOST_FAILURES;
      return { error: messageOf(error), failures: total, isHopeless };
    }
  }

  async stop(): Promise<void> {
    this.#stopper.abort(new Error('The gateway is stopping.'));
    await Promise.all(this.#polling.values());
  }

  async #inTurn(schedule_id: string, server: string, work: () => Promise<number | undefined>) {
    const { scheduler, clock, log } = this.deps;
    const { signal } = this.#stopper;
    let nextPoll: number | undefined;
    try {
      nextPoll = await this.#queue.run(server, async () => (signal.aborted ? undefined : work()));
    } catch (err) {
      log.error({ err, schedule_id }, 'A poll could not be recorded');
      await pause(clock, RETRY_MS, signal);
      nextPoll = clock.now();
    }
    this.#polling.delete(schedule_id);
    if (nextPoll !== undefined) scheduler.expect(nextPoll);
  }

  /** The rules are checked on every poll, since the config and the server can both change. */
  async #call({ identity, watch, scheduleId }: Poll, signal: AbortSignal) {
    const { upstreams, toolCalls, config } = this.deps;
    // With no thread, the connection is the automation's own.
    const requester = { ...identity, threadId: identity.threadId || String(scheduleId) };
    // The audit needs the tool's own name. A failure to find it is the poll's failure.
    const lookUp = untilAborted(signal, () =>
      upstreams.findTool(requester, watch.server, watch.tool),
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
      if (!isReadOnly(config.current, found)) {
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

/** The order of keys is no change, and neither is `_meta` or another spelling of a number. */
export function digestOf({ content, structuredContent }: ToolResult): string {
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
