// The user's MCP servers. Each thing here owns the next, and lives at least as long:
//
//   UpstreamPool   every server, for the life of the gateway
//   Upstream       one name in the config, through changes to its entry: its login and catalogues
//   Connections    that server's slots, by scope, and its last error
//   Slot           one thread's, one run's or everyone's share: starts on demand, backs off, expires
//   Connection     one process or session, from its start to its end, with what it offers
//   Link           reaches the server, and finds out which era it speaks
//   Dialect        that era's handshake, and its ways to ask, cancel and subscribe
//   Peer           JSON-RPC: ids, deadlines and progress
//   Transport      bytes, over stdio or HTTP
//
// So a crash ends a Connection and no more, and the Slot opens another for the next call. Requests
// go down the chain. What comes up is an answer, the server's own RpcError, or a Failure that says
// whether the request ran; only one that certainly did not is ever sent again.

import { within } from '../../base/clock.ts';
import { PROBE_AGENT } from '../../config/schema/agents.ts';
import type { McpServerConfig } from '../../config/schema/servers.ts';
import { rulesOfServer } from '../../config/servers/rules.ts';
import type { Grant } from '../../core/tools/grants.ts';
import { isReadOnly, ruleOn } from '../../core/tools/policy.ts';
import {
  type UpstreamSelection,
  type Upstreams,
  type UpstreamTool,
  unknownServer,
} from '../../core/tools/upstreams.ts';
import { GaryxError } from '../../protocol/errors.ts';
import {
  BUILT_IN_SERVER,
  type McpServerDetails,
  type McpServerStatus,
  type McpTool,
} from '../../protocol/mcp-servers.ts';
import { mayGiveWay, mustGiveWay, rivalsOf } from './catalogue/clashes.ts';
import type { Tool, ToolTable } from './catalogue/tools.ts';
import type { Dependencies } from './connections.ts';
import { directEntry, missingProgram, obstacleTo } from './launch.ts';
import { ProcessLimit } from './process-limit.ts';
import { COMMON, type Requester } from './scope.ts';
import { Upstream } from './upstream.ts';

const CHECK_WAIT_MS = 15_000;

/** Nothing starts until a run, or a person, needs it. */
export class UpstreamPool implements Upstreams {
  readonly #upstreams = new Map<string, Upstream>();
  readonly #deps: Dependencies;
  #closed = false;

