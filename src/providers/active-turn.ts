import type { AgentConfig } from '../config/schema.ts';
import type {
  McpServerEntry,
  PermissionAnswer,
  PermissionRequest,
  ProviderEvent,
  RunFailure,
  Turn,
  TurnInput,
} from '../core/agents/provider.ts';
import { type CliFacts, failureOf, type ReportedFailure } from './failures.ts';

/** Long enough for a blip or a brief overload. Left alone, the CLIs retry for minutes. */
const RETRY_PATIENCE_MS = 10_000;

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
  /** Why we gave up on the turn, if we did. */
  failure: RunFailure | undefined;
  readonly #stopper = new AbortController();
  readonly #deniedTools = new Set<string>();
  #retryingSince: number | undefined;

  constructor(
    private readonly turn: Turn,
    private readonly cli: CliFacts,
    private readonly mode: AgentConfig['permission_mode'],
  ) {
    this.input = turn.input;
    this.env = turn.env;
    this.servers = new Map(Object.entries(turn.mcpServers));
    this.toolsListed = turn.toolsListed;
  }

  /** Aborts when the gateway stops the turn, or when we give up on it. */
  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  stop(): void {
    this.#stopper.abort();
  }

  emit(event: ProviderEvent): void {
    if (event.type !== 'notice') this.#retryingSince = undefined;
    this.turn.emit(event);
  }

  notice(code: string, message: string): void {
    this.emit({ type: 'notice', code, message });
  }

  failureOf(reported: ReportedFailure): RunFailure {
    return failureOf(this.cli, reported);
  }

  /** The CLI will retry a model request after `delayMs`. Gives up if that is not worth the wait. */
  noteRetry(reported: ReportedFailure, delayMs = 0): void {
    const now = performance.now();
    // One retry lets a CLI refresh its token. More cannot mend a refused key.
    const isHopeless = reported.kind === 'logged_out' && this.#retryingSince !== undefined;
    this.#retryingSince ??= now;
    if (!isHopeless && now + delayMs - this.#retryingSince <= RETRY_PATIENCE_MS) return;

    const waitsForLimit = reported.kind === 'rate_limited' && delayMs > RETRY_PATIENCE_MS;
    const resetsAt = reported.resetsAt ?? (waitsForLimit ? Date.now() + delayMs : undefined);
    this.failure ??= this.failureOf({ ...reported, resetsAt });
    this.stop();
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
    if (this.mode === 'full') return { allowed: true };
    if (this.mode === 'read_only') {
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
