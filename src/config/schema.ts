// Every key of garyx.json, in the form that the gateway uses. The descriptions reach editors
// through the JSON Schema, and a test holds docs/configuration.md to the keys and defaults.
import * as z from 'zod';
import { ALERT_KINDS } from '../protocol/alerts.ts';
import { ToolLoading } from '../protocol/mcp-servers.ts';
import { PLATFORMS, type Platform, perPlatform } from '../protocol/platforms.ts';
import { Rule, Verdict } from '../protocol/rules.ts';
import { problemWithHost } from './hosts.ts';

/** The built-in agent that has no model. It can be chosen but not configured. */
export const PROBE_AGENT = 'probe';

/** Two weeks: longer than any real wait, and short enough for one timer. */
const MAX_SECONDS = 14 * 86_400;

const Seconds = z.number().positive().max(MAX_SECONDS);
const Text = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');
const Token = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, 'must be ASCII letters, digits and punctuation, without spaces');
const HttpUrl = z.url({
  protocol: /^https?$/,
  error: (issue) => (issue.input ? 'must be a URL that starts with http:// or https://' : null),
});
const Variables = z.record(z.string().regex(/^[^=\0]+$/), Text);
const Headers = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
  z
    .string()
    .trim()
    .regex(/^[\t -~\xa0-\xff]*$/, 'must be one line of Latin-1 text'),
);

const RuleEntry = z.union([Verdict, Rule, z.array(Rule)]);
const ToolRules = z.record(z.string(), RuleEntry);
export type ToolRules = z.infer<typeof ToolRules>;

/** A rule without its server would match nothing, and so protect nothing. */
const AgentToolRules = z.record(z.string().regex(/^\*$|^[\w*-]+\../), RuleEntry, {
  error: (issue) =>
    issue.code === 'invalid_key'
      ? 'must be <server>.<tool>, such as "garyx.search" or "*.delete_*"'
      : undefined,
});

const Budget = z.object({
  runs_per_day: z.int().min(0).optional().describe('Runs started.'),
  tokens_per_day: z.int().min(0).optional().describe('Tokens in and out, cached ones included.'),
  usd_per_day: z.number().min(0).optional().describe('Dollars, where the CLI reports them.'),
  searches_per_day: z.int().min(0).optional().describe('Calls of the `search` tool.'),
});

const Host = Text.superRefine((entry, context) => {
  const message = problemWithHost(entry);
  if (message) context.addIssue({ code: 'custom', message });
});

export const SandboxConfig = z.object({
  hosts: z
    .array(Host)
    .default([])
    .describe('The hosts that it may reach, and sets such as `@npm`.'),
  unknown_hosts: z.enum(['ask', 'deny']).default('ask').describe('What happens at any other host.'),
  read: z.array(Text.min(1)).default([]).describe('More files and folders that it may read.'),
  write: z.array(Text.min(1)).default([]).describe('More files and folders that it may change.'),
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable, without a value'))
    .default([])
    .describe("More of the gateway's variables that it is given, by name."),
});
export type SandboxConfig = z.infer<typeof SandboxConfig>;

const Sandbox = z
  .union([z.boolean(), SandboxConfig], 'must be true, false or an object in { }')
  .transform((written) => (written === true ? SandboxConfig.parse({}) : written))
  .optional();

export function isTimezone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}

export const Shortcut = z.object({
  name: z
    .string()
    .regex(/^[a-z0-9_-]{1,32}$/, 'must be up to 32 lower-case letters, digits, _ and -')
    .describe('What is typed after the slash.'),
  description: z.string().optional().describe('A line for /help.'),
  prompt: z.string().describe('The message to send. $ARGUMENTS stands for what follows the name.'),
});
export type Shortcut = z.infer<typeof Shortcut>;

const SearchConfig = z.object({
  api_key: Token.optional().describe('A Gemini API key. By default, GEMINI_API_KEY.'),
  model: z.string().default('gemini-3.8-flash').describe('The Gemini model that searches.'),
  base_url: HttpUrl.default('https://generativelanguage.googleapis.com').describe(
    'The root of the Gemini API.',
  ),
});
export type SearchConfig = z.infer<typeof SearchConfig>;

const NotifyTarget = z
  .object({
    account: z.string().optional().describe('A chat account, such as `telegram:main`.'),
    chat: z.string().optional().describe("The chat's id there."),
    url: HttpUrl.optional().describe('In place of a chat: where each alert is posted as JSON.'),
    headers: Headers.optional().describe('Sent with each post.'),
    on: z.array(z.enum(ALERT_KINDS)).optional().describe('The kinds to tell. By default, all.'),
  })
  .refine(
    ({ account, chat, url, headers }) => (url ? !account && !chat : account && chat && !headers),
    'must have either an account and a chat, or a url',
  );
export type NotifyTarget = z.infer<typeof NotifyTarget>;

