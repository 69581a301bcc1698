import { formatDuration } from '../base/text.ts';
import type { AgentConfig } from '../config/schema/agents.ts';
import type {
  AskPerson,
  Inquiry,
  McpServerEntry,
  PermissionAnswer,
  PermissionRequest,
  ProviderEvent,
  RunFailure,
  Turn,
  TurnInput,
} from '../core/agents/provider.ts';
import { type CliFacts, describeFailure, failureOf, type ReportedFailure } from './failures.ts';

/** Limits that count by the minute lift within this time. A longer wait is left to `on_limit`. */
const LONGEST_LIMIT_WAIT_MS = 2 * 60_000;
/** A CLI may retry every second, but its thread hears of each kind of cause only this often. */
const RETRY_NOTICE_INTERVAL_MS = 10 * 60_000;

export interface OwnTool {
  id: string;
  server: string | null;
  tool: string;
  arguments: unknown;
}

/** A turn in progress, with the rules that hold whichever CLI runs it. */
export class ActiveTurn {
  readonly input: TurnInput;
  readonly env: Record<string, string>;
  readonly servers: ReadonlyMap<string, McpServerEntry>;
  readonly toolsListed: Promise<void>;
  readonly askPerson: AskPerson;
  /** Why we gave up on the turn, if we did. */
  failure: RunFailure | undefined;
  readonly #stopper = new AbortController();
  readonly #deniedTools = new Set<string>();
  readonly #nextRetryNoticeAt = new Map<ReportedFailure['kind'], number>();
  #wasKeyRefused = false;

  constructor(
    private readonly turn: Turn,
    private readonly cli: CliFacts,
    private readonly agent: AgentConfig,
  ) {
    this.input = turn.input;
    this.env = turn.env;
    this.servers = new Map(Object.entries(turn.mcpServers));
    this.toolsListed = turn.toolsListed;
    this.askPerson = turn.askPerson;
  }

  askMeanwhile(inquiry: Inquiry): void {
    this.turn.askMeanwhile(inquiry, this.signal);
  }

  /** Gives `prompt` the turn's input, and then whatever the gateway could not steer in. */
  async converse(prompt: (input: TurnInput) => Promise<void>): Promise<void> {
    await prompt(this.input);
    while (!this.signal.aborted) {
      const text = await this.turn.takeUntold();
      if (!text || this.signal.aborted) return;
      await prompt({ text, attachments: [] });
    }
  }

  /** Aborts when the gateway stops the turn, or when we give up on it. */
  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  stop(): void {
    this.#stopper.abort();
  }

  emit(event: ProviderEvent): void {
    if (event.type !== 'notice') this.#wasKeyRefused = false;
    this.turn.emit(event);
  }

  notice(code: string, message: string): void {
    this.emit({ type: 'notice', code, message });
  }

  /** The CLI does not have the effort that was chosen, but only these. */
  ignoreEffort(levels: string[]): void {
    const has = levels.length > 0 ? `has only ${levels.join(', ')}` : 'has no such setting';
    const message = `The effort "${this.agent.effort}" is ignored, since ${this.cli.name} ${has}.`;
    this.notice('effort_ignored', message);
  }

  failureOf(reported: ReportedFailure): RunFailure {
    return failureOf(this.cli, this.agent, reported);
  }

  /**
   * The CLI will retry a model request, after `delayMs` if it says when. It is left to do so unless
   * its key is refused or a limit resets minutes from now. The watchdog keeps the deadline.
   */
  noteRetry(reported: ReportedFailure, delayMs?: number): void {
    const isLimit = reported.kind === 'rate_limited';
    if (reported.kind === 'logged_out') {
      // One retry lets a CLI refresh its token. More cannot mend a refused key.
      if (this.#wasKeyRefused) this.giveUp(reported);
      this.#wasKeyRefused = true;
    } else if (isLimit && delayMs !== undefined && delayMs > LONGEST_LIMIT_WAIT_MS) {
      this.giveUp({ ...reported, resetsAt: reported.resetsAt ?? Date.now() + delayMs });
    } else {
      // Where the CLI does not say how long it will wait, only its silence shows a distant reset.
      const maxSilenceMs = isLimit && delayMs === undefined ? LONGEST_LIMIT_WAIT_MS : undefined;
      this.emit({ type: 'retry', failure: this.failureOf(reported), maxSilenceMs });
      this.#tellOfRetry(reported);
    }
  }

  giveUp(reported: ReportedFailure): void {
    this.failure ??= this.failureOf(reported);
    this.stop();
  }

  #tellOfRetry(reported: ReportedFailure): void {
    const now = performance.now();
    if (now < (this.#nextRetryNoticeAt.get(reported.kind) ?? 0)) return;
    this.#nextRetryNoticeAt.set(reported.kind, now + RETRY_NOTICE_INTERVAL_MS);
    const deadline = formatDuration(this.agent.outage_seconds * 1000);
    this.notice(
      'retrying',
      `${describeFailure(this.cli, reported)}\nIt is retrying, for ${deadline} at most.`,
    );
  }

  /** Reports a tool call, unless it crosses the gateway, which reports those itself. */
  startTool(call: OwnTool): void {
    const isReported = call.server !== null && this.servers.get(call.server)?.via === 'gateway';
    this.emit(isReported ? { type: 'activity' } : { type: 'tool_started', ...call });
  }

  /** The gateway ignores the end of a call whose start was not reported. */
  endTool(id: string, failed: boolean, result: string): void {
    const failure = this.signal.aborted ? 'cancelled' : 'error';
    const outcome = this.#deniedTools.delete(id) ? 'denied' : failed ? failure : 'ok';
    this.emit({ type: 'tool_ended', id, outcome, result });
  }

  /** Answers the CLI's request to run one of its own tools. It may take minutes, and never rejects. */
  async permit(request: PermissionRequest): Promise<PermissionAnswer> {
    const answer = await this.#decide(request).catch(
      (): PermissionAnswer => ({ allowed: false, message: `${request.tool} was not approved.` }),
    );
    if (!answer.allowed && !this.signal.aborted) this.#deniedTools.add(request.callId);
    return answer;
  }

  async #decide(request: PermissionRequest): Promise<PermissionAnswer> {
    this.signal.throwIfAborted();
    if (this.agent.permission_mode === 'full') return { allowed: true };
    if (this.agent.permission_mode === 'read_only') {
      const message = `${request.tool} was denied: the agent's permission_mode is "read_only".`;
      this.notice('permission_denied', message);
      return { allowed: false, message };
    }
    const answer = await this.turn.askPermission(request);
    this.signal.throwIfAborted();
    return answer;
  }

  /** Splits a CLI's name for an MCP tool, given how that CLI prefixes each server's tools. */
  splitToolName(
    name: string,
    prefixOf: (server: string) => string,
  ): Pick<OwnTool, 'server' | 'tool'> {
    const [server] = [...this.servers.keys()]
      .filter((candidate) => name.startsWith(prefixOf(candidate)))
      .sort((a, b) => b.length - a.length);
    return server
      ? { server, tool: name.slice(prefixOf(server).length) }
      : { server: null, tool: name };
  }
}
