// A model service on loopback that follows a script, so that the real agent CLIs can be tested
// with no account. It accepts any API key.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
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
  headers: IncomingMessage['headers'];
  /** The request as it was sent. */
  json: string;
  userTexts: string[];
  tools: string[];
  /** By `performance.now()`. */
  receivedAt: number;
}

export type Fault =
  /** An HTTP status. */
  | number
  /** A 429 that asks for a pause. */
  | { retryAfterSeconds: number }
  /** A used-up allowance. */
  | { resetsAt: number }
  /** The service goes down, and refuses connections for this long. */
  | { downSeconds: number }
  /** The connection is dropped before any answer. */
  | 'drop'
  /** The connection is dropped after the reply's first words. */
  | 'cut'
  /** There is no answer at all. */
  | 'hang';

export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  /** The hosts that a CLI tried to reach through this server as its proxy. All are refused. */
  readonly refusedHosts: string[] = [];
  /** The service has no WebSockets, and 426 tells a CLI so at once. */
  #upgradeFault: number | 'hang' = 426;
  readonly #upgrades: Duplex[] = [];
  #comeback: NodeJS.Timeout | undefined;
  #port = 0;
  readonly #faults: { marker: string; fault: Fault; strikes(): boolean }[] = [];
  readonly #holds = new Map<string, Promise<void>>();
  readonly #server = createServer((request, response) => {
    this.#answer(request, response).catch((error) => response.destroy(error));
  })
    .on('connect', (request, socket) => {
      this.refusedHosts.push(String(request.url));
      socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    })
    .on('upgrade', (_, socket) => {
      this.#upgrades.push(socket.on('error', () => {}));
      if (this.#upgradeFault === 'hang') return;
      socket.end(`HTTP/1.1 ${this.#upgradeFault} Refused\r\ncontent-length: 0\r\n\r\n`);
    });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    model.#port = (model.#server.address() as AddressInfo).port;
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** Fails the next `times` requests whose last user text holds `marker`. The result ends that. */
  failOn(marker: string, fault: Fault, times = Number.POSITIVE_INFINITY): () => void {
    let left = times;
    this.#faults.push({ marker, fault, strikes: () => left-- > 0 });
    return () => {
      left = 0;
    };
  }

  /** Fails such requests for some seconds, counted from the first of them. */
  failFor(marker: string, fault: Fault, seconds: number): void {
    let endsAt: number | undefined;
    const strikes = () => {
      endsAt ??= performance.now() + seconds * 1000;
      return performance.now() < endsAt;
    };
    this.#faults.push({ marker, fault, strikes });
  }

  /** Refuses every WebSocket with this status, or leaves it unanswered. */
  failUpgrades(fault: number | 'hang'): void {
    this.#upgradeFault = fault;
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
    clearTimeout(this.#comeback);
    for (const socket of this.#upgrades) socket.destroy();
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
    const { headers } = request;
    const seen = {
      path,
      headers,
      json,
      userTexts: userTexts(entries),
      tools: api.tools(body),
      receivedAt,
    };
    this.requests.push(seen);

    const fault = this.#takeFault(seen.userTexts.at(-1) ?? '');
    if (fault === 'hang') return;
    if (fault === 'drop') return void response.destroy();
    if (typeof fault === 'number') return send(response, api.error(fault));
    if (typeof fault === 'object') {
      if ('downSeconds' in fault) return this.#goDown(fault.downSeconds);
      const refusal =
        'resetsAt' in fault
          ? api.usageLimit(fault.resetsAt)
          : api.slowDown(fault.retryAfterSeconds);
      return send(response, refusal);
    }

    const step = nextStep(entries);
    const released =
      fault === 'cut' ? cutSoon(response) : this.#holds.get(seen.userTexts.at(-1)?.trim() ?? '');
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

  #goDown(seconds: number): void {
    this.#server.close().closeAllConnections();
    this.#comeback = setTimeout(() => this.#server.listen(this.#port, '127.0.0.1'), seconds * 1000);
  }

  #takeFault(lastUserText: string): Fault | undefined {
    return this.#faults.find(({ marker, strikes }) => lastUserText.includes(marker) && strikes())
      ?.fault;
  }
}

function send(response: ServerResponse, { status, headers, body }: Refusal): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
}

/** The pause lets the first words reach the CLI. */
async function cutSoon(response: ServerResponse): Promise<void> {
  await sleep(200);
  response.socket?.resetAndDestroy();
  response.destroy();
}
