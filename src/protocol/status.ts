import * as z from 'zod';
import { ChangedToolCount } from './changed-tools.ts';
import { ChannelAccount } from './channels.ts';
import { McpServerStatus } from './mcp-servers.ts';
import { TeamNode } from './nodes.ts';

export const Health = z.object({ status: z.literal('ok') });

const ProviderStatus = z.object({
  agent_id: z.string(),
  provider_type: z.string(),
  installed: z.boolean(),
  sandboxed: z.boolean(),
});

const ChannelStatus = ChannelAccount.pick({ name: true, state: true, last_error: true });

export const ConfigStatus = z.object({
  path: z.string(),
  error: z.string().nullable().describe('Why the file is not in use. The last good config is.'),
  warnings: z.array(z.string()),
});
export type ConfigStatus = z.infer<typeof ConfigStatus>;

export const GatewayStatus = z.object({
  version: z.string(),
  uptime_seconds: z.int(),
  threads: z.object({ active: z.int().describe('Threads with a running run.'), total: z.int() }),
  default_agent: z.string(),
  providers: z.array(ProviderStatus),
  channels: z.array(ChannelStatus),
  mcp_servers: z.array(McpServerStatus),
  changed_tools: z.array(ChangedToolCount).describe('The servers that await a review.'),
  node_id: z.string().nullable().describe('Of the node that answered. Null outside a team.'),
  nodes: z.array(TeamNode),
  proxy: z.string().nullable().describe('The proxies in use, in words. Null if none is set.'),
  config: ConfigStatus,
});
export type GatewayStatus = z.infer<typeof GatewayStatus>;
