// A client's session, which outlives the lines that carry it. When the gateway restarts or the
// workspace changes, a new line is opened and is told what the client had set up on the old one.

import { setTimeout as sleep } from 'node:timers/promises';
import { objectOr } from '../../base/json.ts';
import { nearestValue, type RawJson } from '../../base/raw-json.ts';
import { Unreachable } from '../../net/failure.ts';
import type { ConnectClient } from '../../protocol/mcp-connections.ts';
import { LIST_KINDS, listChanged, META } from '../wire.ts';
import { type GatewayAddress, Line, type LineHandlers, Refusal, type Written } from './line.ts';

/** How long a request waits for a gateway that has not been seen, and for one that was there. */
const FIRST_PATIENCE_MS = 2000;
const PATIENCE_MS = 15_000;
const RETRY_MS = 250;
const IDLE_RETRY_MS = 1000;

export interface SessionOptions extends Pick<LineHandlers, 'onNotice'> {
  /** Asked at each attempt, since a gateway may come back on another port. */
  locate(): GatewayAddress;
  request: Omit<ConnectClient, 'client'>;
  /** Says that the gateway is down, and how to start it. */
  adviceWhenDown(): string;
  onMessage(message: unknown): void;
}

export class Session {
  client = 'unknown';
  #workspace: string | undefined;
  #line: Promise<Line> | undefined;
  #hasConnected = false;
  #isClosed = false;
  /** What a legacy client has set up, in order, by what would undo it. */
  readonly #settings = new Map<string, Written>();
  /** A modern client's streams of notifications, each with the signal that ends it. */
  readonly #streams = new Map<Written, AbortSignal>();

  constructor(private readonly options: SessionOptions) {
    this.#workspace = options.request.workspace_dir;
  }

  /** What did not reach the gateway is sent again. A call that may have run never is. */
  async send(written: Written, signal?: AbortSignal): Promise<RawJson | undefined> {
    const { method } = written.message;
    if (method === 'initialize') this.#settings.clear();
    const deadline = Date.now() + (this.#hasConnected ? PATIENCE_MS : FIRST_PATIENCE_MS);
    for (;;) {
      try {
        const line = await this.#connect();
        const answer = await line.send(written, signal);
        await this.#noteSetting(line, written, answer);
        return answer;
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        if (Date.now() > deadline) throw new Refusal(this.options.adviceWhenDown());
        await sleep(RETRY_MS, undefined, { signal });
      }
    }
  }

  /** Gives an answer only if the stream is refused. One that ends with its line is opened on the next. */
  async stream(written: Written, signal: AbortSignal): Promise<RawJson | undefined> {
    const opening = this.send(written, signal);
    await this.#line?.catch(() => {});
    this.#streams.set(written, signal);
    signal.addEventListener('abort', () => this.#streams.delete(written));
    const answer = await opening.catch(() => undefined);
    if (!objectOr(nearestValue(answer)).error) return undefined;
    this.#streams.delete(written);
    return answer;
  }

  tell(written: Written): void {
    this.#line?.then((line) => line.tell(written)).catch(() => {});
  }

  async moveTo(workspace: string): Promise<void> {
    if (workspace === this.#workspace) return;
    this.#workspace = workspace;
    (await this.#line?.catch(() => undefined))?.close();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    (await this.#line?.catch(() => undefined))?.close();
  }

  #connect(): Promise<Line> {
    this.#line ??= this.#open().catch((error) => {
      this.#line = undefined;
      throw error;
    });
    return this.#line;
  }

  async #open(): Promise<Line> {
    const { locate, request } = this.options;
    const terms = { ...request, client: this.client, workspace_dir: this.#workspace };
    const line = await Line.open(locate(), terms, this.options);
    try {
      for (const setting of [...this.#settings.values()]) {
        await this.#listenAfter(line, setting, await line.send(setting));
      }
      line.closed.throwIfAborted();
    } catch (error) {
      line.close();
      throw new Unreachable(String(error));
    }
    for (const [stream, signal] of this.#streams) line.send(stream, signal).catch(() => {});
    if (this.#hasConnected) this.#announceChanges();
    this.#hasConnected = true;
    line.closed.addEventListener('abort', () => void this.#comeBack());
    return line;
  }

  /** Reconnects without waiting for a request, so that notifications flow again. */
  async #comeBack(): Promise<void> {
    this.#line = undefined;
    while (!this.#isClosed && !(await this.#connect().catch(() => undefined))) {
      await sleep(IDLE_RETRY_MS, undefined, { ref: false });
    }
  }

  async #noteSetting(line: Line, written: Written, answer: RawJson | undefined): Promise<void> {
    const { method, params } = written.message;
    const subscription = `subscription ${objectOr(params).uri}`;
    if (method === 'resources/subscribe') this.#settings.set(subscription, written);
    if (method === 'resources/unsubscribe') this.#settings.delete(subscription);
    if (method === 'initialize' || method === 'logging/setLevel') {
      this.#settings.set(method, written);
    }
    await this.#listenAfter(line, written, answer);
  }

  async #listenAfter(line: Line, { message }: Written, answer: RawJson | undefined): Promise<void> {
    if (message.method !== 'initialize') return;
    const { protocolVersion } = objectOr(objectOr(nearestValue(answer)).result);
    if (typeof protocolVersion === 'string') await line.listen(protocolVersion);
  }

  #announceChanges(): void {
    const announce = (list: string, params?: object) =>
      this.options.onMessage({ jsonrpc: '2.0', ...listChanged(list), params });
    for (const list of LIST_KINDS) {
      if (this.#settings.has('initialize')) announce(list);
      for (const { message } of this.#streams.keys()) {
        const isWanted = objectOr(objectOr(message.params).notifications)[`${list}ListChanged`];
        if (isWanted) announce(list, { _meta: { [META.subscription]: message.id } });
      }
    }
  }
}
