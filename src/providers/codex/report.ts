import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Usage } from '../../protocol/runs.ts';
import type { ActiveTurn, OwnTool } from '../active-turn.ts';
import { kindOfStatus, type ReportedFailure } from '../failures.ts';
import { OpenCalls } from '../open-calls.ts';
import { ownQuestion } from '../questions.ts';
import type { Item, Notification, Tokens, TurnError } from './messages.ts';

type ToolItem = Exclude<Item, { type: 'agentMessage' }>;

const KIND_OF_CODE: [RegExp, ReportedFailure['kind']][] = [
  [/^unauthorized$/, 'logged_out'],
  [/LimitExceeded$/, 'rate_limited'],
  [/^serverOverloaded$/, 'overloaded'],
  [/^internalServerError$/, 'network'],
];

/** Tells the gateway what Codex says and does in one turn. */
export class CodexReport {
  /** The tools at work. A request to approve one names it by id alone. */
  readonly tools: OpenCalls<OwnTool>;
  #unfinished = { id: '', text: '' };
  #resetsAt: number | undefined;

  constructor(
    private readonly turn: ActiveTurn,
    /** Our name for each server that Codex knows. */
    readonly aliases: Map<string, string>,
  ) {
    this.tools = new OpenCalls(turn);
  }

  /** `isReply` is false for what comes from a subagent's thread. */
  add({ method, params }: Notification, isReply: boolean): void {
    const { turn } = this;
    switch (method) {
      case 'item/agentMessage/delta':
        if (isReply) this.#addDelta(params.itemId, params.delta);
        else turn.emit({ type: 'activity' });
        break;
      case 'item/started':
        this.#start(params.item);
        break;
      case 'item/completed':
        this.#complete(params.item, isReply);
        break;
      case 'account/rateLimits/updated': {
        const { primary, secondary } = params.rateLimits;
        const resets = [primary, secondary].flatMap((window) =>
          window && window.usedPercent >= 100 ? window.resetsAt * 1000 : [],
        );
        if (resets.length > 0) this.#resetsAt = Math.max(...resets);
        break;
      }
      case 'mcpServer/startupStatus/updated': {
        const name = this.aliases.get(params.name);
        if (params.status !== 'failed' || !name || name === BUILT_IN_SERVER) break;
        turn.notice(
          'mcp_server_unavailable',
          `Codex could not connect to ${name}: ${params.error}`,
        );
        break;
      }
      case 'error':
        if (params.willRetry && isReply) turn.noteRetry(this.#readRetry(params.error));
        break;
      default:
        turn.emit({ type: 'activity' });
    }
  }

  readFailure({
    message,
    additionalDetails,
    codexErrorInfo: { code, status },
  }: TurnError): ReportedFailure {
    const cause = additionalDetails ?? message;
    const isDisconnect = /stream disconnected|error sending request|Connection failed/i.test(cause);
    const kind =
      KIND_OF_CODE.find(([pattern]) => pattern.test(code))?.[1] ??
      (code === 'http' || isDisconnect ? kindOfStatus(status) : 'agent_error');
    return { kind, cause, resetsAt: kind === 'rate_limited' ? this.#resetsAt : undefined };
  }

  /**
   * A refused WebSocket says nothing of the key, since Codex goes on to try HTTPS. Nor does a 403,
   * which proxies give too. If either lasts, Codex ends the turn by itself within seconds.
   */
  #readRetry(error: TurnError): ReportedFailure {
    const reported = this.readFailure(error);
    const isInconclusive = error.codexErrorInfo.status === 403 || /url: wss?:/.test(reported.cause);
    return reported.kind === 'logged_out' && isInconclusive
      ? { ...reported, kind: 'network' }
      : reported;
  }

  /** A message that steering or a retry cuts short is never completed, so the next one ends it. */
  #addDelta(id: string, text: string): void {
    if (id !== this.#unfinished.id) this.#endMessage(this.#unfinished.text);
    this.#unfinished = { id, text: this.#unfinished.text + text };
    this.turn.emit({ type: 'text_delta', text });
  }

  #endMessage(text: string): void {
    this.#unfinished = { id: '', text: '' };
    if (text) this.turn.emit({ type: 'text', text });
  }

  #start(item: Item | null): void {
    if (item && item.type !== 'agentMessage') {
      this.#endMessage(this.#unfinished.text);
      const tool = { id: item.id, server: null, ...this.#describe(item) };
      this.tools.set(item.id, tool);
      this.turn.startTool(tool);
    } else {
      this.turn.emit({ type: 'activity' });
    }
  }

  #complete(item: Item | null, isReply: boolean): void {
    if (item?.type === 'agentMessage') {
      if (!isReply) return;
      if (item.id !== this.#unfinished.id) this.#endMessage(this.#unfinished.text);
      if (item.questions.length > 0) this.#ask(item);
      else this.#endMessage(item.text);
    } else if (item) {
      this.tools.delete(item.id);
      this.turn.endTool(item.id, (item.status ?? 'completed') !== 'completed', resultOf(item));
    }
  }

  /** Newer models ask in a message and work on, and take the answer as a message too. */
  #ask({ id, questions: asked }: Extract<Item, { type: 'agentMessage' }>): void {
    const questions = asked.map(({ title, options }, index) =>
      ownQuestion(
        index,
        title,
        options.map((label) => ({ label })),
      ),
    );
    this.turn.askMeanwhile({ callId: id, server: null, tool: 'request_user_input', questions });
  }

  #describe(item: ToolItem): Pick<OwnTool, 'tool' | 'arguments'> & { server?: string } {
    switch (item.type) {
      case 'commandExecution':
        return { tool: 'shell', arguments: { command: item.command, cwd: item.cwd } };
      case 'fileChange':
        return { tool: 'apply_patch', arguments: { changes: item.changes } };
      case 'webSearch':
        return { tool: 'web_search', arguments: { query: item.query } };
      case 'imageView':
        return { tool: 'view_image', arguments: { path: item.path } };
      case 'collabAgentToolCall':
        return { tool: item.tool, arguments: { prompt: item.prompt } };
      case 'mcpToolCall':
        return {
          server: this.aliases.get(item.server) ?? item.server,
          tool: item.tool,
          arguments: item.arguments,
        };
    }
  }
}

function resultOf(item: ToolItem): string {
  if (item.type === 'commandExecution') return item.aggregatedOutput ?? '';
  if (item.type !== 'mcpToolCall') return '';
  return (
    item.error?.message ?? item.result?.content.flatMap(({ text }) => text ?? []).join('\n') ?? ''
  );
}

/** Codex counts cached tokens as input too, and gives no price. */
export function usageOf(tokens: Tokens): Usage {
  const { inputTokens, outputTokens, cachedInputTokens, cacheWriteInputTokens } = tokens;
  return {
    input_tokens: Math.max(0, inputTokens - cachedInputTokens - cacheWriteInputTokens),
    output_tokens: outputTokens,
    cache_read_tokens: cachedInputTokens,
    cache_write_tokens: cacheWriteInputTokens,
    cost_usd: null,
  };
}
