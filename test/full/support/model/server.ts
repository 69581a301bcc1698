// A model service on loopback that follows a script, so that the real agent CLIs can be tested
// with no account. It accepts any API key.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { deferred } from '../../../../src/base/deferred.ts';
import { anthropic } from './anthropic.ts';
import { type ModelApi, type Refusal, TOKENS } from './api.ts';
import { chat } from './chat.ts';
import { google } from './google.ts';
import { openai } from './openai.ts';
import { nextStep, userTexts } from './script.ts';

const APIS: ModelApi[] = [anthropic, openai, google, chat];

export interface ModelRequest {
  path: string;
  /** The request as it was sent. */
  json: string;
  userTexts: string[];
  tools: string[];
  /** By `performance.now()`. */
  receivedAt: number;
}

/** An HTTP status, a used-up allowance, a dropped connection, or no answer at all. */
export type Fault = number | { resetsAt: number } | 'drop' | 'hang';

export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  /** The hosts that a CLI tried to reach through this server as its proxy. All are refused. */
  readonly refusedHosts: string[] = [];
  #faults: { marker: string; fault: Fault; times: number }[] = [];
  readonly #holds = new Map<string, Promise<void>>();
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((error) => response.destroy(error));
  }).on('connect', (request, socket) => {
    this.refusedHosts.push(String(request.url));
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Fails the next `times` requests whose last user text holds `marker`. */
  failOn(marker: string, fault: Fault, times = Number.POSITIVE_INFINITY): void {
    this.#faults.push({ marker, fault, times });
  }

  /** The reply to this text stops after its first delta, until the result is called. */
  hold(text: string): () => void {
    const { promise, resolve } = deferred();
    this.#holds.set(text, promise);
    return resolve;
  }

  /** The newest request whose last user text holds `marker`. */
  requestWith(marker: string): ModelRequest | undefined {
    return this.requests.findLast((request) => request.userTexts.at(-1)?.includes(marker));
  }

  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const receivedAt = performance.now();
    const json = await text(request);
    const path = new URL(request.url ?? '/', this.url).pathname;
    if (/count_?tokens$/i.test(path)) {
      return send(response, {
        status: 200,
        body: { input_tokens: TOKENS.input, totalTokens: TOKENS.input },
      });
    }
    const api = APIS.find((candidate) => candidate.serves(path));
    if (!api || !json) return send(response, google.error(404));

    const body = JSON.parse(json);
    const entries = api.entries(body);
    const seen = { path, json, userTexts: userTexts(entries), tools: api.tools(body), receivedAt };
    this.requests.push(seen);

    const fault = this.#takeFault(seen.userTexts.at(-1) ?? '');
    if (fault === 'hang') return;
    if (fault === 'drop') return void response.destroy();
    if (typeof fault === 'number') return send(response, api.error(fault));
    if (fault) return send(response, api.usageLimit(fault.resetsAt));

    const step = nextStep(entries);
    const released = this.#holds.get(seen.userTexts.at(-1)?.trim() ?? '');
    let reply = 'say' in step ? { ...step, released } : api.toolCall(step, seen.tools);
    if ('name' in reply && !seen.tools.includes(reply.name)) {
      reply = api.detour?.(reply, body) ?? { say: `NO_TOOL ${reply.name}` };
    }

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for await (const event of api.stream(reply)) {
      if (response.destroyed) return;
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  #takeFault(lastUserText: string): Fault | undefined {
    const match = this.#faults.find(
      ({ marker, times }) => times > 0 && lastUserText.includes(marker),
    );
    if (match) match.times -= 1;
    return match?.fault;
  }
}

function send(response: ServerResponse, { status, headers, body }: Refusal): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
}
