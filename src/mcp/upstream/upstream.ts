import { join } from 'node:path';
import type { JsonObject } from '../../base/json.ts';
import { parseJson, stringifyJson } from '../../base/raw-json.ts';
import type { McpServerConfig } from '../../config/schema/servers.ts';
import { heldForReview, type ToolName } from '../../core/tools/policy.ts';
import { Denial } from '../../core/tools/tool-results.ts';
import type { UpstreamTool } from '../../core/tools/upstreams.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import { withoutStackFrames } from '../../protocol/words/mcp-servers.ts';
import { type Caller, unknownTool } from '../service.ts';
import { Audience } from './audience.ts';
import type { Catalogue } from './catalogue/catalogue.ts';
import { Catalogues } from './catalogue/catalogues.ts';
import { rivalsOf } from './catalogue/clashes.ts';
import { originalArguments, type Tool } from './catalogue/tools.ts';
import { Vetting } from './catalogue/vetting.ts';
import type { Connection } from './connection.ts';
import { Connections, type Dependencies } from './connections.ts';
import { Disconnected, Failure, LoginRequired } from './failure.ts';
import { fingerprint } from './launch.ts';
import { parameterHeaders } from './mcp-headers.ts';
import { Login } from './oauth/login.ts';
import { NoRoom } from './process-limit.ts';
import { connectionKey, type Requester } from './scope.ts';
import { StartFailure } from './slot.ts';

const STDERR_EXCERPT_LENGTH = 500;

/** One of the user's MCP servers, under its name, through any changes to its config. */
export class Upstream {
  readonly audience = new Audience((requester) =>
    connectionKey(this.connections.config, requester),
  );
  readonly login: Login;
  readonly connections: Connections;
  readonly catalogues: Catalogues;
  readonly vetting: Vetting;
  fingerprint: string | undefined;

  constructor(
    readonly name: string,
    private readonly deps: Dependencies,
  ) {
    const file = (folder: string) => join(deps.home.mcp, folder, `${name}.json`);
    this.login = new Login(name, file('logins'), deps);
    this.connections = new Connections(this, deps);
    this.catalogues = new Catalogues(this, file('catalogues'), deps);
    this.vetting = new Vetting(this, deps);
  }

  /** Undefined if the server is gone. Calls in flight end on the connections that they have. */
  configure(config: McpServerConfig | undefined): void {
    const before = this.fingerprint;
    this.connections.config = config;
    this.fingerprint = config && fingerprint(config, this.deps.config.env);
    if (this.fingerprint !== before) this.#restart();
  }

  /** After a login or a logout. Another account may well have other tools. */
  changeAccount(): void {
    this.catalogues.cache.clear();
    this.#restart();
  }

  onListed(catalogue: Catalogue, key: string): void {
    this.catalogues.record(catalogue, key);
    void this.vetting.changed(catalogue);
  }

  onChangesCleared(): void {
    this.vetting.forget();
    this.audience.listsChanged(undefined, ['tools']);
  }

  /** Rejects with the server's own `RpcError`, or with a `Failure`. */
  async request(
    requester: Requester,
    method: string,
    params: JsonObject,
    { caller, signal, headers }: RequestContext,
  ): Promise<JsonObject> {
    for (let attempt = 1; ; attempt++) {
      const connection =
        this.connections.ready(requester) ?? (await this.connections.wait(requester));
      const { timeoutMs } = this.connections;
      try {
        if (method === 'tools/call' && this.vetting.isHolding) {
          await this.#refuseIfHeld(connection, String(params.name));
        }
        const result = await connection.request(method, params, {
          timeoutMs,
          caller,
          signal,
          headers,
        });
        this.connections.recovered();
        return result;
      } catch (error) {
        if (error instanceof LoginRequired) this.connections.loginExpired(error);
        if (attempt > 1 || !(error instanceof Disconnected)) throw error;
      }
    }
  }

  /** `params` has the arguments under the server's own names. */
  callTool(requester: Requester, tool: Tool, params: JsonObject, context: RequestContext) {
    const { name: _alias, arguments: args, ...rest } = params;
    const { name, headerSchema } = tool;
    const headers = headerSchema
      ? parameterHeaders(headerSchema, parseJson(stringifyJson(args ?? {})))
      : undefined;
    // What was judged goes last, where it wins over a "Name" with a parser that ignores case.
    const judged = { ...rest, name, arguments: args };
    return this.request(requester, 'tools/call', judged, { ...context, headers });
  }

  /** Asks the server itself and not the cache, since a watch relies on what it says of the tool. */
  async findTool(requester: Requester, name: string): Promise<UpstreamTool> {
    const fail = (error: unknown): never => {
      if (error instanceof NoRoom) throw new GaryxError('limit_reached', this.explain(error));
      throw error instanceof Failure ? new Error(this.explain(error)) : error;
    };
    this.connections.retireIfMisplaced(requester);
    await this.catalogues.refresh(requester, 'tools/list');
    const tool = await this.catalogues.lookUp(requester, name).catch(fail);
    if (!tool) throw unknownTool(this.name, name);
    return {
      ...this.nameOf(tool),
      call: (args, signal) => {
        const params = { arguments: originalArguments(tool, args) };
        return this.callTool(requester, tool, params, { signal }).catch(fail);
      },
    };
  }

  nameOf({ name, alias, standIn, readOnly }: Tool): ToolName {
    const servers = [BUILT_IN_SERVER, ...Object.keys(this.deps.config.current.mcp_servers)];
    const mayClash = rivalsOf(this.name, alias, servers).length > 0;
    return { server: this.name, tool: name, alias, readOnly, ...(mayClash && { standIn }) };
  }

  /** For an agent or a person to read. */
  explain(failure: Failure): string {
    const stderr =
      failure instanceof StartFailure &&
      withoutStackFrames(failure.stderr).slice(-STDERR_EXCERPT_LENGTH);
    const sentence = `The MCP server "${this.name}" ${failure.message}.`;
    return this.deps.config.redactor.text(stderr ? `${sentence} It said: ${stderr}` : sentence);
  }

  async subscribe(requester: Requester, uri: string): Promise<() => void> {
    const connection = await this.connections.wait(requester);
    const forget = this.audience.subscribe(requester, uri);
    const wanted = () =>
      this.audience.subscriptionsOf(connectionKey(this.connections.config, requester));
    const unsubscribe = () => {
      forget();
      // It fails if the server has gone, and the subscription with it.
      this.connections
        .ready(requester)
        ?.subscribe(wanted())
        .catch(() => {});
    };
    await connection.subscribe(wanted()).catch((error) => {
      unsubscribe();
      throw error;
    });
    return unsubscribe;
  }

  /** The call was judged by a list that may be older than the process which is about to take it. */
  async #refuseIfHeld(connection: Connection, tool: string): Promise<void> {
    if (!connection.toolsAreFresh) await connection.refresh('tools/list');
    if (!(await this.vetting.held(connection.catalogue)).has(tool)) return;
    throw new Denial(`${this.name}.${tool} was not called. ${heldForReview(this.name)}`);
  }

  #restart(): void {
    this.connections.reset();
    this.audience.listsChanged();
  }
}

interface RequestContext {
  /** Absent when the gateway calls for itself. */
  caller?: Caller;
  signal: AbortSignal;
  headers?: Record<string, string>;
}
