// `garyx mcp serve`: a stdio server that hands each message to the gateway as it was written. The
// gateway's endpoint does all that a server does. This only keeps up a session with it, and sees
// that every request is answered.

import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { formatBytes } from '../../base/bytes.ts';
import { systemClock, within } from '../../base/clock.ts';
import { deferred } from '../../base/deferred.ts';
import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import { stringifyJson, stringifyLine } from '../../base/raw-json.ts';
import { readLines } from '../../process/lines.ts';
import { parseMessage } from '../envelope.ts';
import { CODE, MAX_MCP_MESSAGE_BYTES, META } from '../wire.ts';
import { isModern, Refusal, type Written } from './line.ts';
import { Session, type SessionOptions } from './session.ts';

const ROOTS_ID = 'garyx-roots';
/** Requests wait this long to hear of the client's roots. A later answer moves the session. */
const ROOTS_WAIT_MS = 2000;
/** How long the answers in flight get once the client has closed its end. */
const LAST_ANSWERS_MS = 5000;
const CUT_OFF =
  'The connection to the gateway broke during this request. The outcome of a call is unknown: check before you repeat it.';

export interface RelayOptions extends Omit<SessionOptions, 'onMessage'> {
  input: Readable;
  output: Writable;
  /** Whether the client's roots take the place of the workspace in the request. */
  followsRoots: boolean;
}

export class Relay {
  readonly #session: Session;
  readonly #inFlight = new Map<string, { call: AbortController; done: Promise<void> }>();
  /** Requests wait for the handshake, and then for the roots. */
  #ready: Promise<unknown> = Promise.resolve();
  #hasRoots = false;
  #onRoots = () => {};

  constructor(private readonly options: RelayOptions) {
    this.#session = new Session({ ...options, onMessage: (message) => this.#write(message) });
  }

  /** Resolves when the client has gone. */
  async run(): Promise<void> {
    const { input } = this.options;
    readLines(input, {
      maxBytes: MAX_MCP_MESSAGE_BYTES,
      onLine: (text) => text.trim() && this.#receive(text),
      onOversized: ({ head, tail }) => {
        const id =
          /^\s*\{(?:"jsonrpc":"2.0",)?"id":(\d+)/.exec(head) ?? /"id":(\d+)\}\s*$/.exec(tail);
        const limit = formatBytes(MAX_MCP_MESSAGE_BYTES);
        this.#fail(id && Number(id[1]), CODE.refused, `An MCP request may be at most ${limit}.`);
      },
    });
    await once(input, 'end');
    const answers = [...this.#inFlight.values()].map(({ done }) => done);
    await within(systemClock, LAST_ANSWERS_MS, Promise.all(answers));
    await this.#session.close();
  }

  #receive(text: string): void {
    const parsed = parseMessage(text);
    if (Array.isArray(parsed)) {
      for (const part of parsed) this.#receive(stringifyJson(part));
      return;
    }
    if (!isObject(parsed)) {
      this.#fail(null, CODE.parseError, 'The line is no JSON-RPC message.');
      return;
    }
    const written = { text, message: parsed };
    const { id, method, params } = parsed;
    if (id === ROOTS_ID && method === undefined) void this.#takeRoots(parsed);
    else if (id !== undefined && method !== undefined) this.#begin(written);
    else this.#passOn(written, objectOr(params));
  }

  #begin(written: Written): void {
    const { id, method } = written.message;
    const { clientInfo, capabilities, _meta } = objectOr(written.message.params);
    const { name } = objectOr(clientInfo ?? objectOr(_meta)[META.clientInfo]);
    if (typeof name === 'string' && name) this.#session.client = name.slice(0, 200);

    const key = stringifyJson(id);
    const call = new AbortController();
    const done = this.#ready
      .then(() => this.#answer(written, call.signal))
      .finally(() => method === 'subscriptions/listen' || this.#inFlight.delete(key));
    this.#inFlight.set(key, { call, done });
    if (method !== 'initialize') return;
    this.#hasRoots = this.options.followsRoots && objectOr(capabilities).roots !== undefined;
    this.#ready = done;
  }

  async #answer(written: Written, signal: AbortSignal): Promise<void> {
    const { id, method } = written.message;
    if (signal.aborted) return;
    // Clients that ping give up on a server which is slow to answer, as one is during a restart.
    if (method === 'ping' && !isModern(written.message)) {
      return this.#write({ jsonrpc: '2.0', id, result: {} });
    }
    try {
      const isStream = method === 'subscriptions/listen';
      const answer = await (isStream
        ? this.#session.stream(written, signal)
        : this.#session.send(written, signal));
      if (answer) this.#write(answer);
      else if (!isStream && !signal.aborted) this.#fail(id, CODE.internal, CUT_OFF);
    } catch (error) {
      if (signal.aborted) return;
      const message = error instanceof Refusal ? error.message : CUT_OFF;
      this.options.onNotice(message);
      this.#fail(id, CODE.internal, message);
    }
  }

  /** A notification, or an answer to the gateway's question. Neither is worth waiting for a gateway. */
  #passOn(written: Written, { requestId }: Readonly<JsonObject>): void {
    const { method } = written.message;
    if (method === 'notifications/cancelled') {
      // Hanging up is how a modern request is cancelled. A legacy one needs the notification too.
      this.#inFlight.get(stringifyJson(requestId))?.call.abort();
      this.#inFlight.delete(stringifyJson(requestId));
    }
    const isAboutRoots =
      method === 'notifications/initialized' || method === 'notifications/roots/list_changed';
    if (isAboutRoots) this.#ready = this.#ready.then(() => this.#askForRoots());
    else this.#session.tell(written);
  }

  async #askForRoots(): Promise<void> {
    if (!this.#hasRoots) return;
    const answered = deferred();
    this.#onRoots = answered.resolve;
    this.#write({ jsonrpc: '2.0', id: ROOTS_ID, method: 'roots/list' });
    await within(systemClock, ROOTS_WAIT_MS, answered.promise);
  }

  async #takeRoots({ result }: Readonly<JsonObject>): Promise<void> {
    const [folder] = [objectOr(result).roots].flat().flatMap((root) => pathOf(objectOr(root).uri));
    if (folder) await this.#session.moveTo(folder);
    this.#onRoots();
  }

  #fail(id: unknown, code: number, message: string): void {
    this.#write({ jsonrpc: '2.0', id, error: { code, message } });
  }

  #write(message: unknown): void {
    this.options.output.write(`${stringifyLine(message)}\n`);
  }
}

function pathOf(uri: unknown): string[] {
  try {
    return [fileURLToPath(String(uri))];
  } catch {
    // It is no folder of this machine, such as one in a remote editor.
    return [];
  }
}
