import { EventEmitter } from 'node:events';
import type { LiveEvent } from '../protocol/events.ts';

const EVERY_THREAD = Symbol('every thread');

/** Hands events to listeners as they happen. A listener must neither throw nor block. */
export class Broadcast {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #deletions = new EventEmitter().setMaxListeners(0);

  publish(event: LiveEvent): void {
    this.#events.emit(event.thread_id, event);
    this.#events.emit(EVERY_THREAD, event);
  }

  publishDeletion(threadId: string): void {
    this.#deletions.emit(threadId);
  }

  onAny(listener: (event: LiveEvent) => void): void {
    this.#events.on(EVERY_THREAD, listener);
  }

  /** Returns a function that stops the listening. */
  onThread(threadId: string, onEvent: (event: LiveEvent) => void, onDeleted: () => void) {
    this.#events.on(threadId, onEvent);
    this.#deletions.on(threadId, onDeleted);
    return () => {
      this.#events.off(threadId, onEvent);
      this.#deletions.off(threadId, onDeleted);
    };
  }
}
