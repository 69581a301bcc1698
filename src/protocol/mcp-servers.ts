import * as z from 'zod';
import { RuleInForce, Verdict } from './rules.ts';

/** The name of the gateway's own MCP server. No upstream may take it. */
export const BUILT_IN_SERVER = 'garyx';

export const McpServerStatus = z
  .object({
    name: z.string(),
    state: z.enum(['idle', 'starting', 'ready', 'failed', 'needs_login', 'disabled', 'direct']),
    tool_count: z.int().nullable().describe('Null until the server has listed its tools.'),
    last_error: z.string().nullable(),
  })
  .meta({ id: 'McpServerStatus' });
export type McpServerStatus = z.infer<typeof McpServerStatus>;

export const ToolChange = z.object({
  tool: z.string().describe("The server's own name for it."),
  change: z.enum(['renamed', 'repaired', 'withheld']),
  reason: z.string(),
});
export type ToolChange = z.infer<typeof ToolChange>;

export const McpTool = z.object({
  name: z.string().describe("The server's own name for it."),
  alias: z.string().describe('The name that agents see: the same, unless it had to be renamed.'),
  description: z.string().nullable(),
  read_only: z.boolean().describe("By its server's annotation, or by `read_only_tools`."),
  rule: Verdict.describe(
    "The server's, for any call. Some calls or agents may have a stricter one.",
  ),
});
export type McpTool = z.infer<typeof McpTool>;

export const McpServerDetails = McpServerStatus.extend({
  transport: z.string().nullable().describe('Null if its config is bad, as is `scope`.'),
  scope: z.string().nullable(),
  connections: z.int().describe('Processes or sessions that are open now.'),
  logged_in: z
    .boolean()
    .optional()
    .describe('The gateway holds the tokens of an OAuth login to it.'),
  stderr: z.string().nullable().describe('The last that it wrote before `last_error`.'),
  tools: z.array(McpTool).describe('As last listed. Empty until then.'),
  rules: z.array(RuleInForce).describe("Its own and the agents', that ask or deny."),
  only_tools: z.array(z.string()).nullable().describe('Globs. Every other tool is denied.'),
  excluded_agents: z.array(z.string()).describe('The agents that are not given this server.'),
  tool_changes: z.array(ToolChange).describe('What was done so that every agent CLI accepts it.'),
}).meta({ id: 'McpServerDetails' });
export type McpServerDetails = z.infer<typeof McpServerDetails>;

/** `auto` is `on_demand` for a client that would send a long list to its model whole. */
export const ToolLoading = z.enum(['auto', 'all', 'on_demand']);
export type ToolLoading = z.infer<typeof ToolLoading>;

export const McpServerList = z.object({ mcp_servers: z.array(McpServerDetails) });
export type McpServerList = z.infer<typeof McpServerList>;

const WebAddress = z.url({ protocol: /^https?$/ }).max(8192);

export const BeginLogin = z.object({
  redirect_uri: WebAddress.describe("Where the user's browser is sent afterwards."),
});
export type BeginLogin = z.infer<typeof BeginLogin>;

export const BegunLogin = z.object({
  authorization_url: z.string().describe('For the user to open.'),
});
export type BegunLogin = z.infer<typeof BegunLogin>;

export const FinishLogin = z.object({
  callback_url: WebAddress.describe('The whole address that the browser was sent to.'),
});
export type FinishLogin = z.infer<typeof FinishLogin>;
