import { untilAborted } from '../../base/abort.ts';
import type { Clock } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import type { RawJson } from '../../base/raw-json.ts';
import { markerRefusal } from '../../base/redactor/markers.ts';
import { Roster } from '../../base/roster.ts';
import { isoTime, truncate } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Verdict } from '../../protocol/rules.ts';
import type { ToolCall, ToolOutcome } from '../../protocol/tool-calls.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal } from '../journal/journal.ts';
import type { ApprovalRequests } from './approvals/requests.ts';
import { type CallRecord, enrolling, eventRecord, pollRecord } from './call-records.ts';
import { argumentsExcerpt, resultExcerpt } from './excerpts.ts';
import type { Grant, RunIdentity } from './grants.ts';
import { type Ruling, ruleOn, type ToolName } from './policy.ts';
import { Denial, resultText, type ToolResult, toolFailure } from './tool-results.ts';

export const MAX_CALLS_IN_FLIGHT = 256;
const LONGEST_TOOL_NAME = 256;
const REMINDER_MS = 10_000;

interface Subject {
  name: ToolName;
  /** What is judged, shown, recorded and sent is this one text. */
  arguments: RawJson;
}

export interface ToolRequest extends Subject {
  /** `cancel` aborts `signal`. The caller may use it, and the end of the run does. */
  caller: { signal: AbortSignal; cancel(reason: string): void };
  /** In place of the tool rules, for what has rules of its own. */
  verdict?: Verdict;
  /** Called again and again, counting from 1, while the call waits for a person's answer. */
  onStillWaiting?(count: number): void;
}

type Invoke<Result> = () => Promise<Result>;

interface Call<Result> {
  row: ToolCall;
  record: CallRecord;
  signal: AbortSignal;
  /** Rejects if the call may not be made. */
  authorize(): Promise<void>;
  invoke: Invoke<Result>;
}

interface InFlight {
  caller: ToolRequest['caller'];
  recorded: Promise<unknown>;
}

interface Dependencies {
  journal: Journal;
  config: LiveConfig;
  approvalRequests: ApprovalRequests;
  cluster: Cluster;
  clock: Clock;
}

/** The one path for an agent's calls and a watch's: identity, start, rules, call, audit row, reply. */
export class ToolCalls {
  readonly #inFlight = new WeakMap<Grant, Roster<InFlight>>();
  readonly #events: CallRecord;
  readonly #polls: CallRecord;

  constructor(private readonly deps: Dependencies) {
    const { journal, cluster } = deps;
    this.#events = eventRecord(journal);
    this.#polls = pollRecord(journal, cluster.nodeId);
  }

  /** Whether a run's agent is shown a tool at all. */
  isVisible(grant: Grant, name: ToolName): boolean {
    return this.#ruling(grant, { name }).verdict !== 'deny';
  }