  constructor(options: Omit<Dependencies, 'processes'>) {
    const { config, clock } = options;
    const processes = new ProcessLimit(() => config.current.gateway.max_mcp_processes, clock);
    this.#deps = { ...options, processes };
    options.pins?.onCleared((name) => this.#upstreams.get(name)?.onChangesCleared());
  }

  /** Call it when the config has changed. Only the servers whose entries differ start again. */
  followConfig(): void {
    for (const [name, upstream] of this.#upstreams) upstream.configure(this.#brokeredConfig(name));
  }

  get(name: string): Upstream {
    let upstream = this.#upstreams.get(name);
    if (!upstream) {
      upstream = new Upstream(name, this.#deps);
      upstream.configure(this.#brokeredConfig(name));
      this.#upstreams.set(name, upstream);
    }
    return upstream;
  }

  select(names: readonly string[] | undefined, workspaceDir: string): UpstreamSelection {
    const selection: UpstreamSelection = { brokered: [], direct: {}, unavailable: [] };
    const { env } = this.#deps.config;
    for (const name of new Set(names ?? this.#names)) {
      const config = this.#configOf(name);
      if (config?.enabled === false) continue;
      const obstacle = this.#obstacleTo(name, workspaceDir);
      if (!config || obstacle) selection.unavailable.push(`The MCP server "${name}" ${obstacle}.`);
      else if (config.direct) selection.direct[name] = directEntry(config, workspaceDir, env);
      else selection.brokered.push(name);
    }
    return selection;
  }

  /** What one run calls each tool of a server, given the other servers that it has. */
  async namer(grant: Grant, server: string): Promise<(tool: Tool) => string> {
    const rivals = grant.servers.filter((other) => mayGiveWay(server, other));
    const list = async (name: string) => {
      const catalogue = await this.get(name)
        .catalogues.soon(grant)
        .catch(() => undefined);
      return [name, catalogue?.tools] as const;
    };
    const tables = new Map(await Promise.all(rivals.map(list)));
    return this.#namerAmong(server, rivals, (name) => tables.get(name));
  }

  async toolsOf(grant: Grant): Promise<object[]> {
    const lists = grant.servers.map(async (name) => {
      const upstream = this.get(name);
      const catalogue = await upstream.catalogues.soon(grant).catch(() => undefined);
      const isDenied = (tool: Tool) =>
        ruleOn(this.#deps.config.current, grant.agentId, upstream.nameOf(tool)).verdict === 'deny';
      return catalogue?.tools.all.filter((tool) => !isDenied(tool)) ?? [];
    });
    return (await Promise.all(lists)).flat().map(({ definition }) => definition);
  }

  reserve(grant: Grant): void {
    for (const name of grant.servers) this.get(name).connections.reserve(grant);
  }

  status(): McpServerStatus[] {
    return this.#names.map((name) => this.#statusOf(name));
  }

  /** A watch outlives the run that set it, so it uses its thread's connection whatever the scope. */
  async findTool(
    { threadId, workspaceDir }: Requester,
    server: string,
    tool: string,
  ): Promise<UpstreamTool> {
    this.#requireKnown(server);
    return this.get(server).findTool({ threadId, workspaceDir }, tool);
  }

  details(): McpServerDetails[] {
    return this.#names.map((name) => this.#detailsOf(name));
  }

  async check(name: string): Promise<McpServerDetails> {
    this.#requireKnown(name);
    if (this.#brokeredConfig(name)) {
      const { connections, catalogues, vetting } = this.get(name);
      if (connections.slotOf(null)?.failure) connections.remove(COMMON);
      // A failure shows in the details.
      const vetted = catalogues.survey().then((catalogue) => vetting.changed(catalogue));
      await within(this.#deps.clock, CHECK_WAIT_MS, vetted).catch(() => {});
    }
    return this.#detailsOf(name);
  }

  beginLogin(name: string, redirectUri: string): Promise<string> {
    this.#requireKnown(name);
    const config = this.#brokeredConfig(name);
    if (config && config.transport !== 'stdio') {
      return this.get(name).login.begin(config, redirectUri);
    }
    const message = `Only an enabled server with a url, and without "direct", has a login. "${name}" is not one.`;
    throw new GaryxError('invalid_request', message);
  }

  async finishLogin(name: string, callbackUrl: string): Promise<McpServerDetails> {
    this.#requireKnown(name);
    await this.get(name).login.finish(callbackUrl);
    this.get(name).changeAccount();
    return this.check(name);
  }

  logout(name: string): McpServerDetails {
    this.#requireKnown(name);
    this.get(name).login.forget();
    this.get(name).changeAccount();
    return this.#detailsOf(name);
  }

  async releaseThread(threadId: string): Promise<void> {
    await Promise.all([...this.#upstreams.values()].map((it) => it.connections.close(threadId)));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.followConfig();
    const upstreams = [...this.#upstreams.values()];
    await Promise.all(upstreams.map((it) => it.connections.close()));
    await Promise.all(upstreams.map((it) => it.vetting.settled()));
  }

  get #names(): string[] {
    return this.#deps.config.serverNames;
  }

  /** Beside `brokered`, an agent has the built-in server and the direct ones, which we never list. */
  #namerAmong(
    server: string,
    brokered: string[],
    toolsOf: (server: string) => ToolTable | undefined,
  ) {
    const direct = this.#names.filter(
      (name) => this.#configOf(name)?.direct && this.#configOf(name)?.enabled,
    );
    const others = [...brokered, ...direct, BUILT_IN_SERVER];
    return ({ alias, standIn }: Tool) =>
      mustGiveWay(rivalsOf(server, alias, others), toolsOf) ? standIn : alias;
  }

  #requireKnown(name: string): void {
    if (!this.#names.includes(name)) throw unknownServer(name);
  }

  #configOf(name: string): McpServerConfig | undefined {
    return this.#deps.config.current.mcp_servers[name];
  }

  #brokeredConfig(name: string): McpServerConfig | undefined {
    const config = this.#configOf(name);
    return config?.enabled && !config.direct && !this.#closed ? config : undefined;
  }

  #obstacleTo(name: string, workspaceDir: string): string | undefined {
    const { brokenServers, env } = this.#deps.config;
    const config = this.#configOf(name);
    const mistake = brokenServers.get(name)?.replace(/\.$/, '');
    if (!config) return mistake ? `has a bad config: ${mistake}` : 'is not in the config';
    if (config.transport !== 'stdio' || config.direct) return undefined;

    const obstacle = obstacleTo(config, workspaceDir, env);
    if (obstacle) this.get(name).connections.cannotStart(obstacle);
    return obstacle;
  }

  #statusOf(name: string): McpServerStatus {
    const config = this.#configOf(name);
    const unlisted = { name, tool_count: null, last_error: null };
    if (!config) {
      const last_error = this.#deps.config.brokenServers.get(name) ?? null;
      return { ...unlisted, state: 'failed', last_error };
    }
    if (!config.enabled) return { ...unlisted, state: 'disabled' };
    if (config.direct) return { ...unlisted, state: 'direct' };

    const { connections, catalogues } = this.get(name);
    const isUntried = connections.state === 'idle' && config.transport === 'stdio';
    const obstacle = isUntried && missingProgram(config, this.#deps.config.env);
    if (obstacle) return { ...unlisted, state: 'failed', last_error: `It ${obstacle}.` };
    return {
      name,
      state: connections.state,
      tool_count: catalogues.newest?.tools.all.length ?? null,
      last_error: connections.lastError ? `It ${connections.lastError.message}.` : null,
    };
  }

  #detailsOf(name: string): McpServerDetails {
    const config = this.#configOf(name);
    const upstream = this.#brokeredConfig(name) && this.get(name);
    const tools = upstream ? this.#describeTools(upstream) : [];
    const table = upstream?.catalogues.newest?.tools;
    const clashes = tools
      .filter((tool) => tool.alias !== table?.find(tool.name)?.alias)
      .map(({ name: tool, alias }) => ({
        tool,
        change: 'renamed' as const,
        reason: `agents call it ${alias}, since Gemini CLI could take it for another server's tool`,
      }));
    return {
      ...this.#statusOf(name),
      transport: config?.transport ?? null,
      scope: config?.scope ?? null,
      connections: upstream?.connections.count ?? 0,
      logged_in: Boolean(config && config.transport !== 'stdio' && upstream?.login.isFor(config)),
      stderr: upstream?.connections.lastError?.stderr || null,
      tools,
      ...rulesOfServer(this.#deps.config.current, name),
      tool_changes: [...(table?.changes ?? []), ...clashes],
    };
  }

  #describeTools(upstream: Upstream): McpTool[] {
    const { current } = this.#deps.config;
    const brokered = this.#names.filter((name) => this.#brokeredConfig(name));
    const aliasOf = this.#namerAmong(upstream.name, brokered, (name) =>
      brokered.includes(name) ? this.get(name).catalogues.newest?.tools : undefined,
    );
    return (upstream.catalogues.newest?.tools.all ?? []).map((tool) => ({
      name: tool.name,
      alias: aliasOf(tool),
      description: tool.definition.description ?? null,
      read_only: isReadOnly(current, upstream.nameOf(tool)),
      // The probe has no rules of its own, which leaves the server's.
      rule: ruleOn(current, PROBE_AGENT, upstream.nameOf(tool)).verdict,
    }));
  }
}
