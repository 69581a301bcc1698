import * as z from 'zod';
import { ToolLoading } from './mcp-servers.ts';

/** In the path of an endpoint, it stands for all of a grant's servers. No real one can have this name. */
export const ALL_SERVERS = '@all';

export const ConnectClient = z.strictObject({
  client: z.string().min(1).max(200).describe('What the MCP client calls itself.'),
  agent_id: z.string().min(1).optional().describe('Whose servers and rules apply.'),
  thread_id: z
    .string()
    .min(1)
    .optional()
    .describe('Work as this thread, with its agent and folder.'),
  server: z.string().min(1).optional().describe('Only this server, under its own names.'),
  workspace_dir: z.string().min(1).optional(),
  tool_loading: ToolLoading.optional().describe("By default, the agent's."),
});
export type ConnectClient = z.infer<typeof ConnectClient>;

/** The first event of a connection's stream is `granted`. */
export const ConnectionEvent = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('granted'),
    path: z.string().describe('Where the gateway serves MCP for as long as this stream is open.'),
    token: z.string(),
  }),
  z.object({ type: z.literal('notice'), message: z.string() }),
]);
export type ConnectionEvent = z.infer<typeof ConnectionEvent>;
