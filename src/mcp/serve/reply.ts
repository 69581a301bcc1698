import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { MiB } from '../../base/bytes.ts';
import type { JsonObject } from '../../base/json.ts';
import { stringifyJson, stringifyLine } from '../../base/raw-json.ts';
import type { Notification, Request } from '../wire.ts';

/** Well inside the 60 s for which Claude Code waits for response headers. */
const HEARTBEAT_MS = 10_000;
/** A client that is this far behind misses notifications until it catches up. */
const MAX_BACKLOG_BYTES = 8 * MiB;
const PIECE_LENGTH = MiB;

/** The way back to a client while one of its requests is open. */
export interface Reply {
  send(message: Notification | Request): void;
  /** Calls back if the client goes away. */
  onHangUp(listener: () => void): void;
}

/** A client of one era. It turns requests into calls on the service. */
export interface Client {
  serve(request: Request, reply: Reply): Promise<JsonObject>;
  /** Cancels what is in flight. */
  close(): void;
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  const text = stringifyJson(body);
  const length = text.length <= PIECE_LENGTH && { 'content-length': Buffer.byteLength(text) };
  endWith(response.writeHead(status, { 'content-type': 'application/json', ...length }), text);
}

/** A long text is encoded as the client reads it, so it neither holds up other work nor exists twice. */
function endWith(response: ServerResponse, text = ''): void {
  if (text.length <= PIECE_LENGTH) response.end(text);
  else pipeline(piecesOf(text), response).catch(() => {});
}

async function* piecesOf(text: string) {
  for (let start = 0; start < text.length; ) {
    await nextLoopTurn();
    // Half of a character would be encoded as a replacement mark.
    const isInCharacter = (text.codePointAt(start + PIECE_LENGTH - 1) ?? 0) > 0xffff;
    const end = start + PIECE_LENGTH + Number(isInCharacter);
    yield text.slice(start, end);
    start = end;
  }
}

/** Plain JSON if the answer comes soon and alone; otherwise an event stream that is kept alive. */
export class HttpReply implements Reply {
  readonly #heartbeat = setInterval(() => this.keepAlive(), HEARTBEAT_MS);
  #onHangUp: (() => void) | undefined;
  #open = true;

  constructor(private readonly response: ServerResponse) {
    response.on('close', () => {
      if (this.#finish()) this.#onHangUp?.();
    });
    if (response.destroyed) this.#finish();
  }

  send(message: Notification | Request): void {
    if (!('id' in message) && this.response.writableLength > MAX_BACKLOG_BYTES) return;
    if (this.#open) this.#stream().write(event({ jsonrpc: '2.0', ...message }));
  }

  onHangUp(listener: () => void): void {
    if (this.#open) this.#onHangUp = listener;
    else listener();
  }

  keepAlive(): void {
    if (this.#open) this.#stream().write(': keep-alive\n\n');
  }

  /** Without an answer it is an empty stream, which is how a cancelled request ends. */
  end(answer?: JsonObject, status = 200): void {
    if (!this.#finish()) return;
    if (answer && !this.response.headersSent) sendJson(this.response, status, answer);
    else endWith(this.#stream(), answer && event(answer));
  }

  /** True the first time. */
  #finish(): boolean {
    const wasOpen = this.#open;
    this.#open = false;
    clearInterval(this.#heartbeat);
    return wasOpen;
  }

  #stream(): ServerResponse {
    if (this.response.headersSent) return this.response;
    return this.response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache, no-transform',
    });
  }
}

function event(message: JsonObject): string {
  return `event: message\ndata: ${stringifyLine(message)}\n\n`;
}
