import * as z from 'zod';
import { ALERT_KINDS } from '../../protocol/alerts.ts';
import { Sandbox } from './sandbox.ts';
import { Budget, Headers, HttpUrl, MAX_SECONDS, Seconds, Token } from './values.ts';

export function isTimezone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}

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

export const GatewayConfig = z.object({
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
