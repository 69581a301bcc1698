import type { RawJson } from '../../base/raw-json.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { McpServerDetails, McpServerStatus } from '../../protocol/mcp-servers.ts';
import type { DirectServerEntry } from '../agents/provider.ts';
import type { Grant } from './grants.ts';
import type { ToolName } from './policy.ts';
import type { ToolResult } from './tool-results.ts';

/** The user's MCP servers, as runs and people need them. An unknown name is `not_found`. */
export interface Upstreams {
  /**
   * Sorts the usable servers among `names` (default: all) by how an agent reaches them. It never
   * waits and starts nothing. `unavailable` holds one sentence for each server that is left out.
   */
  select(names: readonly string[] | undefined, workspaceDir: string): UpstreamSelection;
  /** Says that a run may use its servers from now until its grant ends. It starts nothing. */
  reserve(grant: Grant): void;
  /** The definitions of the tools that a run may see. It waits only briefly for a server to list. */
  toolsOf(grant: Grant): Promise<object[]>;
  status(): McpServerStatus[];
  /** For calls that the gateway makes for a thread, between its runs. Rejects if there is none. */
  findTool(
    requester: { threadId: string; workspaceDir: string },
    server: string,
    tool: string,
  ): Promise<UpstreamTool>;
  /** Closes the connections of a thread that is being deleted. */
  releaseThread(threadId: string): Promise<void>;

  details(): McpServerDetails[];
  /** Connects to the server and lists it, waiting a bounded time for that. */
  check(name: string): Promise<McpServerDetails>;
  /** Returns the address at which the user agrees to the login. */
  beginLogin(name: string, redirectUri: string): Promise<string>;
  finishLogin(name: string, callbackUrl: string): Promise<McpServerDetails>;
  logout(name: string): McpServerDetails;
}

export interface UpstreamSelection {
  brokered: string[];
  direct: Record<string, DirectServerEntry>;
  unavailable: string[];
}

export interface UpstreamTool extends ToolName {
  call(args: RawJson, signal: AbortSignal): Promise<ToolResult>;
}

export function unknownServer(name: string): GaryxError {
  return new GaryxError('not_found', `No MCP server is named "${name}". See \`garyx mcp list\`.`);
}
