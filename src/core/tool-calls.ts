import type { LiveConfig } from '../config/live.ts';
import { GaryxError, messageOf } from '../protocol/errors.ts';
import { isoTime, truncate } from '../protocol/text.ts';
import type { ToolCall, ToolOutcome } from '../protocol/tool-calls.ts';
import { untilAborted } from './abort.ts';
import type { Approvals } from './approvals.ts';
import type { Clock } from './clock.ts';
import { argumentsExcerpt, resultExcerpt } from './excerpts.ts';
import type { Grant, RunIdentity } from './grants.ts';
import { newId } from './ids.ts';
import type { Journal } from './journal.ts';
import { type ToolName, type Verdict, verdictOn } from './policy.ts';
import { Denial, type ToolResult, textOf, toolFailure } from './tool-results.ts';

export const MAX_CALLS_IN_FLIGHT = 256;
const LONGEST_TOOL_NAME = 256;
const REMINDER_MS = 10_000;

export interface ToolRequest extends ToolName {
  arguments: unknown;
  /** Aborts when the caller cancels. */
  signal?: AbortSignal;
  /** Called again and again, counting from 1, while the call waits for a person's answer. */
  onStillWaiting?(count: number): void;
}

type Invoke<Result> = (signal: AbortSignal) => Promise<Result>;

interface Dependencies {
  journal: Journal;
  config: LiveConfig;
  approvals: Approvals;
  clock: Clock;
}

/** The one path for tool calls, built-in or upstream: grant, policy, call, audit row, reply. */
export class ToolCalls {
  readonly #inFlight = new WeakMap<Grant, Set<Promise<unknown>>>();

  constructor(private readonly deps: Dependencies) {}

  /** Whether a run's agent is shown a tool at all. */
  isVisible(grant: Grant, name: ToolName): boolean {
    return this.#verdict(grant, name) !== 'deny';
  }

  /** Settles as `invoke` does, or with a refusal, but only once the audit row is committed. */
  async perform<Result extends ToolResult>(
    grant: Grant,
    request: ToolRequest,
    invoke: Invoke<Result>,
  ) {
    grant.signal.throwIfAborted();
    const calls = this.#inFlight.get(grant) ?? new Set();
    this.#inFlight.set(grant, calls);

    const call = this.#call(grant, request, calls.size < MAX_CALLS_IN_FLIGHT ? invoke : undefined);
    calls.add(call);
    try {
      return await call;
    } catch (error) {
      if (error instanceof Denial) return toolFailure(error.message);
      throw error;
    } finally {
      calls.delete(call);
    }
  }

