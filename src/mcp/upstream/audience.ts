import type { Notification } from '../wire.ts';
import type { Place } from './scope.ts';

type Listener = (notification: Notification) => void;

/** Who wants to hear from a server. They outlast its connections, and changes to its config. */
export class Audience {
  readonly #listeners = new Set<{ place: Place; listener: Listener }>();
  readonly #subscriptions = new Set<{ place: Place; uri: string }>();

  constructor(private readonly keyOf: (place: Place) => string) {}

  watch(place: Place, listener: Listener): () => void {
    const entry = { place, listener };
    this.#listeners.add(entry);
    return () => this.#listeners.delete(entry);
  }

  subscribe(place: Place, uri: string): () => void {
    const entry = { place, uri };
    this.#subscriptions.add(entry);
    return () => this.#subscriptions.delete(entry);
  }

  /** The resources that the users of one connection have subscribed to. */
  subscriptionsOf(key: string): Set<string> {
    const entries = [...this.#subscriptions].filter(({ place }) => this.keyOf(place) === key);
    return new Set(entries.map(({ uri }) => uri));
  }

  /** To the users of one connection, or without `key` to all. */
  tell(notification: Notification, key?: string): void {
    for (const { place, listener } of this.#listeners) {
      if (key === undefined || this.keyOf(place) === key) listener(notification);
    }
  }

  listsChanged(key?: string, lists = ['tools', 'prompts', 'resources']): void {
    for (const list of lists) this.tell({ method: `notifications/${list}/list_changed` }, key);
  }
}
