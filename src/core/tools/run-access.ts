import { deferred } from '../../base/deferred.ts';
import type { AgentConfig, ProviderType } from '../../config/schema/agents.ts';
import { ALL_SERVERS } from '../../protocol/mcp-connections.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { AskPerson, McpServerEntry } from '../agents/provider.ts';
import { doorUrl } from '../agents/sandbox.ts';
import type { Journal } from '../journal/journal.ts';
import type { Grant, Grants, RunIdentity } from './grants.ts';
import { isTooMany, ON_DEMAND_SERVER } from './on-demand.ts';
import type { Upstreams } from './upstreams.ts';

/** These CLIs send their model every tool's schema with every request. */
const SENDS_EVERY_TOOL: ProviderType[] = ['gemini_cli', 'acp'];

/** A run's way to its tools. */
export interface RunAccess {
  grant: Grant;
  mcpServers(): Promise<Record<string, McpServerEntry>>;
  toolsListed: Promise<void>;
  revoke(): void;
}

export interface AccessDependencies {
  grants: Grants;
  upstreams: Upstreams;
  journal: Journal;
  /** Where this machine's agents reach the gateway. */
  gatewayUrl(): string;
}

/** Mints the run's grant and lays out the MCP config that its agent is given. */
export function openAccess(
  { grants, upstreams, journal, gatewayUrl }: AccessDependencies,
  identity: RunIdentity,
  agent: AgentConfig,
  askPerson: AskPerson,
): RunAccess {
  const { threadId, runId, workspaceDir } = identity;
  const { brokered, direct, unavailable } = upstreams.select(agent.mcp_servers, workspaceDir);
  for (const reason of unavailable) journal.notice(identity, 'mcp_server_unavailable', reason);

  const { promise: toolsListed, resolve: onToolsListed } = deferred();
  const { grant, token, revoke } = grants.mint({
    ...identity,
    servers: brokered,
    sandboxed: Boolean(agent.sandbox),
    toolLoading: 'on_demand',
    onToolsListed,
    askPerson: agent.provider_type === 'command' ? undefined : askPerson,
  });
  upstreams.reserve(grant);

  const origin = agent.sandbox ? doorUrl(gatewayUrl()) : gatewayUrl();
  const entry = (path: string): McpServerEntry => ({
    via: 'gateway',
    type: 'http',
    url: `${origin}/mcp/${threadId}/${runId}${path}`,
    headers: {
      Authorization: `Bearer ${token}`,
      'X-Run-Id': runId,
      'X-Thread-Id': threadId,
      'X-Session-Key': threadId,
    },
  });
  const isOnDemand = async () => {
    const { tool_loading, provider_type } = agent;
    if (brokered.length === 0 || ON_DEMAND_SERVER in direct) return false;
    if (tool_loading !== 'auto') return tool_loading === 'on_demand';
    return SENDS_EVERY_TOOL.includes(provider_type) && isTooMany(await upstreams.toolsOf(grant));
  };
  const mcpServers = async () => ({
    [BUILT_IN_SERVER]: entry(''),
    ...((await isOnDemand())
      ? { [ON_DEMAND_SERVER]: entry(`/${ALL_SERVERS}`) }
      : Object.fromEntries(brokered.map((name) => [name, entry(`/${encodeURIComponent(name)}`)]))),
    ...direct,
  });
  return { grant, mcpServers, toolsListed, revoke };
}