  /** A call that the gateway makes for a watch. It is audited, but is no event of the thread. */
  poll(
    identity: RunIdentity,
    scheduleId: string | null,
    request: ToolRequest,
    invoke: Invoke<ToolResult>,
  ) {
    const { journal, config } = this.deps;
    const row = { ...this.#newRow(identity, request), schedule_id: scheduleId };
    const store = (ended: ToolCall) =>
      journal.commit((tx) => tx.toolCalls.insert([config.redactor.json(ended)]));
    return this.#audited(row, [request.signal], invoke, store);
  }

  isBusy(grant: Grant): boolean {
    return Boolean(this.#inFlight.get(grant)?.size);
  }

  /** Resolves once the run's calls are all on record. Revoking its grant hurries them. */
  async settled(grant: Grant): Promise<void> {
    await Promise.allSettled(this.#inFlight.get(grant) ?? []);
  }

  #call<Result extends ToolResult>(
    grant: Grant,
    request: ToolRequest,
    invoke: Invoke<Result> | undefined,
  ) {
    const { journal } = this.deps;
    const row = this.#newRow(grant, request);
    const { thread_id, run_id, call_id, server, tool } = row;
    const ids = { thread_id, run_id, call_id };
    const started = journal.append({
      type: 'tool_started',
      ...ids,
      server,
      tool,
      arguments: row.arguments,
    });

    const guarded = async (signal: AbortSignal) => {
      // Nothing runs off the record, whether the disk is full or the gateway is about to crash.
      await started;
      if (!invoke) throw tooManyCalls();
      if (this.#verdict(grant, request) !== 'allow') {
        await this.#authorize(grant, request, row, signal);
      }
      signal.throwIfAborted();
      return invoke(signal);
    };
    const store = (ended: ToolCall, result: string) => {
      const { outcome, duration_ms } = ended;
      return journal.append({ type: 'tool_ended', ...ids, outcome, result, duration_ms }, ended);
    };
    return this.#audited(row, [grant.signal, request.signal], guarded, store);
  }

  async #authorize(grant: Grant, request: ToolRequest, row: OpenRow, signal: AbortSignal) {
    if (this.#verdict(grant, request) === 'ask') {
      const { approvalId, refusal } = await this.#ask(grant, request, signal);
      row.approval_id = approvalId;
      if (refusal) throw new Denial(refusal);
    }
    // After the wait, during which the rules may have changed.
    if (this.#verdict(grant, request) === 'deny') {
      throw new Denial(`The user's rules deny ${row.server}.${row.tool}. It was not called.`);
    }
  }

  #ask(grant: Grant, request: ToolRequest, signal: AbortSignal) {
    const { approvals, clock } = this.deps;
    let stopReminding = () => {};
    const remindLater = (count: number) => {
      stopReminding = clock.after(REMINDER_MS, () => {
        request.onStillWaiting?.(count);
        remindLater(count + 1);
      });
    };
    remindLater(1);
    return approvals.request(grant, request, signal).finally(() => stopReminding());
  }

  #verdict({ agentId }: Grant, name: ToolName): Verdict {
    return verdictOn(this.deps.config.current, agentId, name);
  }

  #newRow(identity: RunIdentity, request: ToolRequest): OpenRow {
    const { config, clock } = this.deps;
    return {
      call_id: newId('call'),
      thread_id: identity.threadId,
      run_id: identity.runId,
      channel: identity.channel,
      sender: identity.sender,
      agent_id: identity.agentId,
      server: request.server,
      tool: truncate(request.tool, LONGEST_TOOL_NAME),
      arguments: argumentsExcerpt(request.arguments, config.redactor),
      approval_id: null,
      schedule_id: null,
      started_at: isoTime(clock.now()),
    };
  }

  async #audited<Result extends ToolResult>(
    row: OpenRow,
    signals: (AbortSignal | undefined)[],
    invoke: Invoke<Result>,
    store: (ended: ToolCall, result: string) => Promise<void>,
  ): Promise<Result> {
    const stopwatch = performance.now();
    const finish = (outcome: ToolOutcome, text: string) => {
      const duration_ms = Math.round((performance.now() - stopwatch) * 10) / 10;
      const result = resultExcerpt(text, this.deps.config.redactor);
      return store(
        { ...row, outcome, duration_ms, error: outcome === 'ok' ? null : result },
        result,
      );
    };

    let result: Result;
    try {
      result = await untilAborted(signals, invoke);
    } catch (error) {
      const failure = error instanceof Denial ? 'denied' : 'error';
      await finish(
        signals.some((signal) => signal?.aborted) ? 'cancelled' : failure,
        messageOf(error),
      );
      throw error;
    }
    await finish(result.isError === true ? 'error' : 'ok', textOf(result)).catch((error) => {
      const message = `The call ran, but its result is withheld. ${messageOf(error)}`;
      throw new GaryxError('storage_failed', message);
    });
    return result;
  }
}

type OpenRow = Omit<ToolCall, 'outcome' | 'error' | 'duration_ms'>;

function tooManyCalls(): GaryxError {
  return new GaryxError(
    'limit_reached',
    `A run may have ${MAX_CALLS_IN_FLIGHT} tool calls in flight. Wait for some to end.`,
  );
}