  /** Settles as `invoke` does, or with a refusal, but only once the audit row is committed. */
  async perform<Result extends ToolResult>(
    grant: Grant,
    request: ToolRequest,
    invoke: Invoke<Result>,
  ) {
    grant.signal.throwIfAborted();
    const calls = this.#callsOf(grant);
    const hasRoom = calls.size < MAX_CALLS_IN_FLIGHT;
    const row = this.#newRow(grant, request);
    const authorize = async () => {
      if (!hasRoom) throw tooManyCalls();
      refuseMarker(request);
      await this.#authorize(grant, request, row);
    };
    const { signal } = request.caller;
    const record = grant.client ? enrolling(grant.client, this.#events) : this.#events;
    const recorded = this.#call({ row, record, signal, authorize, invoke });
    const call = { caller: request.caller, recorded };
    calls.add(call);
    try {
      return await recorded;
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
    request: Subject & { signal: AbortSignal },
    invoke: Invoke<ToolResult>,
  ) {
    const row = { ...this.#newRow(identity, request), schedule_id: scheduleId };
    // Nobody is there to be asked.
    const authorize = async () => {
      refuseMarker(request);
      const { verdict, grounds } = this.#ruling(identity, request);
      if (verdict === 'allow') return;
      throw new Denial(
        `${qualifiedName(row)} cannot be watched: it is not allowed outright. ${grounds}`,
      );
    };
    return this.#call({ row, record: this.#polls, signal: request.signal, authorize, invoke });
  }

  isBusy(grant: Grant): boolean {
    return Boolean(this.#inFlight.get(grant)?.size);
  }

  /** Resolves once the run's calls are all on record. Revoking its grant hurries them. */
  async settled(grant: Grant): Promise<void> {
    await Promise.allSettled(this.#callsOf(grant).all.map(({ recorded }) => recorded));
  }

  #callsOf(grant: Grant): Roster<InFlight> {
    const known = this.#inFlight.get(grant);
    if (known) return known;
    const calls = new Roster<InFlight>();
    this.#inFlight.set(grant, calls);
    grant.signal.addEventListener('abort', () => {
      for (const { caller } of calls.all) caller.cancel(messageOf(grant.signal.reason));
    });
    return calls;
  }

  async #authorize(grant: Grant, request: ToolRequest, row: ToolCall) {
    const rule = (): Ruling =>
      request.verdict ? { verdict: request.verdict } : this.#ruling(grant, request);
    let ruling = rule();
    if (ruling.verdict === 'ask') {
      const { approvalId, refusal } = await this.#ask(grant, request, row.call_id);
      row.approval_id = approvalId;
      if (refusal) throw new Denial(refusal);
      // The rules may have changed during the wait.
      ruling = rule();
    }
    if (ruling.verdict !== 'deny') return;
    const refusal = `The user's rules deny ${qualifiedName(row)}. It was not called.`;
    throw new Denial([refusal, ruling.grounds].filter(Boolean).join(' '));
  }

  #ask(grant: Grant, request: ToolRequest, callId: string) {
    const { approvalRequests, clock } = this.deps;
    let stopReminding = () => {};
    const remindLater = (count: number) => {
      stopReminding = clock.after(REMINDER_MS, () => {
        request.onStillWaiting?.(count);
        remindLater(count + 1);
      });
    };
    remindLater(1);
    const subject = { ...request.name, callId, arguments: request.arguments };
    return approvalRequests
      .request(grant, subject, request.caller.signal)
      .finally(() => stopReminding());
  }

  #ruling({ agentId }: RunIdentity, subject: { name: ToolName; arguments?: RawJson }): Ruling {
    return ruleOn(this.deps.config.current, agentId, subject.name, subject.arguments);
  }

  /** Its outcome, error and duration are filled in when the call ends. */
  #newRow(identity: RunIdentity, request: Subject): ToolCall {
    const { config, clock } = this.deps;
    return {
      call_id: newId('call'),
      thread_id: identity.threadId,
      run_id: identity.runId,
      channel: identity.channel,
      sender: identity.sender,
      agent_id: identity.agentId,
      server: request.name.server,
      tool: truncate(request.name.tool, LONGEST_TOOL_NAME),
      arguments: argumentsExcerpt(request.arguments, config.redactor),
      outcome: 'error',
      error: null,
      approval_id: null,
      schedule_id: null,
      started_at: isoTime(clock.now()),
      duration_ms: 0,
    };
  }

  async #call<Result extends ToolResult>(call: Call<Result>): Promise<Result> {
    const { row, record, signal, authorize, invoke } = call;
    const started = record.start(row);
    // A call that is already cancelled never waits for it.
    started.catch(() => {});
    const guarded = async () => {
      // Nothing runs off the record, whether the disk is full or the gateway is about to crash.
      await started;
      await authorize();
      if (!this.deps.cluster.isInForce()) {
        throw new Denial('This node has lost its place in the team.');
      }
      signal.throwIfAborted();
      return invoke();
    };

    const stopwatch = performance.now();
    const finish = (outcome: ToolOutcome, text: string) => {
      const excerpt = resultExcerpt(text, this.deps.config.redactor);
      row.outcome = outcome;
      row.error = outcome === 'ok' ? null : excerpt.result;
      row.duration_ms = Math.round((performance.now() - stopwatch) * 10) / 10;
      return record.end(row, excerpt);
    };

    let result: Result;
    try {
      result = await untilAborted(signal, guarded);
    } catch (error) {
      const failure = error instanceof Denial ? 'denied' : 'error';
      await finish(signal.aborted ? 'cancelled' : failure, messageOf(error));
      throw error;
    }
    await finish(result.isError === true ? 'error' : 'ok', resultText(result)).catch((error) => {
      const message = `The call ran, but its result is withheld. ${messageOf(error)}`;
      throw new GaryxError('storage_failed', message);
    });
    return result;
  }
}

/** The gateway's own tools write nothing of the user's, so an agent may speak of a marker there. */
function refuseMarker({ name, arguments: args }: Subject): void {
  const refusal = name.server !== BUILT_IN_SERVER && markerRefusal(args);
  if (refusal) throw new Denial(refusal);
}

function tooManyCalls(): GaryxError {
  return new GaryxError(
    'limit_reached',
    `A run may have ${MAX_CALLS_IN_FLIGHT} tool calls in flight. Wait for some to end.`,
  );
}
