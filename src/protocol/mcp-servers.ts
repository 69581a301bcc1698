import * as z from 'zod';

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
