import { LIST_KINDS, listChanged, type Notification } from '../wire.ts';
import type { Requester } from './scope.ts';

type Listener = (notification: Notification) => void;

/** Who wants to hear from a server. They outlast its connections, and changes to its config. */
export class Audience {
  readonly #listeners = new Set<{ requester: Requester; listener: Listener }>();
  readonly #subscriptions = new Set<{ requester: Requester; uri: string }>();

  constructor(private readonly keyOf: (requester: Requester) => string) {}

  watch(requester: Requester, listener: Listener): () => void {
    const entry = { requester, listener };
    this.#listeners.add(entry);
    return () => this.#listeners.delete(entry);
  }

  subscribe(requester: Requester, uri: string): () => void {
    const entry = { requester, uri };
    this.#subscriptions.add(entry);
    return () => this.#subscriptions.delete(entry);
  }

  /** The resources that the users of one connection have subscribed to. */
  subscriptionsOf(key: string): Set<string> {
    const entries = [...this.#subscriptions].filter(
      ({ requester }) => this.keyOf(requester) === key,
    );
    return new Set(entries.map(({ uri }) => uri));
  }

  /** To the users of one connection, or without `key` to all. */
  tell(notification: Notification, key?: string): void {
    for (const { requester, listener } of this.#listeners) {
      if (key === undefined || this.keyOf(requester) === key) listener(notification);
    }
  }

  listsChanged(key?: string, lists = LIST_KINDS): void {
    for (const list of lists) this.tell(listChanged(list), key);
  }
}
