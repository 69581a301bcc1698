// JSON-RPC with one server. Every request gets an id and a progress token of ours, so that callers
// who share a server cannot be confused, and a deadline. Whatever the server sends is redacted
// here, on its way in, and whatever is not JSON-RPC is ignored.

import type { Clock } from '../../base/clock.ts';
import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import { Roster } from '../../base/roster.ts';
import { formatDuration } from '../../base/text.ts';
import type { OversizedLine } from '../../process/lines.ts';
import { parseMessage } from '../envelope.ts';
import type { Caller } from '../service.ts';
import { CODE, type Notification, RpcError } from '../wire.ts';
import { Disconnected, Failure, TimedOut, tooLarge } from './failure.ts';
import { resultForAgent } from './hiding.ts';
import type { Receiver, Transport } from './transports/transport.ts';

/** Servers put the id first or last, so one end of a message that is too large will have it. */
const ID_AT_START = /^\s*\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*(\d+)\s*,\s*"(?!method)/;
const ID_AT_END = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;
/** Finds a message after noise that had no line feed of its own. */
const MESSAGE_START = /\{\s*"(?:jsonrpc|result|id|method)"/;

export interface RequestOptions {
  /** How long the server may say nothing of the request. */
  timeoutMs?: number;
  caller?: Caller;
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

/** `cause` is the caller whose request led to the message, where the transport can tell. */
export interface PeerHandlers {
  onRequest(request: Notification, cause: Caller | undefined): Promise<unknown>;
  onNotification(notification: Notification, cause: Caller | undefined): void;
  /** We no longer wait for this request, and the server has not answered it. */
  onAbandoned(id: number, reason: string): void;
  onClose(failure: Failure): void;
}

interface Pending {
  id: number;
  method: string;
  caller: Caller | undefined;
  progressToken: unknown;
  restartDeadline(): void;
  settle(outcome: JsonObject | Promise<JsonObject> | Error): void;
}

export class Peer implements Receiver {
  readonly transport: Transport;
  readonly #pending = new Roster<Pending>();
  #lastId = 0;
  /** Requests of the server that we have yet to answer. Its time does not run meanwhile. */
  #owed = 0;
  #closed = false;

  constructor(
    connect: (receiver: Receiver) => Transport,
    private readonly handlers: PeerHandlers,
    private readonly deps: { clock: Clock; redactor: Redactor },
  ) {
    this.transport = connect(this);
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Those who wait for an answer, oldest first. */
  get callers(): Caller[] {
    return this.#pending.all.flatMap(({ caller }) => caller ?? []);
  }

  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    const { timeoutMs, caller, signal, headers } = options;
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Disconnected('was disconnected');
      signal?.throwIfAborted();
      const id = ++this.#lastId;
      let cancelDeadline = () => {};

      const settle = (outcome: JsonObject | Promise<JsonObject> | Error) => {
        if (!this.#pending.delete(pending)) return;
        cancelDeadline();
        signal?.removeEventListener('abort', onAbort);
        this.transport.release?.(id, !(outcome instanceof Error) || outcome instanceof RpcError);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const abandon = (reason: Error) => {
        settle(reason);
        this.handlers.onAbandoned(id, reason instanceof TimedOut ? 'Timed out.' : reason.message);
      };
      const onAbort = () => abandon(signal?.reason);
      const restartDeadline = () => {
        if (timeoutMs === undefined) return;
        cancelDeadline();
        cancelDeadline = this.deps.clock.after(timeoutMs, () => {
          if (this.#owed > 0 && caller) return restartDeadline();
          abandon(new TimedOut(`did not answer within ${formatDuration(timeoutMs)}`, 'unknown'));
        });
      };

      const meta = objectOr(params._meta);
      const { progressToken } = meta;
      const pending = { id, method, caller, progressToken, restartDeadline, settle };
      this.#pending.add(pending);
      signal?.addEventListener('abort', onAbort);
      restartDeadline();

      const sent =
        progressToken === undefined ? params : { ...params, _meta: { ...meta, progressToken: id } };
      this.transport
        .send({ jsonrpc: '2.0', id, method, params: sent }, headers)
        .catch((error) => settle(Failure.from(error)));
    });
  }

  /** If it is lost, the next request will say why. */
  notify(method: string, params?: JsonObject): Promise<void> {
    return this.#send({ method, params });
  }

  onMessage(text: string, cause?: number): void {
    for (const message of parse(text)) {
      try {
        this.#receive(message, cause);
      } catch (error) {
        this.#find(message.id)?.settle(Failure.from(error));
      }
    }
  }

  onOversized({ head, tail }: OversizedLine, cause?: number): void {
    const id = cause ?? Number((ID_AT_START.exec(head) ?? ID_AT_END.exec(tail))?.[1]);
    this.#find(id)?.settle(tooLarge());
  }

  onClose(failure: Failure): void {
    if (this.#closed) return;
    this.#closed = true;
    this.handlers.onClose(failure);
    for (const pending of this.#pending.all) pending.settle(failure);
  }

  #find(id: unknown): Pending | undefined {
    return id === undefined ? undefined : this.#pending.find((pending) => pending.id === id);
  }

  #receive({ id, method, params, result, error }: JsonObject, cause?: number): void {
    const { redactor } = this.deps;
    if (typeof method !== 'string') {
      const pending = this.#find(Number(id ?? cause));
      if (error) pending?.settle(RpcError.from(redactor.forAgent(error)));
      else if (isObject(result)) pending?.settle(resultForAgent(pending.method, result, redactor));
      else pending?.settle(new Failure('answered without a result', 'unknown'));
      return;
    }

    const message = { method, params: isObject(params) ? redactor.forAgent(params) : undefined };
    const caller = this.#find(cause)?.caller;
    if (id !== undefined) void this.#answer(id, message, caller);
    else if (method === 'notifications/progress') this.#progress(objectOr(message.params));
    else this.handlers.onNotification(message, caller);
  }

  #progress(params: Readonly<JsonObject>): void {
    const pending = this.#find(Number(params.progressToken));
    if (pending?.progressToken === undefined) return;
    pending.restartDeadline();
    const { progressToken, caller } = pending;
    caller?.notify({ method: 'notifications/progress', params: { ...params, progressToken } });
  }

  async #answer(id: unknown, request: Notification, cause: Caller | undefined): Promise<void> {
    // A server that only pings must not put off its deadlines.
    const needsCaller = request.method !== 'ping';
    if (needsCaller) this.#owed++;
    const response = await this.handlers.onRequest(request, cause).then(
      (result) => ({ result }),
      (error) => ({
        error: error instanceof RpcError ? error : new RpcError(CODE.internal, error.message),
      }),
    );
    if (needsCaller) {
      this.#owed--;
      for (const pending of this.#pending.all) pending.restartDeadline();
    }
    await this.#send({ id, ...response });
  }

  async #send(message: JsonObject): Promise<void> {
    if (!this.#closed) await this.transport.send({ jsonrpc: '2.0', ...message }).catch(() => {});
  }
}

function parse(text: string): JsonObject[] {
  const start = text[0] === '{' || text.startsWith('[{') ? 0 : text.search(MESSAGE_START);
  if (start === -1) return [];
  const messages = [parseMessage(text.slice(start))].flat().filter(isObject);
  return messages.filter((message) => message.jsonrpc === '2.0');
}
