// One connection to the gateway: a grant, and the MCP session that is held under it.

import { text as readText } from 'node:stream/consumers';
import { deferred } from '../../base/deferred.ts';
import { type JsonObject, objectOr, tryParseJson } from '../../base/json.ts';
import { parseJson, RawJson } from '../../base/raw-json.ts';
import { Unreachable } from '../../net/failure.ts';
import type { HttpResponse, Network } from '../../net/network.ts';
import { type ConnectClient, ConnectionEvent } from '../../protocol/mcp-connections.ts';
import { requestHeaders } from '../upstream/mcp-headers.ts';
import { readEvents } from '../upstream/transports/events.ts';
import { META } from '../wire.ts';

export interface GatewayAddress {
  url: string;
  token: string;
  network: Network;
}

/** A client's message, as it was written and as far as it was read. */
export interface Written {
  text: string;
  message: Readonly<JsonObject>;
}

export interface LineHandlers {
  /** For the client, and no answer to a request of its own. */
  onMessage(message: RawJson): void;
  onNotice(message: string): void;
}

/** The message was not acted on, and sending it again will not help. */
export class Refusal extends Error {}

export class Line {
  readonly #lifetime = new AbortController();
  readonly #headers: Record<string, string> = {};
  #endpoint: URL;
  /** Aborts when the grant has ended, at either side's wish. */
  readonly closed = this.#lifetime.signal;

  private constructor(
    private readonly gateway: GatewayAddress,
    private readonly handlers: LineHandlers,
  ) {
    this.#endpoint = this.#urlOf('/api/mcp-connections');
    this.#headers.authorization = `Bearer ${gateway.token}`;
  }

  /** Rejects with `Unreachable` if the gateway is down, and else with a `Refusal`. */
  static async open(gateway: GatewayAddress, request: ConnectClient, handlers: LineHandlers) {
    const line = new Line(gateway, handlers);
    await line.#hold(request);
    return line;
  }

  /**
   * Gives the answer, if the message has one and it came. It rejects with `Unreachable` only if the
   * gateway certainly did not act on the message.
   */
  async send({ text, message }: Written, signal?: AbortSignal): Promise<RawJson | undefined> {
    const { method, params } = message;
    const headers = isModern(message) ? requestHeaders(String(method), objectOr(params)) : {};
    const response = await this.#request('POST', text, headers, signal);
    const session = response.header('mcp-session-id');
    if (session) this.#headers['mcp-session-id'] = session;
    if (response.status === 401) {
      this.close();
      throw new Unreachable(await refusalOf(response));
    }

    if (response.header('content-type')?.startsWith('text/event-stream')) {
      let answer: RawJson | undefined;
      await readAll(response, (json) => {
        if (membersOf(json).method) this.handlers.onMessage(new RawJson(json));
        else answer = new RawJson(json);
      });
      return answer;
    }
    const body = await readText(response.body);
    // A request that is refused unread is answered without its id.
    const isRefused = response.status >= 400 && String(membersOf(body).id ?? null) === 'null';
    if (isRefused) throw new Refusal(reasonIn(body));
    return body ? new RawJson(body) : undefined;
  }

  /** For a message that has no answer. Outside a legacy session, there is nobody to take it. */
  async tell(written: Written): Promise<void> {
    if (this.#headers['mcp-session-id']) await this.send(written);
  }

  /** Opens a legacy session's stream, for what belongs to no request. */
  async listen(protocolVersion: string): Promise<void> {
    this.#headers['mcp-protocol-version'] = protocolVersion;
    const response = await this.#request('GET', undefined, {}, this.closed);
    void readAll(response, (json) => this.handlers.onMessage(new RawJson(json))).then(() =>
      this.close(),
    );
  }

  close(): void {
    this.#lifetime.abort(new Unreachable('the connection has ended'));
  }

  async #hold(request: ConnectClient): Promise<void> {
    const response = await this.#request('POST', JSON.stringify(request), {}, this.closed).catch(
      (error) => {
        // Nothing comes of a grant that never arrived, so asking again is safe.
        throw new Unreachable(error.message);
      },
    );
    if (response.status !== 200) {
      throw new (response.status > 500 ? Unreachable : Refusal)(await refusalOf(response));
    }
    const granted = deferred();
    const ended = readAll(response, (json) => {
      const event = ConnectionEvent.safeParse(tryParseJson(json)).data;
      if (event?.type === 'notice') this.handlers.onNotice(event.message);
      if (event?.type !== 'granted') return;
      this.#endpoint = this.#urlOf(event.path);
      this.#headers.authorization = `Bearer ${event.token}`;
      granted.resolve();
    }).then(() => this.close());
    await Promise.race([granted.promise, ended]);
    this.closed.throwIfAborted();
  }

  #request(method: 'GET' | 'POST', body: string | undefined, extra: object, signal?: AbortSignal) {
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...this.#headers,
      ...extra,
    };
    return this.gateway.network.request(this.#endpoint, { method, headers, body, signal });
  }

  #urlOf(path: string): URL {
    return new URL(this.gateway.url.replace(/\/+$/, '') + path);
  }
}

export function isModern({ params }: Readonly<JsonObject>): boolean {
  return META.version in objectOr(objectOr(params)._meta);
}

function readAll({ body }: HttpResponse, onData: (json: string) => void): Promise<void> {
  return readEvents(body, {}, { onEvent: (_type, data) => onData(data), onOversized() {} });
}

function membersOf(json: string) {
  return objectOr(tryParseJson(json, (text) => parseJson(text, () => 'raw')));
}

async function refusalOf(response: HttpResponse): Promise<string> {
  return reasonIn(await readText(response.body).catch(() => ''));
}

function reasonIn(json: string): string {
  const { message } = objectOr(objectOr(tryParseJson(json)).error);
  return typeof message === 'string' ? message : 'The answer was not that of a Garyx gateway.';
}
