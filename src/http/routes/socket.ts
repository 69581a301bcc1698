import type { Socket } from 'node:net';
import type { WebSocket } from '@fastify/websocket';
import * as z from 'zod';
import { stringifyJson } from '../../base/raw-json.ts';
import type { FedEvent, Feed } from '../../core/journal/feed.ts';
import type { Caller } from '../../core/tokens/tokens.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { type SocketMessage, SocketRequest, SocketRequestId } from '../../protocol/socket.ts';
import { personOf, type Routes, type Services } from '../api.ts';
import { problemOf, publicError } from '../errors.ts';
import { parseBody, validate } from '../json.ts';
import { takeMessages } from '../socket-intake.ts';
import { enclose, type Streams } from '../streams.ts';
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
    wsHandler: (socket, { caller, raw }) => {
      try {
        new Connection(socket, caller, services, streams).listen(raw.socket);
      } catch {
        socket.close(CLOSE_CODES.tryAgainLater, 'The limit of open streams has been reached.');
      }
    },
  });
};

class Connection {
  readonly #feed: Feed;
  readonly #lifetime: AbortSignal;
  #isRelaying = false;
  #lastSend: Promise<void> = Promise.resolve();

  constructor(
    private readonly socket: WebSocket,
    private readonly caller: Caller,
    private readonly services: Services,
    private readonly streams: Streams,
  ) {
    this.#lifetime = streams.hold(socket, caller);
    this.#feed = streams.feed(this.#lifetime);
  }

  listen(wire: Socket): void {
    const { socket } = this;
    this.streams.heartbeat(this.#lifetime, () => socket.ping());
    this.#lifetime.addEventListener('abort', () => socket.close(CLOSE_CODES.goingAway));
    takeMessages(socket, wire, {
      allowance: this.services.allowance,
      answer: async (data) => {
        // A peer can go on sending while it puts off the close that a revoked token asked for.
        if (this.#lifetime.aborted) return;
        const reply = await this.#replyTo(data);
        await this.#send('', stringifyJson(this.services.config.redactor.record(reply)), '');
      },
      refuse({ message }) {
        socket.close(CLOSE_CODES.tryAgainLater, message);
        socket.terminate();
      },
    });
  }

  async #replyTo(data: Buffer): Promise<SocketMessage> {
    let id = null;
    try {
      const json = parseBody(data);
      id = WithId.safeParse(json).data?.id ?? null;
      const result = await this.#perform(validate(SocketRequest, json));
      return { type: 'result', id, result };
    } catch (error) {
      const problem = problemOf(publicError(error, this.services.log));
      return { type: 'error', id, error: problem };
    }
  }

  async #perform(request: SocketRequest): Promise<object> {
    const { runs, threads, commands, approvals } = this.services;
    if (request.type === 'answer') {
      return approvals.answer(request.approval_id, request, personOf(this.caller));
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
        this.#subscribe(thread_id, request.after_seq);
        return { thread_id, last_seq };
      }
      case 'unsubscribe':
        this.#feed.unfollow(thread_id);
        return { thread_id };
    }
  }

  #subscribe(threadId: string, afterSeq: number): void {
    this.#feed.unfollow(threadId);
    if (this.#feed.threadCount >= MAX_SUBSCRIPTIONS) {
      const message = `A socket can follow ${MAX_SUBSCRIPTIONS} threads. Unsubscribe from one first.`;
      throw new GaryxError('limit_reached', message);
    }
    this.#feed.follow(threadId, afterSeq);
    if (!this.#isRelaying) void this.#relay();
  }

  async #relay(): Promise<void> {
    this.#isRelaying = true;
    try {
      while (this.#feed.threadCount > 0) {
        for await (const { json } of this.#feed.events()) {
          await this.#send('{"type":"event","event":', json, '}');
        }
      }
    } catch (err) {
      this.services.log.error({ err }, 'A subscription failed');
      this.socket.close(CLOSE_CODES.internalError);
    }
    this.#isRelaying = false;
  }

  /** One message at a time, since nothing may come between the fragments of a long one. */
  #send(before: string, json: FedEvent['json'], after: string): Promise<void> {
    const sending = this.#lastSend.then(async () => {
      for await (const { data, isLast } of enclose(before, json, after)) {
        if (this.#lifetime.aborted) return;
        await this.streams.paced(
          (done) => this.socket.send(data, { binary: false, fin: isLast }, done),
          () => this.socket.terminate(),
        );
      }
    });
    this.#lastSend = sending.catch(() => this.socket.close(CLOSE_CODES.internalError));
    return this.#lastSend;
  }
}
