// The one way out. Whatever Garyx asks of another machine goes through a `Network`, so that all of
// it takes the user's proxy, trusts the user's certificates, and can say of a failure whether the
// request had left: if it had not, the error is `Unreachable`. undici loads with the first request.
import { setMaxListeners } from 'node:events';
import type { Readable } from 'node:stream';
import type { Dispatcher, WebSocket } from 'undici';
import { untilAborted } from '../base/abort.ts';
import type { Environment } from '../base/environment.ts';
import { VERSION } from '../package.ts';
import { Cookies } from './cookies.ts';
import { Unreachable } from './failure.ts';
import { inflated } from './inflate.ts';

const USER_AGENT = `garyx/${VERSION}`;

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  header(name: string): string | undefined;
  /** It is inflated already, and must be read or resumed. */
  body: Readable;
}

/** One client's connections and cookies. Idle connections close by themselves. */
export class Network {
  /** Why a request last failed. A WebSocket does not say. */
  lastFailure: string | undefined;
  readonly #closed = new AbortController();
  readonly #cookies = new Cookies();
  #dispatcher: Promise<Dispatcher> | undefined;

  constructor(private readonly env: Environment) {
    setMaxListeners(0, this.#closed.signal);
  }

  /** For libraries that take a `fetch`. It keeps no cookies. */
  readonly fetch: Fetch = async (url, init) => {
    const headers = new Headers(init?.headers);
    if (!headers.has('user-agent')) headers.set('user-agent', USER_AGENT);
    const methods = new Set<string>();
    const dispatcher = (await this.dispatcher()).compose(
      bodyStaysAt(url),
      (dispatch) => (request, handler) => {
        methods.add(request.method);
        return dispatch(request, handler);
      },
    );
    // Node's own fetch is used, since libraries test for its `Response` and pass its `FormData`.
    const options: object = { ...init, headers, dispatcher };
    return fetch(url, options).catch((error) => {
      // A redirect that turns a POST into a GET may come after the server has acted on it.
      const isUnsent = error?.cause instanceof Unreachable && methods.size <= 1;
      throw isUnsent ? error.cause : error;
    });
  };

  /**
   * Costs a fraction of `fetch`, keeps cookies, and follows no redirect. It does not ask for
   * compression, with which some servers would hold an event stream back.
   */
  async request(url: URL, { method, headers, body, signal }: HttpRequest): Promise<HttpResponse> {
    const dispatcher = await this.dispatcher();
    const { origin, pathname, search } = url;
    const options = { origin, path: pathname + search, method, body, signal };
    const send = () => dispatcher.request({ ...options, headers: this.#headersFor(url, headers) });
    // While it is still connecting, undici does not heed the signal.
    const response = await (signal ? untilAborted(signal, send) : send());

    const header = (name: string) => response.headers[name]?.toString();
    const content = inflated(response.body, header('content-encoding') ?? '');
    // A body may break before it has a reader, or have none.
    content.on('error', () => {});
    const cookies = response.headers['set-cookie'];
    if (cookies) await this.#cookies.keep([cookies].flat(), url);
    return { status: response.statusCode, header, body: content };
  }

  async webSocket(url: string | URL): Promise<WebSocket> {
    const { WebSocket } = await import('./dispatcher.ts');
    const dispatcher = await this.dispatcher();
    return new WebSocket(url, { dispatcher, headers: { 'user-agent': USER_AGENT } });
  }

  /** For libraries that open their own WebSocket. */
  dispatcher(): Promise<Dispatcher> {
    this.#dispatcher ??= import('./dispatcher.ts').then(({ createDispatcher }) =>
      createDispatcher({
        env: this.env,
        userAgent: USER_AGENT,
        closed: this.#closed.signal,
        onFailure: (reason) => {
          this.lastFailure = reason;
        },
      }),
    );
    return this.#dispatcher;
  }

  /** One with the same settings and nothing else in common, which can be closed by itself. */
  another(): Network {
    return new Network(this.env);
  }

  /** Cuts off every request and WebSocket, for good. */
  close(): void {
    this.#closed.abort();
  }

  /** Of two names that differ only in case, the later one counts. */
  #headersFor(url: URL, given: Record<string, string>): Record<string, string> {
    const headers: Record<string, string> = { 'user-agent': USER_AGENT };
    for (const [name, value] of Object.entries(given)) headers[name.toLowerCase()] = value;
    const cookies = this.#cookies.headerFor(url);
    if (cookies) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookies}` : cookies;
    return headers;
  }
}

/** On a redirect to another origin, `fetch` drops Authorization but not a secret in the body. */
function bodyStaysAt(url: string | URL): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (request, handler) => {
    if (!request.body || request.origin === new URL(url).origin) return dispatch(request, handler);
    throw new Unreachable(`it redirected to ${request.origin}, which is another origin`);
  };
}
