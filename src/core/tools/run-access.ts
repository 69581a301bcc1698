import { deferred } from '../../base/deferred.ts';
import type { AgentConfig } from '../../config/schema.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { AskPerson, McpServerEntry } from '../agents/provider.ts';
import { doorUrl } from '../agents/sandbox.ts';
import type { Journal } from '../journal/journal.ts';
import type { Grant, Grants, RunIdentity } from './grants.ts';
import type { Upstreams } from './upstreams.ts';

/** A run's way to its tools. */
export interface RunAccess {
  grant: Grant;
  mcpServers: Record<string, McpServerEntry>;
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
  const mcpServers = {
    [BUILT_IN_SERVER]: entry(''),
    ...Object.fromEntries(brokered.map((name) => [name, entry(`/${encodeURIComponent(name)}`)])),
    ...direct,
  };
  return { grant, mcpServers, toolsListed, revoke };
}
