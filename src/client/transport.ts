import { tryParseJson } from '../base/json.ts';
import type { Problem } from '../protocol/common.ts';
import { GaryxClientError } from './error.ts';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

interface RequestOptions {
  query?: object;
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Sends requests, and turns every way in which one can fail into a `GaryxClientError`. */
export class Transport {
  readonly #url: string;
  readonly #token: string;
  readonly #fetch: Fetch;

  constructor(
    url: string,
    token: string,
    /** Reads a reply or an event. */
    readonly parse: <Value>(text: string) => Value,
    send: Fetch = (to, init) => fetch(to, init),
  ) {
    // Left to fetch, such a token would be quoted in the error.
    if (/[^ -~]/.test(token.trim())) {
      throw new GaryxClientError('unauthorized', 401, 'The token must be one line of ASCII.');
    }
    this.#url = url.replace(/\/+$/, '');
    this.#token = token.trim();
    this.#fetch = send;
  }

  async json<Reply>(method: string, path: string, options: RequestOptions = {}): Promise<Reply> {
    const response = await this.open(method, path, options);
    const text = await response.text().catch((error: unknown) => {
      options.signal?.throwIfAborted();
      throw this.unreachable(error);
    });
    try {
      return this.parse(text);
    } catch {
      throw this.unexpected(response);
    }
  }

  /** Resolves with a successful response whose body is still to be read. */
  async open(method: string, path: string, options: RequestOptions): Promise<Response> {
    const { query = {}, body, headers, signal } = options;
    const response = await this.#fetch(`${this.#url}/api${path}${searchOf(query)}`, {
      method,
      headers: {
        authorization: `Bearer ${this.#token}`,
        ...(body && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body && JSON.stringify(body),
      signal,
    }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw this.unreachable(error);
    });
    if (response.ok) return response;

    const problem = tryParseJson<{ error?: Problem }>(await response.text().catch(() => ''))?.error;
    if (typeof problem?.code !== 'string') throw this.unexpected(response);
    throw new GaryxClientError(problem.code, response.status, problem.message);
  }

  unreachable(cause: unknown): GaryxClientError {
    const message = `Cannot reach the gateway at ${this.#url} (${reasonOf(cause)}).`;
    return new GaryxClientError('unreachable', null, message, { cause });
  }

  unexpected({ status }: Response): GaryxClientError {
    const message = `The server at ${this.#url} did not answer as a Garyx gateway does (HTTP ${status}).`;
    return new GaryxClientError('unexpected_reply', status, message);
  }
}

/** Tags a path, so that no id in it can be read as anything but one segment. */
export function route(parts: TemplateStringsArray, ...ids: string[]): string {
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

function searchOf(query: object): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== undefined) search.set(key, String(value));
  }
  return String(search) && `?${search}`;
}

/** Node's fetch says only "fetch failed", and keeps the reason in `cause`. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return reasonOf(error.cause);
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error.message === 'bad port'
    ? 'browsers and Node refuse to connect to that port: give the gateway another'
    : error.message;
}
