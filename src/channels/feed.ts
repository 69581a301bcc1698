// One socket connection's work. It is done strictly in order, and a chat's history is read before
// anything new in it, so that no cursor passes a message that is not stored. What is left when the
// connection ends comes again.
import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '../base/deferred.ts';
import { failedAs, type Receiver, roomOf } from '../core/chat/channel.ts';

const SHORTEST_WAIT_MS = 1000;
/** Each chat costs a request, and Slack allows about 50 a minute. The quieter ones are paced. */
const CHATS_READ_AT_ONCE = 40;
const CHAT_GAP_MS = 1500;

export class Feed {
  readonly #over = new AbortController();
  readonly #outcome = deferred<unknown>();
  /** By chat, the reading that is still to be done. */
  readonly #unread = new Map<string, () => Promise<void>>();
  #last = Promise.resolve();

  constructor(private readonly stop: AbortSignal) {}

  get isOver(): boolean {
    return this.#over.signal.aborted;
  }

  add(work: () => Promise<unknown>): void {
    this.#last = this.#last.then(async () => {
      if (!this.isOver) await work().catch((error) => this.end(error));
    });
  }

  /** Has `read` take in what each known chat got after its position. */
  catchUp(receiver: Receiver, read: (chat: string, after: string) => Promise<void>): void {
    this.add(async () => {
      for (const [chat, after] of await receiver.positions()) {
        this.#unread.set(chat, () => read(chat, after));
      }
      const chats = [...this.#unread.keys()];
      for (const chat of chats.splice(0, CHATS_READ_AT_ONCE)) await this.#read(chat);
      this.#readSlowly(chats).catch((error) => this.end(error));
    });
  }

  /** For work that brings something new in `chat` to await first. */
  async caughtUpOn(chat: string): Promise<void> {
    await this.#read(roomOf(chat));
    await this.#read(chat);
  }

  /**
   * Makes one request for history, waiting out rate limits. Undefined if it is refused: the bot may
   * have left the chat, or may not read it.
   */
  async patiently<Reply>(request: () => Promise<Reply>): Promise<Reply | undefined> {
    for (;;) {
      this.#over.signal.throwIfAborted();
      try {
        return await request();
      } catch (error) {
        if (failedAs(error, 'refused')) return undefined;
        if (!failedAs(error, 'rate_limited')) throw error;
        await sleep(Math.max(error.retryAfterMs, SHORTEST_WAIT_MS), null, this.#over);
      }
    }
  }

  end(error?: unknown): void {
    this.#over.abort();
    this.#outcome.resolve(error);
  }

  /** Settles as the first `end` says, or when the account is stopped. */
  async ended(): Promise<void> {
    const end = () => this.end();
    if (this.stop.aborted) end();
    this.stop.addEventListener('abort', end);
    const error = await this.#outcome.promise;
    this.stop.removeEventListener('abort', end);
    if (error) throw error;
  }

  async #read(chat: string): Promise<void> {
    await this.#unread.get(chat)?.();
    this.#unread.delete(chat);
  }

  async #readSlowly(chats: string[]): Promise<void> {
    for (const chat of chats) {
      await sleep(CHAT_GAP_MS, null, this.#over);
      this.add(() => this.#read(chat));
      await this.#last;
    }
  }
}
