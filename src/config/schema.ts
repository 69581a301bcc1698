import * as z from 'zod';

const Variables = z.record(z.string(), z.string());

const SearchConfig = z.object({
  api_key: z.string().optional(),
  model: z.string().default('gemini-3.8-flash'),
  base_url: z.url().default('https://generativelanguage.googleapis.com'),
});
export type SearchConfig = z.infer<typeof SearchConfig>;

const GatewayConfig = z.object({
  host: z.string().default('127.0.0.1'),
  port: z.int().min(0).max(65_535).default(31_337),
  auth_token: z.string().optional(),
  allowed_hosts: z.array(z.string()).default([]),
  max_concurrent_runs: z.int().min(1).default(8),
  max_followup_chain: z.int().min(1).default(50),
  shutdown_grace_seconds: z.number().min(0).default(5),
  audit_retention_days: z.number().min(0).default(90),
  max_warm_agents: z.int().min(0).default(4),
  agent_idle_seconds: z.number().positive().default(600),
  max_mcp_processes: z.int().min(1).default(64),
  mcp_idle_seconds: z.number().positive().default(1800),
  search: SearchConfig.prefault({}),
});

export const AgentConfig = z.object({
  provider_type: z.enum(['claude_code', 'codex_app_server', 'gemini_cli', 'acp', 'command']),
  command: z.string(),
  args: z.array(z.string()).default([]),
  env: Variables.default({}),
  model: z.string().optional(),
  system_prompt: z.string().optional(),
  workspace_dir: z.string().optional(),
  timeout_seconds: z.number().positive().default(3600),
  stall_seconds: z.number().positive().default(600),
  on_limit: z.enum(['fail', 'wait']).default('fail'),
  permission_mode: z.enum(['read_only', 'ask', 'full']).default('ask'),
  mcp_servers: z.array(z.string()).optional(),
});
export type AgentConfig = z.infer<typeof AgentConfig>;
export type ProviderType = AgentConfig['provider_type'];

const commonServerKeys = {
  enabled: z.boolean().default(true),
  scope: z.enum(['thread', 'run', 'shared']).default('thread'),
  timeout_seconds: z.number().positive().default(300),
  direct: z.boolean().default(false),
};

const McpServerConfig = z.discriminatedUnion('transport', [
  z.object({
    transport: z.literal('stdio'),
    command: z.string(),
    args: z.array(z.string()).default([]),
    env: Variables.default({}),
    working_dir: z.string().optional(),
    ...commonServerKeys,
  }),
  z.object({
    transport: z.enum(['streamable_http', 'sse']),
    url: z.url(),
    headers: Variables.default({}),
    bearer_token_env: z.string().optional(),
    oauth: z
      .object({
        client_id: z.string().optional(),
        client_secret: z.string().optional(),
        scope: z.string().optional(),
      })
      .optional(),
    ...commonServerKeys,
  }),
]);
export type McpServerConfig = z.infer<typeof McpServerConfig>;

/** The config in use: variables expanded, defaults filled in, built-in agents included. */
export const Config = z.object({
  gateway: GatewayConfig.prefault({}),
  default_agent: z.string().optional(),
  agents: z.record(z.string(), AgentConfig).default({}),
  mcp_servers: z.record(z.string(), McpServerConfig).default({}),
});
export type Config = z.infer<typeof Config>;
