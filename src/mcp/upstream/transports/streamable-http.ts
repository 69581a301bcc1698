import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from '../../../base/backoff.ts';
import type { JsonObject } from '../../../base/json.ts';
import { stringifyJson } from '../../../base/raw-json.ts';
import type { HttpResponse } from '../../../net/network.ts';
import { Disconnected, Failure } from '../failure.ts';
import { type Position, readEvents } from './events.ts';
import { type HttpClient, isEventStream, isSuccess, readText } from './http-client.ts';
import type { Receiver, Transport } from './transport.ts';

const DEFAULT_RETRY_MS = 500;
const GOODBYE_MS = 1000;
const POST_HEADERS = {
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
};

export class StreamableHttpTransport implements Transport {
  readonly #lifetime = new AbortController();
  /** The requests whose answers we wait for, each with the means to hang up on it. */
  readonly #awaited = new Map<number, AbortController>();
  /** What a legacy server wants on every request after `initialize`. */
  readonly #session: { 'mcp-session-id'?: string; 'mcp-protocol-version'?: string } = {};

  constructor(
    private readonly http: HttpClient,
    private readonly receiver: Receiver,
  ) {}

  async send(message: JsonObject, extraHeaders?: Record<string, string>): Promise<void> {
    const id = message.method && typeof message.id === 'number' ? message.id : undefined;
    const exchange = new AbortController();
    if (id !== undefined) this.#awaited.set(id, exchange);

    const response = await this.http.request({
      method: 'POST',
      headers: { ...POST_HEADERS, ...this.#session, ...extraHeaders },
      body: stringifyJson(message),
      signal: exchange.signal,
    });
    const sessionId = response.header('mcp-session-id');
    if (sessionId && message.method === 'initialize') this.#session['mcp-session-id'] = sessionId;

    if (id === undefined) response.body.resume();
    else if (isEventStream(response)) await this.#follow(response, id, exchange.signal);
    else await this.#readAnswer(response, id);
  }

  release(id: number, answered: boolean): void {
    const exchange = this.#awaited.get(id);
    this.#awaited.delete(id);
    // An answered stream gets a moment to end by itself, which keeps its socket for the next call.
    if (answered) setTimeout(() => exchange?.abort(null), GOODBYE_MS).unref();
    else exchange?.abort();
  }

  initialized(version: string): void {
    this.#session['mcp-protocol-version'] = version;
    void this.#listen();
  }

  async close(): Promise<void> {
    this.#lifetime.abort();
    if (this.#session['mcp-session-id']) {
      const signal = AbortSignal.timeout(GOODBYE_MS);
      await this.http.request({ method: 'DELETE', headers: this.#session, signal }).catch(() => {});
    }
    this.http.close();
  }

  async #readAnswer(response: HttpResponse, id: number): Promise<void> {
    const body = await readText(response);
    // The specification says 404 for a session that has expired. Many servers say 400.
    const { status } = response;
    const expired = status === 404 || (status === 400 && /session/i.test(body));
    if (expired && this.#session['mcp-session-id']) throw new Disconnected('ended the session');

    this.receiver.onMessage(body, id);
    if (!this.#awaited.has(id)) return;
    if (isSuccess(response)) throw new Failure('answered with something other than MCP', 'unknown');
    throw this.http.failureOf(response, body);
  }

  /** A server that numbers its events may end a stream early and expect us to take it up again. */
  async #follow(response: HttpResponse, id: number, signal: AbortSignal): Promise<void> {
    const position: Position = {};
    let stream: HttpResponse | undefined = response;
    while (stream) {
      await this.#read(stream, position, id);
      if (!this.#awaited.has(id)) return;
      if (!position.lastEventId) break;
      await sleep(position.retryMs ?? DEFAULT_RETRY_MS, undefined, { signal });
      stream = await this.#openStream(position, signal).catch(() => undefined);
    }
    throw new Failure('dropped the connection before it answered', 'unknown');
  }

  /** Holds open the stream for what belongs to no request, if the server offers one. */
  async #listen(): Promise<void> {
    const { signal } = this.#lifetime;
    const position: Position = {};
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        const stream = await this.#openStream(position, signal);
        if (!stream) return;
        failures = 1;
        await this.#read(stream, position);
      } catch {
        // Calls will report whatever is wrong with the server.
      }
      await sleep(backoffMs(failures), undefined, { signal }).catch(() => {});
    }
  }

  async #openStream({ lastEventId }: Position, signal: AbortSignal) {
    const resume = lastEventId ? { 'last-event-id': lastEventId } : undefined;
    const headers = { accept: 'text/event-stream', ...this.#session, ...resume };
    const response = await this.http.request({ method: 'GET', headers, signal });
    if (isEventStream(response)) return response;
    response.body.resume();
    if (response.status >= 500) throw this.http.failureOf(response, '');
    return undefined;
  }

  #read(stream: HttpResponse, position: Position, cause?: number): Promise<void> {
    return readEvents(stream.body, position, {
      onEvent: (_type, data) => this.receiver.onMessage(data, cause),
      onOversized: (data) => this.receiver.onOversized(data, cause),
    });
  }
}
