import type { LiveEvent, TextDelta } from '../../protocol/events.ts';
import type { Broadcast } from './broadcast.ts';

const MAX_LENGTH = 100_000;

/** The start of each message that is being written, for a reader who comes in the middle of it. */
export class UnfinishedTexts {
  readonly #byThread = new Map<string, TextDelta>();

  constructor(broadcast: Broadcast) {
    broadcast.onAny((event) => this.#hear(event));
    broadcast.onSignal('thread_deleted', (threadId) => this.#byThread.delete(threadId));
  }

  of(threadId: string): TextDelta | undefined {
    return this.#byThread.get(threadId);
  }

  #hear(event: LiveEvent): void {
    const held = this.of(event.thread_id);
    if (event.type === 'text_delta') {
      const before = event.offset === 0 ? '' : held?.text;
      if (before === undefined || before.length !== event.offset) return;
      const text = before + event.text.slice(0, MAX_LENGTH - before.length);
      this.#byThread.set(event.thread_id, { ...event, offset: 0, text });
    } else if (/^(text|run_ended)$/.test(event.type) && event.run_id === held?.run_id) {
      this.#byThread.delete(event.thread_id);
    }
  }
}
