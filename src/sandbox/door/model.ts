// The model's route, where the API key is put in. The address comes from the user's settings alone,
// so nothing that a program sends can take the key to another origin.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { KiB } from '../../base/bytes.ts';
import { readAtMost } from '../../base/read.ts';
import { Redactor } from '../../base/redactor/redactor.ts';
import { inflated } from '../../net/inflate.ts';
import type { Network } from '../../net/network.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { ModelService } from './logins/login.ts';
import { endToEnd, passBack, passOn } from './relay.ts';

export const MODEL_PATH = '/model';

/** With a key of its own, a program could send data to somebody else's account. */
const DROPPED =
  /^(authorization|cookie|(x-(goog-)?)?api-key|accept-encoding|x-forwarded-.*|x-(http-)?method(-override)?)$/;
const DROPPED_PARAMETERS = /^(\$?key|access_token|oauth_token)$/;
const MAX_ERROR_BYTES = 256 * KiB;

export class ModelRoute {
  constructor(
    private readonly service: ModelService,
    private readonly key: () => Promise<string | undefined>,
    private readonly network: Network,
  ) {}

  async serve(asked: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
    // Codex tries a WebSocket first, and on this answer goes on without one.
    if (request.headers.upgrade === 'websocket') return void response.writeHead(426).end();
    const url = this.#urlFor(asked, request.method);
    const key = await this.key();
    const own = { ...this.service.headers, ...(key && this.service.headersFor(key)) };
    const headers = endToEnd(request.headers, DROPPED);
    for (const [name, value] of Object.entries(own)) headers[name.toLowerCase()] = value;

    const dispatcher = await this.network.dispatcher();
    const answer = await passOn(request, response, { url, headers, dispatcher });
    delete answer.headers['set-cookie'];
    if (answer.statusCode < 300) return passBack(answer, response);

    // Some services quote the key that they refuse.
    const content = inflated(answer.body, String(answer.headers['content-encoding']));
    const body = await readAtMost(content, MAX_ERROR_BYTES).catch(() => undefined);
    const redactor = new Redactor();
    for (const secret of [key ?? '', ...Object.values(own)]) redactor.add(secret);
    response
      .writeHead(
        answer.statusCode,
        redactor.json(endToEnd(answer.headers, /^(content-(length|encoding)|location)$/)),
      )
      .end(redactor.text(body?.toString() ?? ''));
  }

  /** A key may also open files, batches or, at a gateway such as LiteLLM, the making of new keys. */
  #urlFor(asked: URL, method = ''): URL {
    const { base, paths } = this.service;
    const path = asked.pathname.slice(MODEL_PATH.length);
    if (!paths.test(path) || !['GET', 'POST'].includes(method)) {
      throw new GaryxError('forbidden', `A sandbox may call the model, and not ${method} ${path}.`);
    }
    const url = new URL(base);
    url.pathname = base.pathname.replace(/\/+$/, '') + path;
    for (const [name, value] of asked.searchParams) {
      if (!DROPPED_PARAMETERS.test(name) && !base.searchParams.has(name)) {
        url.searchParams.append(name, value);
      }
    }
    return url;
  }
}
