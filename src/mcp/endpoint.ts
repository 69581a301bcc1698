import type { IncomingMessage, ServerResponse } from 'node:http';
import { formatBytes } from '../base/bytes.ts';
import type { Logger } from '../base/logger.ts';
import type { LiveConfig } from '../config/live.ts';
import type { Journal } from '../core/journal/journal.ts';
import type { Grant, Grants } from '../core/tools/grants.ts';
import type { Pins } from '../core/tools/pins.ts';
import type { ToolCalls } from '../core/tools/tool-calls.ts';
import type { Allowance } from '../net/bodies/allowance.ts';
import { readBody } from '../net/bodies/read.ts';
import { ERROR_STATUS, GaryxError } from '../protocol/errors.ts';
import { checkJsonShape } from '../protocol/json/shape.ts';
import { ALL_SERVERS } from '../protocol/mcp-connections.ts';
import { BUILT_IN_SERVER } from '../protocol/mcp-servers.ts';
import { authorize, noGrant } from './access.ts';
import { BrokeredService } from './brokered.ts';
import { BuiltInService } from './built-in.ts';
import { CombinedService } from './combined/service.ts';
import type { Mount } from './serve/mount.ts';
import { sendJson } from './serve/reply.ts';
import type { Service } from './service.ts';
import type { BuiltInTool } from './tools/tool.ts';
import type { UpstreamPool } from './upstream/pool.ts';
import { LIST_KINDS, listChanged, MAX_MCP_MESSAGE_BYTES } from './wire.ts';

const MAX_REQUEST_VALUES = 1_000_000;

interface EndpointOptions {
  allowance: Allowance;
  grants: Grants;
  toolCalls: ToolCalls;
  tools: BuiltInTool[];
  upstreams: UpstreamPool;
  config: LiveConfig;
  journal: Journal;
  pins: Pins;
  log: Logger;
  version: string;
}

/** Serves `/mcp/<thread>/<run>[/<server>]`. All that it holds for a run ends with the grant. */
export class McpEndpoint {
  readonly #mounts = new Map<Grant, Map<string, Mount>>();
  /** It brings the SDK with it, so the first request loads it. */
  #Mount: typeof Mount | undefined;

  constructor(private readonly options: EndpointOptions) {}

  handle(request: IncomingMessage, response: ServerResponse): void {
    this.#serve(request, response).catch((error) => this.#refuse(response, error));
  }

  close(): void {
    for (const grant of this.#mounts.keys()) this.#unmount(grant);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { grant, server } = authorize(this.options.grants, request);
    const { text, release } = await this.#read(request, grant);
    try {
      checkJsonShape(text, MAX_REQUEST_VALUES);
      await (await this.#mountFor(grant, server)).serve(request, text, response);
    } finally {
      release();
    }
  }

  /** On its own, so that a call which takes long holds the text and not the bytes as well. */
  async #read(request: IncomingMessage, owner: Grant) {
    const { allowance } = this.options;
    const maxBytes = MAX_MCP_MESSAGE_BYTES;
    const { bytes, release } = await readBody(request, { allowance, maxBytes, owner, tooLarge });
    return { text: bytes.toString(), release };
  }

  async #mountFor(grant: Grant, server: string): Promise<Mount> {
    this.#Mount ??= (await import('./serve/mount.ts')).Mount;
    if (grant.signal.aborted) throw noGrant();

    const mounts = this.#mountsOf(grant);
    let mount = mounts.get(server);
    if (!mount) {
      const service = this.#service(grant, server);
      mount = new this.#Mount(service, this.options.config.redactor);
      service.watch(mount.announce.bind(mount));
      if (grant.client) this.#announceConfigChanges(grant, mount);
      mounts.set(server, mount);
    }
    return mount;
  }

  /** A client keeps its lists for days, while servers and rules come and go. */
  #announceConfigChanges({ signal }: Grant, mount: Mount): void {
    const stop = this.options.config.onChange(() => {
      for (const list of LIST_KINDS) mount.announce(listChanged(list));
    });
    signal.addEventListener('abort', stop);
  }

  #service(grant: Grant, server: string): Service {
    if (server === ALL_SERVERS) {
      return new CombinedService(grant, (member) => this.#service(grant, member), this.options);
    }
    return server === BUILT_IN_SERVER
      ? new BuiltInService(grant, this.options)
      : new BrokeredService(grant, this.options.upstreams.get(server), this.options);
  }

  #mountsOf(grant: Grant): Map<string, Mount> {
    let mounts = this.#mounts.get(grant);
    if (!mounts) {
      mounts = new Map();
      this.#mounts.set(grant, mounts);
      grant.signal.addEventListener('abort', () => this.#unmount(grant));
    }
    return mounts;
  }

  #unmount(grant: Grant): void {
    for (const mount of this.#mounts.get(grant)?.values() ?? []) mount.close();
    this.#mounts.delete(grant);
  }

  /** A 401 goes without WWW-Authenticate, which would invite the CLI to look for an OAuth login. */
  #refuse(response: ServerResponse, error: unknown): void {
    if (response.destroyed) return;
    const expected = error instanceof GaryxError;
    if (!expected) this.options.log.error({ err: error }, 'An MCP request failed');
    const { code, message } = expected
      ? error
      : new GaryxError('internal', 'The gateway failed. Its log has the cause.');

    if (response.headersSent) response.destroy();
    else sendJson(response, ERROR_STATUS[code], { error: { code, message } });
  }
}

function tooLarge(): GaryxError {
  const limit = formatBytes(MAX_MCP_MESSAGE_BYTES);
  return new GaryxError('too_large', `An MCP request may be at most ${limit}.`);
}
