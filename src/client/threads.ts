import { pause, systemClock } from '../base/clock.ts';
import type { Changes } from '../protocol/changes.ts';
import type { CommandReply } from '../protocol/commands.ts';
import type { EventList, EventQuery, LiveEvent } from '../protocol/events.ts';
import type { MoveThread } from '../protocol/nodes.ts';
import type { Offer } from '../protocol/offers.ts';
import type {
  Interrupt,
  Interrupted,
  Run,
  RunList,
  RunListQuery,
  SendMessage,
} from '../protocol/runs.ts';
import type {
  CreateThread,
  DeletedThread,
  TerminalCommand,
  Thread,
  ThreadList,
  ThreadQuery,
  UpdateThread,
} from '../protocol/threads.ts';
import { isTransient } from './error.ts';
import { type FollowOptions, follow } from './follow.ts';
import { route, type Transport } from './transport.ts';

const SEND_RETRY_DELAYS_MS = [100, 400, 1500];

export class Threads {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Requests with one `idempotencyKey` create one thread. */
  create(
    body: CreateThread = {},
    { idempotencyKey }: { idempotencyKey?: string } = {},
  ): Promise<Thread> {
    const headers =
      idempotencyKey === undefined ? undefined : { 'idempotency-key': idempotencyKey };
    return this.#transport.json('POST', '/threads', { body, headers });
  }

  list(query?: Partial<ThreadQuery>): Promise<ThreadList> {
    return this.#transport.json('GET', '/threads', { query });
  }

  get(id: string): Promise<Thread> {
    return this.#transport.json('GET', route`/threads/${id}`);
  }

  update(id: string, body: UpdateThread): Promise<Thread> {
    return this.#transport.json('PATCH', route`/threads/${id}`, { body });
  }

  /** To another node of a team. */
  move(id: string, body: MoveThread): Promise<Thread> {
    return this.#transport.json('POST', route`/threads/${id}/move`, { body });
  }

  delete(id: string): Promise<DeletedThread> {
    return this.#transport.json('DELETE', route`/threads/${id}`);
  }

  /**
   * Queues a message, and resolves once it is stored. A lost request is retried under the same
   * key, so it never runs twice. Pass a key of your own to make your own retries as safe.
   * A built-in slash command gives its answer, which has `reply`, in place of a run.
   */
  async send(
    id: string,
    body: SendMessage,
    { idempotencyKey = randomKey() }: { idempotencyKey?: string } = {},
  ): Promise<Run | CommandReply> {
    const request = { body, headers: { 'idempotency-key': idempotencyKey } };
    const post = () =>
      this.#transport.json<Run | CommandReply>('POST', route`/threads/${id}/messages`, request);
    for (const delay of SEND_RETRY_DELAYS_MS) {
      try {
        return await post();
      } catch (error) {
        if (!isTransient(error)) throw error;
        await pause(systemClock, delay);
      }
    }
    return post();
  }

  /** Stops the running run, unless `body` says which. */
  interrupt(id: string, body: Interrupt = {}): Promise<Interrupted> {
    return this.#transport.json('POST', route`/threads/${id}/interrupt`, { body });
  }

  terminal(id: string): Promise<TerminalCommand> {
    return this.#transport.json('POST', route`/threads/${id}/terminal`);
  }

  runs(id: string, query?: Partial<RunListQuery>): Promise<RunList> {
    return this.#transport.json('GET', route`/threads/${id}/runs`, { query });
  }

  /** What its ended runs have changed, taken together. */
  changes(id: string): Promise<Changes> {
    return this.#transport.json('GET', route`/threads/${id}/changes`);
  }

  /** Its CLI's models, and the user's commands and skills. It takes as long as that CLI's start. */
  offer(id: string): Promise<Offer> {
    return this.#transport.json('GET', route`/threads/${id}/offer`);
  }

  events(id: string, query?: Partial<EventQuery>): Promise<EventList> {
    return this.#transport.json('GET', route`/threads/${id}/events`, { query });
  }

  /** The content of an attachment, or of the file of a `file` event. */
  async download(id: string, fileId: string): Promise<Uint8Array<ArrayBuffer>> {
    const response = await this.#transport.open('GET', route`/threads/${id}/files/${fileId}`, {});
    const content = await response.arrayBuffer().catch((error: unknown) => {
      throw this.#transport.unreachable(error);
    });
    return new Uint8Array(content);
  }

  /** Stored events and then live ones, without gaps or repeats, even if the gateway restarts. */
  follow(id: string, options: FollowOptions = {}): AsyncGenerator<LiveEvent, void> {
    return follow(this.#transport, route`/threads/${id}/events`, options);
  }
}

/** Not `randomUUID`, which a browser withholds from a page served over plain HTTP. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
