// The two reads that `garyx thread history` makes. They are answered from the store: no request at
// a door is ever handed to the API, so no path and no token can reach another of its routes.
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { stringifyJson } from '../../base/raw-json.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Store } from '../../core/journal/store.ts';
import type { Threads } from '../../core/threads/threads.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { EventList, EventQuery } from '../../protocol/events.ts';
import { Thread } from '../../protocol/threads.ts';
import { describeIssues } from '../../protocol/words/validation.ts';

export interface HistoryDependencies {
  threads: Threads;
  store: Store;
  config: LiveConfig;
}

export class History {
  /** One page at a time, so that replies which nobody reads cannot fill the memory. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly threadId: string,
    private readonly deps: HistoryDependencies,
  ) {}

  sendThread(response: ServerResponse): Promise<void> {
    return this.#send(response, async () =>
      Thread.parse(await this.deps.threads.get(this.threadId)),
    );
  }

  async sendEvents(response: ServerResponse, search: URLSearchParams): Promise<void> {
    const { data: query, error } = EventQuery.safeParse(Object.fromEntries(search));
    if (error)
      throw new GaryxError('invalid_request', `Bad request: ${describeIssues(error.issues)}`);
    const { events } = this.deps.store;
    await this.#send(response, async () =>
      EventList.parse(await events.list(this.threadId, query)),
    );
  }

  #send(response: ServerResponse, read: () => Promise<object>): Promise<void> {
    const closed = once(response, 'close').catch(() => {});
    const sent = this.#turn.then(async () => {
      if (response.destroyed) return;
      const body = stringifyJson(this.deps.config.redactor.record(await read()));
      response.writeHead(200, { 'content-type': 'application/json' }).end(body);
      await closed;
    });
    this.#turn = sent.catch(() => {});
    return sent;
  }
}
