import { normalize, sep } from 'node:path';
import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
  UsageUpdate,
} from '@agentclientprotocol/sdk';
import type { ActiveTurn } from '../active-turn.ts';
import type { ReportedFailure } from '../failures.ts';
import { OpenCalls } from '../open-calls.ts';
import type { SavedSession } from '../resume-token.ts';
import { dollarsSince, NO_USAGE } from '../usage.ts';
import type { Dialect, Tokens } from './dialect.ts';

export const NOT_ANSWERED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/** Tells the gateway what an ACP agent says and does in one turn. */
export class AcpReport {
  /** All that is known of each tool at work. An update carries only what changed. */
  readonly #calls: OpenCalls<ToolCallUpdate>;
  readonly #started = new Set<string>();
  hasSpoken = false;
  #message = '';
  #pieces = 0;
  #tokensSeen = 0;
  #messageId: string | null | undefined;

  constructor(
    private readonly turn: ActiveTurn,
    private readonly dialect: Dialect,
    /** Its cost so far is kept up to date. */
    private readonly session: SavedSession,
    private readonly attachmentsDir: string,
  ) {
    this.#calls = new OpenCalls(turn);
  }

  add(update: SessionUpdate): void {
    const tokens = this.dialect.tokensIn?.(update);
    if (tokens) this.turn.emit({ type: 'usage', usage: this.dialect.usageOf(tokens) });

    switch (update.sessionUpdate) {
      case 'agent_message_chunk': {
        const { content, messageId, _meta } = update;
        if (content.type !== 'text' || !content.text) break;
        // Qwen Code marks what a subagent says, which is not the reply.
        if (this.dialect.chatter?.test(content.text) || _meta?.parentToolCallId) break;
        // Gemini CLI marks a reply that starts over after a broken stream.
        if (messageId !== this.#messageId || _meta?.reset) this.#endMessage();
        this.#messageId = messageId;
        this.#message += content.text;
        this.#pieces += 1;
        this.hasSpoken = true;
        this.turn.emit({ type: 'text_delta', text: content.text });
        break;
      }
      case 'agent_thought_chunk': {
        const retry = update.content.type === 'text' && this.dialect.retryIn?.(update.content.text);
        if (retry) this.turn.noteRetry(retry.reported, retry.delayMs);
        else this.turn.emit({ type: 'activity' });
        break;
      }
      case 'tool_call':
      case 'tool_call_update':
        this.#track(update, this.dialect.lacksArguments?.(update));
        break;
      case 'usage_update':
        this.#count(update);
        break;
      default:
        this.turn.emit({ type: 'activity' });
    }
  }

  /** The failure that the last message tells of. A model's own words come in several pieces. */
  get failure(): ReportedFailure | undefined {
    return this.#pieces === 1 ? this.dialect.failureIn?.(this.#message) : undefined;
  }

  /** Ends the report. A turn that was cut short has no `tokens`, and keeps the rough count. */
  close(tokens: Tokens | undefined): void {
    this.#endMessage();
    if (!tokens) return;
    const usage = this.dialect.usageOf(tokens);
    usage.input_tokens -= this.#tokensSeen;
    this.turn.emit({ type: 'usage', usage });
  }

  /** Counts as the turn goes, so that a budget can stop it. Until its end, all tokens are input. */
  #count({ used, cost }: UsageUpdate): void {
    const input_tokens = this.dialect.updatesUsagePerRequest ? used : 0;
    const totalUsd = cost?.currency === 'USD' ? cost.amount : null;
    const cost_usd = dollarsSince(this.session.usd, totalUsd);
    this.#tokensSeen += input_tokens;
    this.session.usd = totalUsd ?? this.session.usd;

    if (input_tokens === 0 && cost_usd === null) this.turn.emit({ type: 'activity' });
    else this.turn.emit({ type: 'usage', usage: { ...NO_USAGE, input_tokens, cost_usd } });
  }

  /** ACP streams text with no end marks, so a tool call or the end of the turn closes a message. */
  #endMessage(): void {
    if (this.#message) this.turn.emit({ type: 'text', text: this.#message });
    this.#message = '';
    this.#pieces = 0;
  }

  async answer({
    toolCall,
    options,
  }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const call = this.#track(toolCall);
    const { server, tool } = this.dialect.identify(call, this.turn);
    const { allowed } =
      server || this.#readsAttachments(call)
        ? { allowed: true }
        : await this.turn.permit({ callId: call.toolCallId, tool, arguments: argumentsOf(call) });

    // Never "always": the agent may write that into the user's own settings.
    const option = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
    if (!option || this.turn.signal.aborted) return NOT_ANSWERED;
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }

  /** Not every agent can be told of a folder that it may read. */
  #readsAttachments({ kind, locations }: ToolCallUpdate): boolean {
    if (kind !== 'read' || !locations?.length) return false;
    return locations.every(({ path }) => normalize(path).startsWith(this.attachmentsDir + sep));
  }

  #track(update: ToolCallUpdate, lacksArguments = false): ToolCallUpdate {
    const id = update.toolCallId;
    const known = this.#calls.get(id) ?? { name: this.dialect.nameOf?.(update) };
    const changes = Object.entries(update).filter(
      ([, value]) => value !== null && value !== undefined,
    );
    const call: ToolCallUpdate = { toolCallId: id, ...known, ...Object.fromEntries(changes) };
    this.#calls.set(id, call);

    if (!this.#started.has(id) && !lacksArguments) {
      this.#started.add(id);
      this.#endMessage();
      this.turn.startTool({
        id,
        ...this.dialect.identify(call, this.turn),
        arguments: argumentsOf(call),
      });
    }
    if (call.status === 'completed' || call.status === 'failed') {
      this.turn.endTool(id, call.status === 'failed', resultOf(call));
      this.#calls.delete(id);
    }
    return call;
  }
}

/** An agent that sends no arguments gives the command as the title, or the edit as a diff. */
function argumentsOf(call: ToolCallUpdate): unknown {
  if (call.rawInput !== undefined) return call.rawInput;
  const changes = (call.content ?? []).flatMap((part) =>
    part.type === 'diff' ? { path: part.path, old_text: part.oldText, new_text: part.newText } : [],
  );
  return {
    [call.kind === 'execute' ? 'command' : 'title']: call.title,
    details: textIn(call) || undefined,
    changes: changes.length > 0 ? changes : undefined,
  };
}

function resultOf(call: ToolCallUpdate): string {
  const { rawOutput = '' } = call;
  return textIn(call) || (typeof rawOutput === 'string' ? rawOutput : JSON.stringify(rawOutput));
}

function textIn({ content }: ToolCallUpdate): string {
  return (content ?? [])
    .flatMap((part) =>
      part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
    )
    .join('\n');
}
