import * as z from 'zod';
import { ToolLoading } from '../../protocol/mcp-servers.ts';
import { AgentToolRules } from './rules.ts';
import { Sandbox } from './sandbox.ts';
import { Budget, Seconds, Text, Variables } from './values.ts';

/** The built-in agent that has no model. It can be chosen but not configured. */
export const PROBE_AGENT = 'probe';

export const AgentConfig = z.object({
  provider_type: z
    .enum([
      'claude_code',
      'codex_app_server',
      'gemini_cli',
      'opencode',
      'qwen_code',
      'copilot_cli',
      'acp',
      'command',
    ])
    .describe('The kind of program that the agent is.'),
  command: Text.describe("The executable. By default, the provider's own CLI."),
  args: z.array(Text).default([]).describe('Extra arguments.'),
  env: Variables.default({}).describe('Extra environment variables.'),
  model: Text.optional().describe("The model. By default, the CLI's own choice."),
  effort: Text.optional().describe("How hard the model thinks, in the CLI's own words: low, high."),
  system_prompt: Text.optional().describe('Instructions added to every conversation.'),
  workspace_dir: Text.optional().describe('The folder of new threads that name none.'),
  worktree_setup: Text.optional().describe('A shell command that is run once in a new worktree.'),
  timeout_seconds: Seconds.default(3600).describe('The longest that a run may take.'),
  stall_seconds: Seconds.default(600).describe('The longest that a run may show no sign of life.'),
  outage_seconds: Seconds.default(3000).describe(
    'The longest that a run may retry a model service that keeps failing.',
  ),
  on_limit: z
    .enum(['fail', 'wait'])
    .default('fail')
    .describe("What happens at the provider's usage limit, or when it stays overloaded."),
  snapshots: z
    .boolean()
    .default(true)
    .describe('Whether to record what each run changes in its workspace, for a diff and an undo.'),
  fallback_agent: z
    .string()
    .optional()
    .describe('The agent that takes over a thread when this one reaches a usage limit.'),
  permission_mode: z
    .enum(['read_only', 'ask', 'full'])
    .default('ask')
    .describe("What the CLI's own tools may do."),
  sandbox: Sandbox.describe('Confines the agent. By default, as `gateway.sandbox` says.'),
  mcp_servers: z
    .array(z.string())
    .optional()
    .describe('The names of the MCP servers that it gets. By default, all.'),
  tool_loading: ToolLoading.default('auto').describe(
    'Whether it is given every tool, or two that find and call the rest.',
  ),
  tools: AgentToolRules.default({}).describe(
    "allow, ask or deny, by `<server>.<tool>` glob. These can only tighten a server's own rules.",
  ),
  budget: Budget.optional().describe('Daily limits for this agent.'),
});
export type AgentConfig = z.infer<typeof AgentConfig>;
export type ProviderType = AgentConfig['provider_type'];
