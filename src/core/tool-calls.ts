import type { Redactor } from '../config/redactor.ts';
import { GaryxError, messageOf } from '../protocol/errors.ts';
import { isoTime, truncate } from '../protocol/text.ts';
import type { ToolOutcome } from '../protocol/tool-calls.ts';
import type { Clock } from './clock.ts';
import { argumentsExcerpt, resultExcerpt } from './excerpts.ts';
import type { Grant } from './grants.ts';
import { newId } from './ids.ts';
import type { Journal } from './journal.ts';

export const MAX_CALLS_IN_FLIGHT = 256;
const LONGEST_TOOL_NAME = 256;

export interface ToolRequest {
  server: string;
  /** The name that the server itself uses, whatever alias the agent called. */
  tool: string;
  arguments: unknown;
  /** Aborts when the caller cancels. */
  signal?: AbortSignal;
}

/** As much of an MCP result as the record needs. It comes from an upstream, so may be anything. */
export interface ToolResult {
  isError?: unknown;
  content?: unknown;
  structuredContent?: unknown;
}

interface Dependencies {
  journal: Journal;
  redactor: Redactor;
  clock: Clock;
}

/** The one path for tool calls, built-in or upstream: grant, call, audit row, reply. */
export class ToolCalls {
  readonly #inFlight = new WeakMap<Grant, Set<Promise<unknown>>>();

  constructor(private readonly deps: Dependencies) {}

  /** Settles as `invoke` does, but only once the audit row is committed. */
  async perform<Result extends ToolResult>(
    grant: Grant,
    request: ToolRequest,
    invoke: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    grant.signal.throwIfAborted();
    const calls = this.#inFlight.get(grant) ?? new Set();
    this.#inFlight.set(grant, calls);

    const call = this.#audited(grant, request, calls.size < MAX_CALLS_IN_FLIGHT ? invoke : refuse);
    calls.add(call);
    try {
      return await call;
    } finally {
      calls.delete(call);
    }
  }

  isBusy(grant: Grant): boolean {
    return Boolean(this.#inFlight.get(grant)?.size);
  }

  /** Resolves once the run's calls are all on record. Revoking its grant hurries them. */
  async settled(grant: Grant): Promise<void> {
    await Promise.allSettled(this.#inFlight.get(grant) ?? []);
  }

  async #audited<Result extends ToolResult>(
    grant: Grant,
    request: ToolRequest,
    invoke: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const { started, finish } = this.#begin(grant, request);
    let result: Result;
    try {
      // Nothing runs off the record, whether the disk is full or the gateway is about to crash.
      await started;
      result = await untilAborted([grant.signal, request.signal], invoke);
    } catch (error) {
      const cancelled = grant.signal.aborted || request.signal?.aborted;
      await finish(cancelled ? 'cancelled' : 'error', messageOf(error));
      throw error;
    }
    await finish(result.isError === true ? 'error' : 'ok', textOf(result)).catch((error) => {
      const message = `The call ran, but its result is withheld. ${messageOf(error)}`;
      throw new GaryxError('storage_failed', message);
    });
    return result;
  }

  /** Records the start of a call, and gives the function that records its end. */
  #begin(grant: Grant, request: ToolRequest) {
    const { journal, redactor, clock } = this.deps;
    const ids = { thread_id: grant.threadId, run_id: grant.runId, call_id: newId('call') };
    const call = {
      ...ids,
      server: request.server,
      tool: truncate(request.tool, LONGEST_TOOL_NAME),
      arguments: argumentsExcerpt(request.arguments, redactor),
    };
    const started_at = isoTime(clock.now());
    const stopwatch = performance.now();
    const started = journal.append({ type: 'tool_started', ...call });

    const finish = (outcome: ToolOutcome, text: string) => {
      const duration_ms = Math.round((performance.now() - stopwatch) * 10) / 10;
      const result = resultExcerpt(text, redactor);
      return journal.append(
        { type: 'tool_ended', ...ids, outcome, result, duration_ms },
        {
          ...call,
          channel: grant.channel,
          sender: grant.sender,
          agent_id: grant.agentId,
          outcome,
          error: outcome === 'ok' ? null : result,
          started_at,
          duration_ms,
        },
      );
    };
    return { started, finish };
  }
}

async function refuse(): Promise<never> {
  throw new GaryxError(
    'limit_reached',
    `A run may have ${MAX_CALLS_IN_FLIGHT} tool calls in flight. Wait for some to end.`,
  );
}

/**
 * Rejects as soon as a signal aborts, whether or not `work` heeds its own. `AbortSignal.any` would
 * leave a trace of each call on the run's signal.
 */
async function untilAborted<Result>(
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  for (const signal of signals) signal?.throwIfAborted();
  const controller = new AbortController();
  let onAbort = () => {};
  try {
    return await new Promise((resolve, reject) => {
      onAbort = () => {
        controller.abort(signals.find((signal) => signal?.aborted)?.reason);
        reject(controller.signal.reason);
      };
      for (const signal of signals) signal?.addEventListener('abort', onAbort);
      work(controller.signal).then(resolve, reject);
    });
  } finally {
    for (const signal of signals) signal?.removeEventListener('abort', onAbort);
  }
}

function textOf({ content, structuredContent }: ToolResult): string {
  if (!Array.isArray(content) || content.length === 0)
    return JSON.stringify(structuredContent) ?? '';
  const blocks: ({ type?: unknown; text?: unknown } | null)[] = content;
  return blocks
    .map((block) => (typeof block?.text === 'string' ? block.text : `[${String(block?.type)}]`))
    .join('\n');
}
