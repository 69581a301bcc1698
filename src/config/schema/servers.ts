import * as z from 'zod';
import { ToolRules } from './rules.ts';
import { Sandbox } from './sandbox.ts';
import { Headers, HttpUrl, Seconds, Text, Variables } from './values.ts';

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

export const McpServerConfig = z.discriminatedUnion('transport', [
  StdioServerConfig,
  HttpServerConfig,
]);
export type McpServerConfig = z.infer<typeof McpServerConfig>;
