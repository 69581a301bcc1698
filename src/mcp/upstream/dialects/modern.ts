import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { backoffMs } from '../../../base/backoff.ts';
import { isObject, type JsonObject, objectOr } from '../../../base/json.ts';
import type { Caller, Description, Questions } from '../../service.ts';
import { META, MODERN_VERSION, methodNotFound, type Notification, RpcError } from '../../wire.ts';
import { Failure } from '../failure.ts';
import { requestHeaders } from '../mcp-headers.ts';
import type { RequestOptions } from '../peer.ts';
import {
  type Dialect,
  type DialectOptions,
  ownMeta,
  readDescription,
  workspaceRoot,
} from './dialect.ts';

const MAX_ROUNDS = 32;
/** Between rounds in which the server asks nothing and only wants to be called again. */
const POLL_MS = 250;
const LIST_CHANGES = {
  toolsListChanged: true,
  promptsListChanged: true,
  resourcesListChanged: true,
};

export class ModernDialect implements Dialect {
  #listening: AbortController | undefined;
  #subscribed: string | undefined;

  constructor(private readonly options: DialectOptions) {}

  async open(): Promise<Description> {
    const result = await this.#send('server/discover', {}, { timeoutMs: this.options.timeoutMs });
    const { supportedVersions, _meta } = result;
    if (!Array.isArray(supportedVersions) || !supportedVersions.includes(MODERN_VERSION)) {
      throw new Failure(`speaks an unknown MCP, ${supportedVersions}`);
    }
    await this.subscribe(new Set());
    return readDescription(result, objectOr(_meta)[META.serverInfo]);
  }

  async settle(): Promise<void> {}

  /** Goes round for as long as the server needs input, so that our caller sees one request. */
  async request(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    let next = params;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const reply = await this.#send(method, next, options).catch((error) => {
        // An earlier round has run, so this request must not start again from the top.
        throw round > 0 && error instanceof Failure ? new Failure(error.message, 'unknown') : error;
      });
      const { resultType, ttlMs: _ttl, cacheScope: _scope, ...result } = reply;
      if (resultType !== 'input_required') return { ...result, _meta: ownMeta(result._meta) };

      const questions = readQuestions(result.inputRequests);
      if (Object.keys(questions).length === 0) await sleep(POLL_MS);
      const inputResponses = await this.#gather(questions, options.caller);
      next = { ...params, inputResponses, requestState: result.requestState };
    }
    throw new Failure(`still wanted input after ${MAX_ROUNDS} rounds`, 'unknown');
  }

  /** One stream carries every change, so a new set of resources means a new stream. */
  async subscribe(uris: ReadonlySet<string>): Promise<void> {
    const resourceSubscriptions = [...uris];
    if (this.#subscribed === JSON.stringify(resourceSubscriptions)) return;
    this.#subscribed = JSON.stringify(resourceSubscriptions);
    this.#listening?.abort(new Error('The subscriptions have changed.'));
    this.#listening = new AbortController();
    void this.#listen({ ...LIST_CHANGES, resourceSubscriptions }, this.#listening.signal);
  }

  /** Where a request has a stream of its own, closing that has said it already. */
  cancel(requestId: number, reason: string): void {
    const { peer } = this.options;
    if (!peer.transport.release) void peer.notify('notifications/cancelled', { requestId, reason });
  }

  ping(timeoutMs: number): Promise<unknown> {
    return this.#send('server/discover', {}, { timeoutMs });
  }

  async answer({ method }: Notification): Promise<never> {
    throw methodNotFound(method);
  }

  #send(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject> {
    const { peer, workspaceDir, clientInfo } = this.options;
    const { sampling, elicitation } = options.caller?.capabilities ?? {};
    const _meta = {
      ...objectOr(params._meta),
      [META.version]: MODERN_VERSION,
      [META.clientInfo]: clientInfo,
      [META.capabilities]: { sampling, elicitation, roots: workspaceDir ? {} : undefined },
      [META.logLevel]: options.caller?.logLevel,
    };
    const sent = { ...params, _meta };
    const headers = { ...options.headers, ...requestHeaders(method, sent) };
    return peer.request(method, sent, { ...options, headers });
  }

  /** Roots are the workspace. A caller that has roots of its own may only narrow it. */
  async #gather(questions: Questions, caller: Caller | undefined): Promise<JsonObject> {
    const { workspaceDir } = this.options;
    const all = Object.entries(questions);
    const forRoots = all.filter(([, { method }]) => method === 'roots/list');
    const forCaller = caller?.capabilities.roots ? all : all.filter((it) => !forRoots.includes(it));
    const answers = forCaller.length > 0 ? await caller?.ask(Object.fromEntries(forCaller)) : {};

    const roots = forRoots.map(([key]) => [
      key,
      { roots: workspaceDir ? rootsWithin(workspaceDir, objectOr(answers?.[key]).roots) : [] },
    ]);
    return { ...answers, ...Object.fromEntries(roots) };
  }

  async #listen(notifications: JsonObject, signal: AbortSignal): Promise<void> {
    const { peer } = this.options;
    for (let failures = 1; !signal.aborted && !peer.closed; failures++) {
      try {
        await this.#send('subscriptions/listen', { notifications }, { signal });
      } catch (error) {
        if (error instanceof RpcError) return;
      }
      await sleep(backoffMs(failures), undefined, { ref: false });
    }
  }
}

function readQuestions(inputRequests: unknown): Questions {
  const questions = Object.entries(objectOr(inputRequests)).map(([key, question]) => {
    const { method, params } = objectOr(question);
    return [key, { method: String(method), params: isObject(params) ? params : undefined }];
  });
  return Object.fromEntries(questions);
}

function rootsWithin(workspaceDir: string, offered: unknown): unknown[] {
  const inside = (Array.isArray(offered) ? offered : []).filter((root) => {
    try {
      const path = resolve(fileURLToPath(String(objectOr(root).uri)));
      return `${path}/`.startsWith(`${workspaceDir}/`);
    } catch {
      return false;
    }
  });
  return inside.length > 0 ? inside : [workspaceRoot(workspaceDir)];
}
