import type {
  AvailableCommand,
  RequestError,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { AgentConfig } from '../../config/schema/agents.ts';
import { COMPACT } from '../../protocol/offers.ts';
import type { Usage } from '../../protocol/runs.ts';
import type { ActiveTurn, OwnTool } from '../active-turn.ts';
import { kindOfStatus, type ReportedFailure } from '../failures.ts';
import { Count } from '../lenient.ts';

const AUTH_REQUIRED = -32000;

/** A prompt's `usage`, which is not yet in the stable protocol. */
export const Tokens = z.object({
  inputTokens: Count,
  outputTokens: Count,
  thoughtTokens: Count,
  cachedReadTokens: Count,
  cachedWriteTokens: Count,
});
export type Tokens = z.infer<typeof Tokens>;

/** What ACP leaves to each agent. */
export interface Dialect {
  /** It has listed its servers' tools by the time a session opens, or never will. */
  connectsOnOpening: boolean;
  /** It was given its model when it started. */
  takesModelAsArgument: boolean;
  /** It sends one `usage_update` for each model request, so their sum is the turn's tokens. */
  updatesUsagePerRequest: boolean;
  /** The name to give one of our servers, where its own may be taken. */
  aliasOf?(server: string): string;
  /** Reads a tool's name from the first word of a call, where the agent sends no `name`. */
  nameOf?(first: ToolCallUpdate): string | null | undefined;
  /** Whether this update tells of a call that the model has not finished writing. */
  lacksArguments?(update: ToolCallUpdate): boolean;
  identify(call: ToolCallUpdate, turn: ActiveTurn): Pick<OwnTool, 'server' | 'tool'>;
  /** The name by which a person may send a command that the agent lists, if they may. */
  offerAs?(command: AvailableCommand, agent: AgentConfig): string | undefined;
  /** Commands that it takes, though it does not list them. */
  unlisted?: AvailableCommand[];
  /** What its `--model` calls a model that it lists. */
  modelName?(listed: string): string;
  readFailure(error: RequestError): ReportedFailure;
  /** Reads a failure that the agent sends as its reply, in one piece. */
  failureIn?(reply: string): ReportedFailure | undefined;
  /** Matches its refusal to load a session that it does not have, if that is unusual. */
  unknownSession?: RegExp;
  usageOf(tokens: Tokens): Usage;
  /** Reads one model request's tokens, where the agent does not count by the prompt. */
  tokensIn?(update: SessionUpdate): Tokens | undefined;
  /** Reads a thought that is in fact a notice of a retry. */
  retryIn?(thought: string): { reported: ReportedFailure; delayMs: number } | undefined;
  /** Matches what the CLI sends as the model's words, but is not. */
  chatter?: RegExp;
}

const Details = z.object({ details: z.string() });

export const plainAcp: Dialect = {
  connectsOnOpening: false,
  takesModelAsArgument: false,
  updatesUsagePerRequest: false,

  // ACP does not say which server a tool belongs to, so we go by the usual ways to name one.
  // Being an MCP tool skips approval, so a command or an edit must never pass for one.
  identify({ name, title, kind }, turn) {
    const label = name ?? title ?? 'tool';
    const [, bare] = /^(?:mcp[_.]+)?([\w./:-]+)$/.exec(label) ?? [];
    if (bare && (kind ?? 'other') === 'other') {
      for (const separator of ['__', '.', '/', ':', '_']) {
        const match = turn.splitToolName(bare, (server) => server + separator);
        if (match.server) return match;
      }
    }
    return { server: null, tool: name ?? (kind && kind !== 'other' ? kind : label) };
  },

  // ACP does not say which are the user's, and one of the agent's own may switch approvals off.
  offerAs: ({ name }, { permission_mode }) =>
    name === COMPACT || permission_mode === 'full' ? name : undefined,

  readFailure({ code, message, data }) {
    const details = typeof data === 'string' ? data : Details.safeParse(data).data?.details;
    const cause = details ?? message;
    if (code === AUTH_REQUIRED) return { kind: 'logged_out', cause };
    // Some agents pass the model service's HTTP status on as the code.
    return { kind: code >= 400 && code < 600 ? kindOfStatus(code) : 'agent_error', cause };
  },

  usageOf: (tokens) => ({
    input_tokens: tokens.inputTokens,
    output_tokens: tokens.outputTokens,
    cache_read_tokens: tokens.cachedReadTokens,
    cache_write_tokens: tokens.cachedWriteTokens,
    cost_usd: null,
  }),
};

/** The usage of an agent that counts cached tokens as input too. */
export function withCacheApart(tokens: Tokens): Usage {
  const cached = tokens.cachedReadTokens + tokens.cachedWriteTokens;
  return { ...plainAcp.usageOf(tokens), input_tokens: Math.max(0, tokens.inputTokens - cached) };
}
