import { EventEmitter } from 'node:events';
import type { LiveEvent } from '../protocol/events.ts';

const EVERY_THREAD = Symbol('every thread');

/** News that is no event of a thread. It says what to look at; the store holds the facts. */
export interface Signal {
  name: 'thread_deleted' | 'token_revoked' | 'outbox';
  /** The id of what it is about. */
  subject: string;
}

/** Hands news to listeners as it happens. A listener must neither throw nor block. */
export class Broadcast {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #signals = new EventEmitter().setMaxListeners(0);

  publish(event: LiveEvent): void {
    this.#events.emit(event.thread_id, event);
    this.#events.emit(EVERY_THREAD, event);
  }

  signal({ name, subject }: Signal): void {
    this.#signals.emit(name, subject);
  }

  // Each of these returns a function that stops the listening.

  onAny(listener: (event: LiveEvent) => void): () => void {
    this.#events.on(EVERY_THREAD, listener);
    return () => this.#events.off(EVERY_THREAD, listener);
  }

  onSignal(name: Signal['name'], listener: (subject: string) => void): () => void {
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
