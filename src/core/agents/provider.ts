import type { AgentConfig, ProviderType } from '../../config/schema/agents.ts';
import type { StdioEntry } from '../../config/serve-entry.ts';
import type { Answers, ApprovalStatus, Question } from '../../protocol/approvals.ts';
import type { Offer } from '../../protocol/offers.ts';
import type { Attachment, Usage } from '../../protocol/runs.ts';
import type { ToolOutcome } from '../../protocol/tool-calls.ts';

/** Drives one kind of agent CLI. */
export interface Provider {
  /** Whether a turn on this session, or with null on a new one, must be told the recent history. */
  needsHistory(resumeToken: string | null): boolean;
  /** Starts nothing yet: the first turn does, so that it can be interrupted and timed out. */
  open(spec: SessionSpec): AgentSession;
  /** The arguments that resume a session in a terminal, where the CLI has such a mode. */
  terminalArgs?(resumeToken: string, agent: AgentConfig, tools?: StdioEntry): string[];
}

/** Each loads when it is first used. */
export type Providers = Record<ProviderType, () => Promise<Provider>>;

export interface SessionSpec {
  threadId: string;
  agentId: string;
  agent: AgentConfig;
  /** Where in the config the agent's sandbox is written, if it has one. */
  sandboxKey?: string;
  workspaceDir: string;
  /** The whole environment but for `Turn.env`, already free of the gateway's secrets. */
  env: Record<string, string>;
  /** The gateway's note on the thread and its tools, then the agent's own `system_prompt`. */
  instructions: string;
  /** The last token that this provider emitted for the thread. */
  resumeToken: string | null;
  /** An existing 0700 folder, removed when the session closes. */
  scratchDir: string;
  /** Where this thread's attachments are, which the CLI must be allowed to read. May not exist. */
  attachmentsDir: string;
}

/** One thread's CLI. It runs one turn at a time, and may stay warm between them. */
export interface AgentSession {
  /**
   * Resolves when the turn is complete, and rejects with a `RunFailure` when it failed. Once
   * `turn.signal` aborts it must settle within seconds, either way.
   */
  runTurn(turn: Turn): Promise<void>;
  /** Asks the CLI what it offers, in place of any turn. It opens no server and calls no model. */
  inspect?(signal: AbortSignal): Promise<Offer>;
  /** Adds input to the running turn, which then lasts until that is answered. False: not added. */
  steer?(input: TurnInput): Promise<boolean>;
  /** Whether another turn can run here, reaching that turn's own MCP servers. */
  readonly reusable: boolean;
  /** Whether the agent has left something running, such as a server, that would end with it. */
  hasJobs?(): Promise<boolean>;
  /**
   * Ends every process of the session. Never rejects, and may be called twice. If that ends a job,
   * the thread is told that it was "because" of `reason`.
   */
  close(reason: string): Promise<void>;
}

/** What a person typed. A CLI that does not list it is given the turn's text instead. */
export interface TypedCommand {
  name: string;
  args: string;
  /** What the turn's text has before the command, such as the history. */
  preface: string;
}

export interface TurnInput {
  text: string;
  command?: TypedCommand;
  attachments: readonly Attachment[];
}

export interface Turn {
  runId: string;
  input: TurnInput;
  /** The variables that change from run to run. */
  env: Record<string, string>;
  mcpServers: Record<string, McpServerEntry>;
  signal: AbortSignal;
  emit(event: ProviderEvent): void;
  /** Asks whether one of the CLI's own tools may run. */
  askPermission(request: PermissionRequest): Promise<PermissionAnswer>;
  askPerson: AskPerson;
  /** Asks while the agent works on. The outcome is steered in, or else left for `takeUntold`. */
  askMeanwhile(inquiry: Inquiry, signal: AbortSignal): void;
  /**
   * What the gateway has to tell the agent and could not steer in, such as a denial's reason. It
   * waits for the questions that are still open.
   */
  takeUntold(): Promise<string | undefined>;
  /** Resolves once the CLI has listed the `garyx` tools, for CLIs that hide a failure to connect. */
  toolsListed: Promise<void>;
}

/** The gateway reports the calls that cross it, so providers must not report them again. */
interface GatewayServerEntry {
  via: 'gateway';
  type: 'http';
  url: string;
  headers: Record<string, string>;
}

export type DirectServerEntry = { via: 'direct' } & (
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> }
  | { type: 'stdio'; command: string; args: string[]; env: Record<string, string>; cwd?: string }
);

export type McpServerEntry = GatewayServerEntry | DirectServerEntry;

export type ProviderEvent =
  | { type: 'text_delta'; text: string }
  /** A whole message, in place of the deltas since the last one. Unfinished deltas are kept too. */
  | { type: 'text'; text: string }
  | { type: 'tool_started'; id: string; server: string | null; tool: string; arguments: unknown }
  | { type: 'tool_ended'; id: string; outcome: ToolOutcome; result: string }
  /** Used since the last such event, never a running total. Negative figures correct an estimate. */
  | { type: 'usage'; usage: Usage }
  /** Opaque to the gateway. The newest one is stored with the thread. */
  | { type: 'resume_token'; token: string }
  | { type: 'notice'; code: string; message: string }
  /**
   * The CLI will repeat a model request. The run ends with `failure` if the model has not answered
   * by the agent's `outage_seconds`, or if the CLI now says nothing for `maxSilenceMs`.
   */
  | { type: 'retry'; failure: RunFailure; maxSilenceMs?: number }
  /** The model is at work with nothing to show, as when it thinks. Retries are not activity. */
  | { type: 'activity' };

export interface PermissionRequest {
  /** The `id` of the call's `tool_started`. */
  callId: string;
  tool: string;
  arguments: unknown;
  /** The CLI shows its model the message of a refusal. */
  relaysRefusal?: boolean;
}

export type PermissionAnswer = { allowed: true } | { allowed: false; message: string };

/** Puts questions to a person, until `signal` aborts or the run ends. Never rejects. */
export type AskPerson = (inquiry: Inquiry, signal?: AbortSignal) => Promise<Reply>;

export interface Inquiry {
  callId: string;
  /** The MCP server that asks, or null for the agent. */
  server: string | null;
  tool: string;
  questions: Question[];
}

/** Without answers, `silence` tells the agent why there are none. */
export type Reply = { status: ApprovalStatus; reason?: string } & (
  | { answers: Answers; silence?: undefined }
  | { answers?: undefined; silence: string }
);

export type FailureKind =
  | 'not_installed'
  | 'logged_out'
  | 'rate_limited'
  | 'network'
  | 'crashed'
  | 'timed_out'
  | 'stalled'
  | 'budget_exceeded'
  | 'mcp_unavailable'
  | 'sandbox_unavailable'
  /** The CLI refused the resume token. The gateway starts afresh, once. */
  | 'stale_session'
  | 'agent_error';

/** What is known of a failure that time alone will mend. */
export interface Outlook {
  /** When a rate or usage limit lifts, in epoch milliseconds, if the CLI said so. */
  resetsAt?: number;
  /** The model service answered, but only to say that it has no capacity. */
  isOverload?: boolean;
}

/** Why a turn failed. The message gives the cause, then one line on what to do. */
export class RunFailure extends Error {
  override readonly name = 'RunFailure';

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly outlook: Outlook = {},
  ) {
    super(message);
  }
}
