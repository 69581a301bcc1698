// One socket connection's work. It is done strictly in order, catching up first, so that no cursor
// passes a message that is not stored. What is left when the connection ends comes again.
import { setTimeout as sleep } from 'node:timers/promises';
import { ChannelError, type Receiver } from '../core/chat/channel.ts';
import { deferred } from '../protocol/deferred.ts';

const SHORTEST_WAIT_MS = 1000;

export class Feed {
  readonly #over = new AbortController();
  readonly #outcome = deferred<unknown>();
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
        await this.#patiently(() => read(chat, after));
      }
    });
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

  async #patiently(read: () => Promise<void>): Promise<void> {
    while (!this.isOver) {
      try {
        return await read();
      } catch (error) {
        // The bot may have left the chat, or may not read its history.
        if (error instanceof ChannelError && error.kind === 'refused') return;
        if (!(error instanceof ChannelError && error.kind === 'rate_limited')) throw error;
        await sleep(Math.max(error.retryAfterMs, SHORTEST_WAIT_MS), null, this.#over);
      }
    }
  }
}