const GatewayConfig = z.object({
  host: z
    .string()
    .regex(/^([\w.-]+|[\da-fA-F]*:[\da-fA-F]*:[\w:.%]*)$/, 'must be a host name or address alone')
    .default('127.0.0.1')
    .describe('The address to listen on.'),
  port: z.int().min(0).max(65_535).default(31_337).describe('The port. 0 picks a free one.'),
  auth_token: Token.optional().describe("The API's admin token. By default, one is generated."),
  allowed_hosts: z
    .array(z.string().regex(/^[^\s/*,]*$/, 'must be one host name, not a URL or a pattern'))
    .default([])
    .describe('Host names, besides loopback, by which clients may reach the gateway.'),
  max_concurrent_runs: z
    .int()
    .min(1)
    .max(10_000)
    .default(8)
    .describe('Runs in progress at once, over all threads. The rest wait.'),
  max_followup_chain: z
    .int()
    .min(1)
    .max(1_000_000)
    .default(50)
    .describe('Follow-ups in a row with no message from a person.'),
  shutdown_grace_seconds: z
    .number()
    .min(0)
    .max(MAX_SECONDS)
    .default(5)
    .describe('How long a stopping gateway lets runs finish.'),
  audit_retention_days: z
    .number()
    .min(0)
    .max(36_500)
    .default(90)
    .describe('How long records of tool calls are kept. 0 keeps them for ever.'),
  thread_retention_days: z
    .number()
    .min(0)
    .max(36_500)
    .default(0)
    .describe('How long a thread that is not used is kept. 0 keeps it for ever.'),
  snapshot_retention_days: z
    .number()
    .positive()
    .max(36_500)
    .default(14)
    .describe("How long a run's diff and undo are kept."),
  snapshot_max_mb: z
    .number()
    .positive()
    .default(5000)
    .describe('How much disk the snapshots may take. Those of the least used folders go first.'),
  snapshot_wait_seconds: Seconds.default(30).describe(
    'How long a run waits for a snapshot before it goes on without one.',
  ),
  max_warm_agents: z
    .int()
    .min(0)
    .max(10_000)
    .default(4)
    .describe('Agent processes kept alive between runs.'),
  agent_idle_seconds: Seconds.default(600).describe('How long an idle agent process is kept.'),
  max_mcp_processes: z
    .int()
    .min(1)
    .max(10_000)
    .default(64)
    .describe('Stdio MCP servers running at once.'),
  mcp_idle_seconds: Seconds.default(1800).describe('How long an idle MCP connection is kept.'),
  approval_timeout_seconds: z
    .number()
    .positive()
    .max(86_400)
    .default(3600)
    .describe('How long an approval waits for an answer.'),
  timezone: z
    .string()
    .refine(isTimezone, 'must be an IANA time zone, such as Europe/Prague')
    .optional()
    .describe("For budgets' days and new automations. By default, the machine's."),
  database_url: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must be a URL such as postgres://user:password@host/database')
    .optional()
    .describe('Makes this gateway a node of the team that shares this Postgres database.'),
  node_id: z
    .string()
    .regex(/^[\w.-]{1,64}$/, 'must be up to 64 letters, digits and . _ -')
    .optional()
    .describe("This node's name in its team. By default, the machine's."),
  node_timeout_seconds: z
    .int()
    .min(8)
    .max(300)
    .default(20)
    .describe('How long a node may be out of touch before its runs are interrupted.'),
  budget: Budget.optional().describe('Daily limits for all agents together.'),
  sandbox: Sandbox.describe('The sandbox of every agent that has no `sandbox` key of its own.'),
  notify: z
    .array(NotifyTarget)
    .max(20)
    .default([])
    .describe('The chats and URLs that are told what goes wrong, or waits, while you are away.'),
  search: SearchConfig.prefault({}).describe('The `search` tool.'),
});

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

const commonServerKeys = {
  enabled: z.boolean().default(true).describe('A disabled server never starts.'),
  scope: z
    .enum(['thread', 'run', 'shared'])
    .default('thread')
    .describe('Who shares one connection.'),
  timeout_seconds: Seconds.default(300).describe('The time-out of one call.'),
  tools: ToolRules.default({}).describe(
    'allow, ask or deny by glob, or a rule with conditions. The strictest match wins.',
  ),
  only_tools: z.array(z.string()).optional().describe('Globs. Every other tool is denied.'),
  read_only_tools: z
    .array(z.string())
    .default([])
    .describe(
      'Globs of tools that may be watched, though their server does not mark them read-only.',
    ),
  on_change: z
    .enum(['notify', 'hold'])
    .default('notify')
    .describe('With `hold`, a tool that is new or has changed is withheld until you accept it.'),
  direct: z
    .boolean()
    .default(false)
    .describe("Hand the entry itself to the agent's CLI, giving up policy, audit and secrecy."),
};

export const StdioServerConfig = z.object({
  transport: z.literal('stdio').describe('Follows from `command`.'),
  command: Text.describe('The executable.'),
  args: z.array(Text).default([]).describe('Its arguments.'),
  env: Variables.default({}).describe('Its environment, beyond a minimal one.'),
  env_file: Text.optional().describe('A file of NAME=value lines. `env` overrides them.'),
  working_dir: Text.optional().describe("Where it starts. By default, the thread's workspace."),
  root_dir: Text.optional().describe(
    "The folder that it is given when it asks for roots. By default, the thread's workspace.",
  ),
  sandbox: Sandbox.describe('Confines the server.'),
  ...commonServerKeys,
});

export const HttpServerConfig = z.object({
  transport: z.enum(['streamable_http', 'sse']).describe('Follows from `url`.'),
  url: HttpUrl.describe("The server's MCP endpoint."),
  headers: Headers.default({}).describe('Sent with every request.'),
  bearer_token_env: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable, not the token itself')
    .optional()
    .describe('The name of the variable that holds a bearer token.'),
  oauth: z
    .object({
      client_id: z.string().optional().describe('A client that is already registered.'),
      client_secret: z.string().optional().describe("That client's secret, if it has one."),
      client_metadata_url: z
        .url({ protocol: /^https$/, error: 'must be a URL that starts with https://' })
        .optional()
        .describe('A client ID metadata document, for servers that take one.'),
      scope: z.string().optional().describe('The scopes to ask for, with spaces between.'),
      redirect_uri: HttpUrl.optional().describe('The redirect that the client is registered with.'),
      issuer: HttpUrl.optional().describe('The only issuer to accept.'),
    })
    .optional()
    .describe('For `garyx mcp login`, where the defaults do not do.'),
  ...commonServerKeys,
});

const McpServerConfig = z.discriminatedUnion('transport', [StdioServerConfig, HttpServerConfig]);
export type McpServerConfig = z.infer<typeof McpServerConfig>;

function accountOn(platform: Platform) {
  const { credentials, userId } = PLATFORMS[platform];
  const SenderIds = z
    .array(z.string().regex(userId, "must be a user's id, not a name or a pattern"))
    .default([]);
  const tokens = Object.fromEntries(
    Object.entries(credentials).map(([key, { description }]) => [key, Token.describe(description)]),
  ) as { token: typeof Token };
  return z.object({
    enabled: z.boolean().default(true).describe('A disabled account never connects.'),
    agent_id: z.string().optional().describe('The agent of its new threads.'),
    workspace_dir: Text.optional().describe('The folder of its new threads.'),
    allow_from: SenderIds.describe('The ids of the users who may use it.'),
    owners: SenderIds.describe('The ids of the users who may also list and bind every thread.'),
    approvers: z
      .union(
        [z.enum(['members', 'owners']), SenderIds.unwrap()],
        'must be "members", "owners" or a list of ids',
      )
      .default('members')
      .describe(
        "Who may answer approvals besides the owners. Anything but `members` also keeps members in the account's folder and agents.",
      ),
    member_agents: z
      .array(z.string())
      .min(1)
      .optional()
      .describe("The agents that members may use. It also keeps them in the account's folder."),
    pairing: z.boolean().default(true).describe('Give a stranger who writes directly a code.'),
    require_mention: z.boolean().default(true).describe('In a group, answer only when addressed.'),
    earlier_messages: z
      .int()
      .min(0)
      .max(100)
      .default(30)
      .describe("How many of a group's earlier messages a run is given."),
    when_busy: z
      .enum(['queue', 'steer'])
      .default('queue')
      .describe('What a message does while its thread has a running run.'),
    streaming: z.boolean().default(true).describe('Show a reply and its tools while it runs.'),
    config: z
      .object({
        ...tokens,
        api_base: HttpUrl.optional().describe("The root of the platform's API."),
      })
      .describe('How to reach the platform.'),
  });
}

export const ACCOUNT_CONFIGS = perPlatform(accountOn);
export type AccountConfig = z.infer<ReturnType<typeof accountOn>> & {
  config: { app_token?: string };
};

const ChannelsConfig = z.object(
  perPlatform((platform) => {
    const { title } = PLATFORMS[platform];
    const account: z.ZodType<AccountConfig> = ACCOUNT_CONFIGS[platform];
    const accounts = z.record(z.string(), account).default({}).describe(`${title} bots, by id.`);
    return z.object({ accounts }).optional().describe(`${title}.`);
  }),
);

/** The config in use: variables expanded, defaults filled in, built-in agents included. */
export const Config = z.object({
  gateway: GatewayConfig.prefault({}).describe('The gateway itself.'),
  default_agent: z
    .string()
    .optional()
    .describe('The agent of new threads. By default, the first CLI that is installed, else probe.'),
  agents: z
    .record(z.string(), AgentConfig)
    .default({})
    .describe('Agents by id. claude, codex and gemini are built in: give only what differs.'),
  mcp_servers: z
    .record(z.string(), McpServerConfig)
    .default({})
    .describe('Your MCP servers, by name.'),
  channels: ChannelsConfig.default({}).describe('Your chat accounts.'),
  commands: z.array(Shortcut).default([]).describe('Your own slash commands.'),
});
export type Config = z.infer<typeof Config>;
