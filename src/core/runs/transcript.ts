import { formatBytes, MiB } from '../../base/bytes.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import type { TextDelta } from '../../protocol/events.ts';
import { isNoReply } from '../../protocol/replies/no-reply.ts';
import type { Run, Usage } from '../../protocol/runs.ts';
import type { ToolOutcome } from '../../protocol/tool-calls.ts';
import { type ProviderEvent, RunFailure } from '../agents/provider.ts';
import type { EventDraft, Journal } from '../journal/journal.ts';
import { argumentsExcerpt, ownToolName, resultExcerpt } from '../tools/excerpts.ts';

const MAX_REPLY_LENGTH = 32 * MiB;
/** Messages, notices and calls of the CLI's own tools. A CLI stuck in a loop would fill the disk. */
const MAX_EVENTS = 20_000;

type Ids = Pick<Run, 'thread_id' | 'run_id'>;

interface Dependencies {
  journal: Journal;
  redactor: Redactor;
  onFailure(failure: RunFailure): void;
}

/** Turns what a provider reports of one run into the thread's events, and sums it up. */
export class Transcript {
  usage: Usage | null = null;
  readonly #ids: Ids;
  readonly #messages: string[] = [];
  /** When each of the CLI's own tools that is still running began. */
  readonly #openTools = new Map<string, number>();
  #length = 0;
  #events = 0;
  #unfinished = '';
  #streamedLength = 0;
  #redactStream: (piece: string) => string;

  constructor(
    { thread_id, run_id }: Ids,
    private readonly deps: Dependencies,
  ) {
    this.#ids = { thread_id, run_id };
    this.#redactStream = deps.redactor.stream();
  }

  get text(): string {
    return this.#messages.join('\n\n');
  }

  get endsWithNoReply(): boolean {
    return isNoReply(this.#messages.at(-1) ?? '');
  }

  get isRunningTool(): boolean {
    return this.#openTools.size > 0;
  }

  add(event: Exclude<ProviderEvent, { type: 'resume_token' | 'activity' | 'retry' }>): void {
    if (['text', 'tool_started', 'notice'].includes(event.type) && !this.#hasRoomForEvent()) return;
    switch (event.type) {
      case 'text_delta':
        this.#addDelta(event.text);
        break;
      case 'text':
        this.#finishMessage(event.text);
        break;
      case 'tool_started':
        this.#openTools.set(event.id, performance.now());
        this.#append({
          type: 'tool_started',
          ...this.#ids,
          call_id: event.id,
          server: event.server,
          tool: event.server ? event.tool : ownToolName(event.tool, this.deps.redactor),
          arguments: argumentsExcerpt(event.arguments, this.deps.redactor),
        });
        break;
      case 'tool_ended':
        this.#endTool(event.id, event.outcome, event.result);
        break;
      case 'usage':
        this.usage = this.usage ? addUsage(this.usage, event.usage) : event.usage;
        break;
      case 'notice':
        this.#append({ ...event, ...this.#ids });
        break;
    }
  }

  /** Keeps a message that was cut off, and gives every started tool its end. */
  close(): void {
    this.#finishMessage(this.#unfinished);
    for (const id of this.#openTools.keys()) this.#endTool(id, 'cancelled', 'The run ended.');
  }

  #addDelta(piece: string): void {
    if (!this.#hasRoomFor(this.#unfinished.length + piece.length)) return;
    this.#unfinished += piece;
    const text = this.#redactStream(piece);
    if (!text) return;
    this.#append({ type: 'text_delta', ...this.#ids, offset: this.#streamedLength, text });
    this.#streamedLength += text.length;
  }

  #finishMessage(message: string): void {
    if (!this.#hasRoomFor(message.length)) return;
    this.#unfinished = '';
    this.#streamedLength = 0;
    this.#redactStream = this.deps.redactor.stream();
    if (!message) return;

    this.#messages.push(message);
    this.#length += message.length;
    this.#append({ type: 'text', ...this.#ids, text: message });
  }

  #hasRoomFor(length: number): boolean {
    if (this.#length + length <= MAX_REPLY_LENGTH) return true;
    const message =
      `The reply passed the limit of ${formatBytes(MAX_REPLY_LENGTH)}. ` +
      'Have the agent write long output to a file.';
    this.deps.onFailure(new RunFailure('agent_error', message));
    return false;
  }

  #hasRoomForEvent(): boolean {
    if (++this.#events <= MAX_EVENTS) return true;
    const message =
      `The run passed the limit of ${MAX_EVENTS.toLocaleString('en')} events. ` +
      'Check that the agent is not in a loop, then send a message to carry on.';
    this.deps.onFailure(new RunFailure('agent_error', message));
    return false;
  }

  #endTool(id: string, outcome: ToolOutcome, result: string): void {
    const startedAt = this.#openTools.get(id);
    if (startedAt === undefined) return;
    this.#openTools.delete(id);
    this.#append({
      type: 'tool_ended',
      ...this.#ids,
      call_id: id,
      outcome,
      ...resultExcerpt(result, this.deps.redactor),
      duration_ms: Math.round(performance.now() - startedAt),
    });
  }

  #append(draft: EventDraft | TextDelta): void {
    void this.deps.journal.append(draft);
  }
}

function addUsage(a: Usage, b: Usage): Usage {
  const costIsKnown = a.cost_usd !== null || b.cost_usd !== null;
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cache_read_tokens: a.cache_read_tokens + b.cache_read_tokens,
    cache_write_tokens: a.cache_write_tokens + b.cache_write_tokens,
    cost_usd: costIsKnown ? Number(((a.cost_usd ?? 0) + (b.cost_usd ?? 0)).toFixed(10)) : null,
  };
}
