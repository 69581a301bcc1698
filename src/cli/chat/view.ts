import type { LiveEvent, ThreadEvent } from '../../client/index.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import { withoutNoReply } from '../../protocol/replies/no-reply.ts';
import { describeEvent } from '../shared/describe.ts';
import { localTime } from '../shared/output.ts';
import type { ReplyPrinter } from '../shared/reply-printer.ts';

/** Decides what a chat shows of a thread's runs, whoever started them. */
export class ChatView {
  readonly #printer: ReplyPrinter;
  /** Unfinished runs that people started, oldest first, each with what to say when it starts. */
  readonly #awaited = new Map<string, string | undefined>();
  /** The events of runs that woke by themselves. Only its end tells whether such a run is silent. */
  readonly #held = new Map<string, ThreadEvent[]>();

  constructor(printer: ReplyPrinter) {
    this.#printer = printer;
  }

  /** The oldest run whose reply is due, if there is one. */
  get awaitedRunId(): string | undefined {
    return this.#awaited.keys().next().value;
  }

  /** Notes a run that this chat started. Its prompt is on the screen already. */
  expect(runId: string): void {
    // A message that joined a run is answered with that run.
    if (!this.#awaited.has(runId) && this.#awaited.size + this.#held.size > 0) {
      this.#printer.remark("Queued behind the thread's run.");
    }
    this.#awaited.set(runId, undefined);
  }

  show(event: LiveEvent): void {
    const runId = event.run_id ?? '';
    if (event.type === 'run_queued' && !ORIGINS[event.origin].hasAsker) {
      this.#held.set(runId, []);
    }
    const held = this.#held.get(runId);
    if (!held || event.type === 'notice') {
      this.#showNow(runId, event);
    } else if (event.type !== 'text_delta') {
      held.push(event);
      // Nobody can judge a question without seeing what led to it.
      if (event.type !== 'run_ended' && event.type !== 'approval_requested') return;
      this.#held.delete(runId);
      if (event.type === 'approval_requested') this.#awaited.set(runId, undefined);
      if (event.type === 'approval_requested' || !event.silent) this.#release(held);
    }
  }

  #showNow(runId: string, event: LiveEvent): void {
    if (event.type === 'run_queued' && !this.#awaited.has(runId)) {
      this.#awaited.set(runId, describeEvent(event, 0));
    }
    const steered = event.type === 'run_ended' && event.joined_run_id;
    if (event.type === 'run_started' || steered) this.#printer.remark(this.#awaited.get(runId));
    if (event.type === 'run_ended') this.#awaited.delete(runId);
    this.#printer.show(event);
  }

  #release(events: ThreadEvent[]): void {
    for (const event of events) {
      if (event.type === 'run_queued') {
        this.#printer.remark(`Woken by ${ORIGINS[event.origin].phrase} at ${localTime(event.at)}.`);
      }
      const isText = event.type === 'text';
      this.#printer.show(isText ? { ...event, text: withoutNoReply(event.text, true) } : event);
    }
  }
}
