import { COMPACT } from '../../protocol/offers.ts';
import type { ActiveTurn, OwnTool } from '../active-turn.ts';
import { kindOfStatus, type ReportedFailure } from '../failures.ts';
import { COMPACTED } from '../own-commands.ts';
import type { Output, Result } from './messages.ts';

const KIND_OF_ERROR = new Map<string | undefined, ReportedFailure['kind']>([
  ['authentication_failed', 'logged_out'],
  ['rate_limit', 'rate_limited'],
  ['billing_error', 'rate_limited'],
  ['invalid_request', 'agent_error'],
  ['max_output_tokens', 'agent_error'],
]);

/** Tells the gateway what Claude Code says and does in one turn. */
export class ClaudeReport {
  #lastError: string | undefined;
  #resetsAt: number | undefined;

  constructor(private readonly turn: ActiveTurn) {}

  add(output: Output): void {
    const { turn } = this;
    switch (output.type) {
      case 'system':
        this.#addSystem(output);
        break;
      case 'stream_event': {
        const text = output.parent_tool_use_id ? undefined : output.event.delta?.text;
        turn.emit(text ? { type: 'text_delta', text } : { type: 'activity' });
        break;
      }
      case 'assistant':
      case 'user':
        if (output.error) this.#lastError = output.error;
        else this.#addBlocks(output);
        break;
      case 'rate_limit_event': {
        const { status, resetsAt } = output.rate_limit_info;
        this.#resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
        break;
      }
    }
  }

  toolNamed(name: string): Pick<OwnTool, 'server' | 'tool'> {
    return this.turn.splitToolName(name, (server) => `mcp__${server.replace(/[^\w-]/g, '_')}__`);
  }

  readFailure(result: Result): ReportedFailure {
    const cause = result.result || result.errors.join(' ') || result.subtype;
    if (/^No conversation found|--resume requires a valid session/.test(result.errors.join(' '))) {
      return { kind: 'stale_session', cause };
    }
    const isFromService = result.terminal_reason === 'api_error';
    const kind =
      KIND_OF_ERROR.get(this.#lastError) ??
      (isFromService ? kindOfError(result.api_error_status, cause) : 'agent_error');
    return this.#withReset(kind, cause);
  }

  #addSystem(output: Extract<Output, { type: 'system' }>): void {
    const { turn } = this;
    if (output.subtype === 'init') turn.emit({ type: 'resume_token', token: output.session_id });
    else if (output.subtype === 'api_retry') this.#addRetry(output);
    else if (output.subtype === 'model_fallback') turn.notice('model_fallback', output.content);
    else if (turn.input.command?.name === COMPACT) turn.emit(COMPACTED);
  }

  #addRetry(retry: Extract<Output, { subtype: 'api_retry' }>): void {
    const { error_status: status, error = 'error' } = retry;
    const kind = kindOfError(status, error);
    const withoutStatus = kind === 'overloaded' ? 'the reply broke off' : 'the connection failed';
    const cause = status ? `HTTP ${status} (${error})` : withoutStatus;
    this.turn.noteRetry(this.#withReset(kind, cause), retry.retry_delay_ms);
  }

  #withReset(kind: ReportedFailure['kind'], cause: string): ReportedFailure {
    return { kind, cause, resetsAt: kind === 'rate_limited' ? this.#resetsAt : undefined };
  }

  #addBlocks(output: Extract<Output, { type: 'assistant' | 'user' }>): void {
    const isReply = output.type === 'assistant' && !output.parent_tool_use_id;
    for (const block of output.message.content) {
      if (block?.type === 'text' && isReply) {
        this.turn.emit({ type: 'text', text: block.text });
      } else if (block?.type === 'tool_use') {
        this.turn.startTool({
          id: block.id,
          ...this.toolNamed(block.name),
          arguments: block.input,
        });
      } else if (block?.type === 'tool_result') {
        this.turn.endTool(block.tool_use_id, block.is_error, block.content);
      }
    }
  }
}

/** An overload may be reported in the middle of a stream, where it has no status. */
function kindOfError(status: number | null | undefined, text: string): ReportedFailure['kind'] {
  return !status && /overloaded/i.test(text) ? 'overloaded' : kindOfStatus(status);
}
