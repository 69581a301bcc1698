import { EventEmitter } from 'node:events';
import type { LiveEvent } from '../../protocol/events.ts';

const EVERY_THREAD = Symbol('every thread');

/** News that is no event of a thread. It says what to look at; the store holds the facts. */
export interface Signal {
  name:
    | 'thread_deleted'
    | 'thread_placed'
    | 'thread_moved'
    | 'interrupt'
    | 'steer'
    | 'token_revoked'
    | 'webhook_secret_made'
    | 'tool_changes_cleared'
    | 'due'
    | 'outbox';
  /** The id of what it is about, or for `due` the time at which the scheduler has work. */
  subject: string;
}

/** Whether this gateway did it, or another node of its team. */
type Source = 'here' | 'elsewhere';

/** Hands news to listeners as it happens. A listener must neither throw nor block. */
export class Broadcast {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #signals = new EventEmitter().setMaxListeners(0);

  publishAll(news: readonly (LiveEvent | Signal)[], source: Source): void {
    for (const item of news) {
      if ('type' in item) {
        this.#events.emit(item.thread_id, item);
        this.#events.emit(EVERY_THREAD, item, source);
      } else {
        this.#signals.emit(item.name, item.subject, source);
      }
    }
  }

  // Each of these returns a function that stops the listening.

  onAny(listener: (event: LiveEvent, source: Source) => void): () => void {
    this.#events.on(EVERY_THREAD, listener);
    return () => this.#events.off(EVERY_THREAD, listener);
  }

  onSignal(name: Signal['name'], listener: (subject: string, source: Source) => void): () => void {
    this.#signals.on(name, listener);
    return () => this.#signals.off(name, listener);
  }

  onThread(threadId: string, onEvent: (event: LiveEvent) => void, onDeleted: () => void) {
    this.#events.on(threadId, onEvent);
    const stopListening = this.onSignal('thread_deleted', (id) => id === threadId && onDeleted());
    return () => {
      this.#events.off(threadId, onEvent);
      stopListening();
    };
  }
}
