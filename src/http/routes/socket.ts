import type { WebSocket } from '@fastify/websocket';
import * as z from 'zod';
import { stringifyJson } from '../../base/raw-json.ts';
import { followThread } from '../../core/journal/feed.ts';
import type { Caller } from '../../core/tokens/tokens.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { type SocketMessage, SocketRequest, SocketRequestId } from '../../protocol/socket.ts';
import { personOf, type Routes, type Services } from '../api.ts';
import { problemOf, publicError } from '../errors.ts';
import { parseBody, validate } from '../json.ts';
import type { Streams } from '../streams.ts';
import { apiMessage } from './runs.ts';

const MAX_SUBSCRIPTIONS = 1000;
const CLOSE_CODES = { goingAway: 1001, internalError: 1011, tryAgainLater: 1013 };

const WithId = z.object({ id: SocketRequestId });

export const socketRoutes: Routes = (api, services, streams) => {
  api.route({
    method: 'GET',
    url: '/ws',
    schema: { summary: 'A WebSocket to send, interrupt and subscribe on' },
    handler: () => {
      throw new GaryxError(
        'invalid_request',
        'This route is a WebSocket. Connect with an upgrade.',
      );
    },
    wsHandler: (socket, { caller }) => {
      try {
        new Connection(socket, caller, services, streams).listen();
      } catch {
        socket.close(CLOSE_CODES.tryAgainLater, 'The limit of open streams has been reached.');
      }
    },
  });
};

class Connection {
  readonly #subscriptions = new Map<string, AbortController>();
  readonly #lifetime: AbortSignal;
  #lastRequest: Promise<void> = Promise.resolve();

  constructor(
    private readonly socket: WebSocket,
    private readonly caller: Caller,
    private readonly services: Services,
    private readonly streams: Streams,
  ) {
    this.#lifetime = streams.hold(socket, caller);
  }

  listen(): void {
    const { socket } = this;
    this.streams.heartbeat(this.#lifetime, () => socket.ping());
    this.#lifetime.addEventListener('abort', () => {
      for (const subscription of this.#subscriptions.values()) subscription.abort();
      socket.close(CLOSE_CODES.goingAway);
    });

    // Requests are answered in order, and no more is read while one waits.
    socket.on('message', (data: Buffer) => {
      socket.pause();
      const request = this.#lastRequest.then(() => this.#answer(data));
      this.#lastRequest = request;
      void request.then(() => this.#lastRequest === request && socket.resume());
    });
  }

  async #answer(data: Buffer): Promise<void> {
    // A peer can go on sending while it puts off the close that a revoked token asked for.
    if (this.#lifetime.aborted) return;
    let id = null;
    try {
      const json = parseBody(data);
      id = WithId.safeParse(json).data?.id ?? null;
      const result = await this.#perform(validate(SocketRequest, json));
      await this.#send({ type: 'result', id, result });
    } catch (error) {
      const problem = problemOf(publicError(error, this.services.log));
      await this.#send({ type: 'error', id, error: problem });
    }
  }

  async #perform(request: SocketRequest): Promise<object> {
    const { runs, threads, commands, approvals } = this.services;
    if (request.type === 'answer') {
      return approvals.answer(request.approval_id, request.decision, personOf(this.caller));
    }
    const { thread_id } = request;
    switch (request.type) {
      case 'send':
        return commands.receive(
          thread_id,
          apiMessage(this.caller, request, request.idempotency_key),
        );
      case 'interrupt':
        return { run_ids: await runs.interrupt(thread_id, request) };
      case 'subscribe': {
        const { last_seq } = await threads.get(thread_id);
        this.#unsubscribe(thread_id);
        void this.#relay(thread_id, request.after_seq, this.#newSubscription(thread_id));
        return { thread_id, last_seq };
      }
      case 'unsubscribe':
        this.#unsubscribe(thread_id);
        return { thread_id };
    }
  }

  #newSubscription(threadId: string): AbortSignal {
    if (this.#subscriptions.size >= MAX_SUBSCRIPTIONS) {
      const message = `A socket can follow ${MAX_SUBSCRIPTIONS} threads. Unsubscribe from one first.`;
      throw new GaryxError('limit_reached', message);
    }
    const subscription = new AbortController();
    if (this.#lifetime.aborted) subscription.abort();
    this.#subscriptions.set(threadId, subscription);
    return subscription.signal;
  }

  #unsubscribe(threadId: string): void {
    this.#subscriptions.get(threadId)?.abort();
    this.#subscriptions.delete(threadId);
  }

  async #relay(threadId: string, afterSeq: number, signal: AbortSignal): Promise<void> {
    const { store, journal, log } = this.services;
    const source = { store, broadcast: journal.broadcast };
    try {
      for await (const event of followThread(source, threadId, afterSeq, signal)) {
        if (signal.aborted) return;
        await this.#send({ type: 'event', event });
      }
      if (!signal.aborted) this.#unsubscribe(threadId);
    } catch (err) {
      log.error({ err, thread_id: threadId }, 'A subscription failed');
      this.socket.close(CLOSE_CODES.internalError);
    }
  }

  #send(message: SocketMessage): Promise<void> {
    const shown = this.services.config.redactor.record(message);
    return this.streams.paced(
      (done) => this.socket.send(stringifyJson(shown), done),
      () => this.socket.terminate(),
    );
  }
}
