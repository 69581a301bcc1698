// Built on node:http, since fetch gives up on a response after five minutes, cannot say whether a
// failed request was sent, and costs several times as much.

import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { messageOf, systemCodeOf } from '../../../base/errors.ts';
import { readAtMost } from '../../../base/read.ts';
import type { Redactor } from '../../../base/redactor.ts';
import { oneLine } from '../../../base/text.ts';
import { MAX_MCP_MESSAGE_BYTES } from '../../wire.ts';
import { Failure, HttpFailure, tooLarge } from '../failure.ts';

const MAX_REDIRECTS = 3;
const EXCERPT_LENGTH = 200;
/** Idle sockets close before most servers' five seconds, so no request races a closing one. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 4000 };

/** What proves to a server who we are. */
export interface Credentials {
  headers(): Promise<Record<string, string>>;
  /** The server refused these headers. True if there are new ones to try. */
  renew(refused: Record<string, string>): Promise<boolean>;
  refusal(status: number, challenge: string): Failure;
}

interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** Requests to one server. Its credentials never leave its origin. */
export class HttpClient {
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;
  #closed = false;

  constructor(
    readonly url: URL,
    private readonly credentials: Credentials,
    private readonly redactor: Redactor,
  ) {
    this.#protocol = url.protocol === 'https:' ? https : http;
    this.#agent = new this.#protocol.Agent(AGENT_OPTIONS);
  }

  async request(request: HttpRequest, url = this.url): Promise<IncomingMessage> {
    const sent = await this.credentials.headers();
    let response = await this.#follow(url, request, sent);
    if (response.statusCode === 401) {
      response.resume();
      if (await this.credentials.renew(sent)) {
        response = await this.#follow(url, request, await this.credentials.headers());
      }
    }

    const { statusCode = 0, headers } = response;
    const challenge = headers['www-authenticate'] ?? '';
    if (statusCode === 401 || challenge.includes('insufficient_scope')) {
      response.resume();
      throw this.credentials.refusal(statusCode, challenge);
    }
    return response;
  }

  /** The body is redacted before it is cut, which could otherwise leave half a secret. */
  failureOf({ statusCode = 0 }: IncomingMessage, body: string): HttpFailure {
    const excerpt = oneLine(this.redactor.text(body), EXCERPT_LENGTH);
    return new HttpFailure(statusCode, `answered HTTP ${statusCode}${excerpt && `: ${excerpt}`}`);
  }

  close(): void {
    this.#closed = true;
    this.#agent.destroy();
  }

  async #follow(start: URL, request: HttpRequest, credentials: Record<string, string>) {
    let url = start;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      if (url.origin !== this.url.origin) {
        throw new Failure(`pointed to ${url.origin}. If you trust that address, make it the url`);
      }
      const response = await this.#send(url, request, credentials);
      const { location } = response.headers;
      if (!location || (response.statusCode !== 307 && response.statusCode !== 308)) {
        return response;
      }
      response.resume();
      url = new URL(location, url);
    }
    throw new Failure(`redirected more than ${MAX_REDIRECTS} times`);
  }

  #send(url: URL, request: HttpRequest, credentials: Record<string, string>) {
    if (this.#closed) throw new Failure('was disconnected');
    const { method, body, signal } = request;
    const headers = { ...credentials, ...request.headers };
    return new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = this.#protocol.request(url, { method, headers, agent: this.#agent });
      let connected = false;
      outgoing.once('socket', (socket) => {
        connected = outgoing.reusedSocket;
        if (connected) return;
        socket.once(url.protocol === 'https:' ? 'secureConnect' : 'connect', () => {
          connected = true;
        });
      });
      outgoing.on('error', (error) => {
        const cause = messageOf(error) || systemCodeOf(error);
        if (connected) reject(new Failure(`dropped the connection (${cause})`, 'unknown'));
        else reject(new Failure(`could not be reached (${cause})`));
      });
      outgoing.on('response', resolve);

      // Node's own `signal` option would destroy the socket even once another request has it.
      const abort = () => outgoing.destroy();
      signal?.addEventListener('abort', abort);
      outgoing.once('close', () => signal?.removeEventListener('abort', abort));
      if (signal?.aborted) abort();
      else outgoing.end(body);
    });
  }
}

export function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

export function isEventStream(response: IncomingMessage): boolean {
  return isSuccess(response) && /^text\/event-stream/i.test(response.headers['content-type'] ?? '');
}

export async function readText(response: IncomingMessage): Promise<string> {
  const body = await readAtMost(response, MAX_MCP_MESSAGE_BYTES).catch(() => {
    throw new Failure('dropped the connection in the middle of its answer', 'unknown');
  });
  if (!body) throw tooLarge();
  return body.toString();
}
