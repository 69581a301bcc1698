import { readAtMost } from '../../../base/read.ts';
import type { Redactor } from '../../../base/redactor/redactor.ts';
import { oneLine } from '../../../base/text.ts';
import { reasonOf, Unreachable } from '../../../net/failure.ts';
import type { HttpRequest, HttpResponse, Network } from '../../../net/network.ts';
import { MAX_MCP_MESSAGE_BYTES } from '../../wire.ts';
import { Failure, HttpFailure, tooLarge } from '../failure.ts';

const MAX_REDIRECTS = 3;
const EXCERPT_LENGTH = 200;

/** What proves to a server who we are. */
export interface Credentials {
  headers(): Promise<Record<string, string>>;
  /** The server refused these headers. True if there are new ones to try. */
  renew(refused: Record<string, string>): Promise<boolean>;
  refusal(status: number, challenge: string): Failure;
}

/** Requests to one server. Its credentials never leave its origin. */
export class HttpClient {
  #closed = false;

  constructor(
    readonly url: URL,
    private readonly network: Network,
    private readonly credentials: Credentials,
    private readonly redactor: Redactor,
  ) {}

  async request(request: HttpRequest, url = this.url): Promise<HttpResponse> {
    const sent = await this.credentials.headers();
    let response = await this.#follow(url, request, sent);
    if (response.status === 401) {
      response.body.resume();
      if (await this.credentials.renew(sent)) {
        response = await this.#follow(url, request, await this.credentials.headers());
      }
    }

    const challenge = response.header('www-authenticate') ?? '';
    if (response.status === 401 || challenge.includes('insufficient_scope')) {
      response.body.resume();
      throw this.credentials.refusal(response.status, challenge);
    }
    return response;
  }

  /** The body is redacted before it is cut, which could otherwise leave half a secret. */
  failureOf({ status }: HttpResponse, body: string): HttpFailure {
    const excerpt = oneLine(this.redactor.text(body), EXCERPT_LENGTH);
    return new HttpFailure(status, `answered HTTP ${status}${excerpt && `: ${excerpt}`}`);
  }

  close(): void {
    this.#closed = true;
    this.network.close();
  }

  async #follow(start: URL, request: HttpRequest, credentials: Record<string, string>) {
    let url = start;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      if (url.origin !== this.url.origin) {
        throw new Failure(`pointed to ${url.origin}. If you trust that address, make it the url`);
      }
      const response = await this.#send(url, request, credentials);
      const location = response.header('location');
      if (!location || (response.status !== 307 && response.status !== 308)) {
        return response;
      }
      response.body.resume();
      url = new URL(location, url);
    }
    throw new Failure(`redirected more than ${MAX_REDIRECTS} times`);
  }

  #send(url: URL, request: HttpRequest, credentials: Record<string, string>) {
    if (this.#closed) throw new Failure('was disconnected');
    const headers = { ...credentials, ...request.headers };
    return this.network.request(url, { ...request, headers }).catch((error) => {
      throw error instanceof Unreachable
        ? new Failure(`could not be reached (${error.message})`)
        : new Failure(`dropped the connection (${reasonOf(error)})`, 'unknown');
    });
  }
}

export function isSuccess({ status }: HttpResponse): boolean {
  return status >= 200 && status < 300;
}

export function isEventStream(response: HttpResponse): boolean {
  return isSuccess(response) && /^text\/event-stream/i.test(response.header('content-type') ?? '');
}

export async function readText(response: HttpResponse): Promise<string> {
  const body = await readAtMost(response.body, MAX_MCP_MESSAGE_BYTES).catch(() => {
    throw new Failure('dropped the connection in the middle of its answer', 'unknown');
  });
  if (!body) throw tooLarge();
  return body.toString();
}
