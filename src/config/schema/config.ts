// The files of this folder hold every key of garyx.json, in the form that the gateway uses. The
// descriptions reach editors through the JSON Schema, and a test holds docs/configuration.md to the
// keys and defaults.
import * as z from 'zod';
import { AgentConfig } from './agents.ts';
import { ChannelsConfig } from './channels.ts';
import { GatewayConfig } from './gateway.ts';
import { McpServerConfig } from './servers.ts';

export const Shortcut = z.object({
  name: z
    .string()
    .regex(/^[a-z0-9_-]{1,32}$/, 'must be up to 32 lower-case letters, digits, _ and -')
    .describe('What is typed after the slash.'),
  description: z.string().optional().describe('A line for /help.'),
  prompt: z.string().describe('The message to send. $ARGUMENTS stands for what follows the name.'),
});
export type Shortcut = z.infer<typeof Shortcut>;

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
