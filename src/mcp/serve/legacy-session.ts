import { randomUUID } from 'node:crypto';
import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import { RawJson } from '../../base/raw-json.ts';
import { Roster } from '../../base/roster.ts';
import { ANSWER_TIMEOUT_MS, type Questions, type Service } from '../service.ts';
import { isBelow, type Notification, type Request, RpcError } from '../wire.ts';
import type { Client, HttpReply, Reply } from './reply.ts';

/** The reason of a request that its own client cancelled, which gets no response. */
export class Cancelled extends Error {}

/**
 * What a legacy client's requests have in common. The SDK serves each request without state, which
 * on its own would lose cancellation, questions to the client and notifications.
 */
export class LegacySession implements Client {
  readonly #inFlight = new Roster<{ id: Request['id']; call: AbortController }>();
  /** Our open questions, by id. */
  readonly #asked = new Map<unknown, (response: JsonObject) => void>();
  readonly #subscriptions = new Map<unknown, Promise<() => void>>();
  #stream: HttpReply | undefined;
  #logLevel: string | undefined;

  constructor(
    private readonly service: Service,
    private readonly capabilities: Readonly<JsonObject> = {},
  ) {}

  get busy(): boolean {
    return this.#inFlight.size > 0 || this.#stream !== undefined;
  }

  /** Hanging up cancels nothing in this era: only `notifications/cancelled` does. */
  async serve({ id, method, params = {} }: Request, reply: Reply): Promise<JsonObject> {
    if (method === 'resources/subscribe') return this.#subscribe(String(params.uri));
    if (method === 'resources/unsubscribe') return this.#unsubscribe(params.uri);

    const call = new AbortController();
    const entry = { id, call };
    this.#inFlight.add(entry);
    try {
      const result = await this.service.request(method, params, {
        signal: call.signal,
        cancel: (reason) => call.abort(new Error(reason)),
        capabilities: this.capabilities,
        logLevel: this.#logLevel,
        notify: (notification) => this.#forward(notification, reply),
        ask: (questions) => this.#askAll(questions, reply, call.signal),
      });
      return withObjectOutput(result);
    } catch (error) {
      throw call.signal.aborted ? call.signal.reason : error;
    } finally {
      this.#inFlight.delete(entry);
    }
  }

  /** Takes note of a cancellation, or of the answer to one of our questions. */
  receive(message: JsonObject): void {
    if (message.method === undefined) this.#asked.get(message.id)?.(message);
    if (message.method !== 'notifications/cancelled') return;
    const { requestId } = objectOr(message.params);
    for (const { id, call } of this.#inFlight.all) {
      if (id === requestId) call.abort(new Cancelled('The agent cancelled the call.'));
    }
  }

  setLogLevel(level: string): void {
    this.#logLevel = level;
  }

  /** Opens the stream for notifications that belong to no request, in place of any before it. */
  listen(stream: HttpReply): void {
    this.#stream?.end();
    this.#stream = stream;
    stream.onHangUp(() => {
      this.#stream = undefined;
    });
    stream.keepAlive();
  }

  announce(notification: Notification): void {
    const isUpdate = notification.method === 'notifications/resources/updated';
    if (isUpdate && !this.#subscriptions.has(notification.params?.uri)) return;
    if (this.#stream) this.#forward(notification, this.#stream);
  }

  close(): void {
    for (const { call } of this.#inFlight.all) call.abort(new Error('The MCP session has ended.'));
    for (const uri of this.#subscriptions.keys()) this.#unsubscribe(uri);
    this.#stream?.end();
  }

  #forward(notification: Notification, reply: Reply): void {
    const isLog = notification.method === 'notifications/message';
    if (isLog && this.#logLevel && isBelow(notification.params?.level, this.#logLevel)) return;
    reply.send(notification);
  }

  async #subscribe(uri: string): Promise<JsonObject> {
    const subscription = this.#subscriptions.get(uri) ?? this.service.subscribe(uri);
    this.#subscriptions.set(uri, subscription);
    await subscription.catch((error) => {
      this.#subscriptions.delete(uri);
      throw error;
    });
    return {};
  }

  #unsubscribe(uri: unknown): JsonObject {
    this.#subscriptions.get(uri)?.then(
      (unsubscribe) => unsubscribe(),
      () => {},
    );
    this.#subscriptions.delete(uri);
    return {};
  }

  async #askAll(questions: Questions, reply: Reply, signal: AbortSignal): Promise<JsonObject> {
    const answers = new Map<string, unknown>();
    for (const [key, question] of Object.entries(questions)) {
      signal.throwIfAborted();
      answers.set(key, await this.#ask(question, reply, signal));
    }
    return Object.fromEntries(answers);
  }

  async #ask({ method, params }: Notification, reply: Reply, signal: AbortSignal) {
    const id = randomUUID();
    const response = await new Promise<JsonObject>((resolve) => {
      const settle = (response: JsonObject) => {
        this.#asked.delete(id);
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
        resolve(response);
      };
      const giveUp = () => settle({ error: { message: `The agent did not answer ${method}.` } });
      const timer = setTimeout(giveUp, ANSWER_TIMEOUT_MS).unref();
      signal.addEventListener('abort', giveUp);
      this.#asked.set(id, settle);
      // Only this era gives an id to an elicitation that happens in a browser.
      const withId = params?.mode === 'url' ? { elicitationId: id, ...params } : params;
      reply.send({ id, method, params: withId });
    });
    if (!isObject(response.result)) throw RpcError.from(response.error);
    return response.result;
  }
}

/** Structured output may be any JSON value in the modern era, but only an object in this one. */
function withObjectOutput(result: JsonObject): JsonObject {
  const { structuredContent } = result;
  if (structuredContent === undefined || RawJson.of(structuredContent).text[0] === '{') {
    return result;
  }
  return { ...result, structuredContent: { result: structuredContent } };
}
