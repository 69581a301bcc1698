import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '../../../base/json.ts';
import type { Caller, Description } from '../../service.ts';
import {
  CODE,
  isBelow,
  LEGACY_VERSIONS,
  methodNotFound,
  type Notification,
  RpcError,
} from '../../wire.ts';
import { Failure } from '../failure.ts';
import type { RequestOptions } from '../peer.ts';
import { type Dialect, type DialectOptions, readDescription, workspaceRoot } from './dialect.ts';

const SETTLE_PING_MS = 1000;
const SETTLE_MS = 150;
/** The capability that a caller needs for each question. */
const QUESTIONS = new Map([
  ['elicitation/create', 'elicitation'],
  ['sampling/createMessage', 'sampling'],
]);

export class LegacyDialect implements Dialect {
  #description: Description | undefined;
  #subscribed = new Set<string>();
  #logLevel: string | undefined;
  #askedForRoots = false;

  constructor(private readonly options: DialectOptions) {}

  /** A question does not name the call that it is for, so a shared server may ask none. */
  async open(): Promise<Description> {
    const { peer, workspaceDir, clientInfo, timeoutMs } = this.options;
    const capabilities = workspaceDir ? { roots: {}, sampling: {}, elicitation: {} } : {};
    const hello = { protocolVersion: LEGACY_VERSIONS[0], capabilities, clientInfo };
    const result = await peer.request('initialize', hello, { timeoutMs });

    const version = String(result.protocolVersion);
    if (!LEGACY_VERSIONS.includes(version)) throw new Failure(`speaks an unknown MCP, ${version}`);
    peer.transport.initialized?.(version);
    await peer.notify('notifications/initialized');
    this.#description = readDescription(result, result.serverInfo);
    return this.#description;
  }

  /**
   * A server that asked for its roots as it started does not say when it has taken them in, and
   * refuses a call that comes sooner. With other clients the model's thinking hides that gap.
   */
  async settle(): Promise<void> {
    if (!this.#askedForRoots) return;
    await this.ping(SETTLE_PING_MS).catch(() => {});
    await sleep(SETTLE_MS);
  }

  request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    const level = options.caller?.logLevel;
    const send = () => this.options.peer.request(method, params, options);
    if (!level || !this.#description?.capabilities.logging) return send();
    if (this.#logLevel && !isBelow(level, this.#logLevel)) return send();

    // The server logs for the most curious caller so far. Each client filters for itself.
    this.#logLevel = level;
    return this.#housekeep('logging/setLevel', { level }).then(send, send);
  }

  async subscribe(uris: ReadonlySet<string>): Promise<void> {
    const before = this.#subscribed;
    this.#subscribed = new Set(uris);
    const change = (method: string, from: ReadonlySet<string>, to: ReadonlySet<string>) =>
      [...to].filter((uri) => !from.has(uri)).map((uri) => this.#housekeep(method, { uri }));
    await Promise.all([
      ...change('resources/subscribe', before, uris),
      ...change('resources/unsubscribe', uris, before),
    ]);
  }

  cancel(requestId: number, reason: string): void {
    void this.options.peer.notify('notifications/cancelled', { requestId, reason });
  }

  ping(timeoutMs: number): Promise<unknown> {
    return this.options.peer.request('ping', {}, { timeoutMs });
  }

  async answer(request: Notification, cause: Caller | undefined): Promise<unknown> {
    const { peer, workspaceDir } = this.options;
    if (request.method === 'ping') return {};
    if (!workspaceDir) throw methodNotFound(request.method);
    if (request.method === 'roots/list') {
      this.#askedForRoots = true;
      return { roots: [workspaceRoot(workspaceDir)] };
    }

    const capability = QUESTIONS.get(request.method);
    if (!capability) throw methodNotFound(request.method);
    // All the calls in flight are one run's, so any of them reaches the right agent.
    const caller = (cause ? [cause] : peer.callers).findLast((it) => it.capabilities[capability]);
    if (!caller) throw new RpcError(CODE.methodNotFound, `The agent does not offer ${capability}.`);

    const { [capability]: answer } = await caller.ask({ [capability]: request });
    if (!answer) throw new RpcError(CODE.internal, 'The agent gave no answer.');
    return answer;
  }

  #housekeep(method: string, params: JsonObject): Promise<JsonObject> {
    return this.options.peer.request(method, params, { timeoutMs: this.options.timeoutMs });
  }
}
