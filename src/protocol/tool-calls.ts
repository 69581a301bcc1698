import * as z from 'zod';
import { Person } from './approvals.ts';
import { NextCursor, PageQuery, Time } from './common.ts';

export const ToolOutcome = z.enum(['ok', 'error', 'denied', 'cancelled']);
export type ToolOutcome = z.infer<typeof ToolOutcome>;

/** One audit row. Who made the call comes from its grant, never from the request. */
export const ToolCall = z
  .object({
    call_id: z.string(),
    thread_id: z.string().describe('Empty for the poll of an automation that has no thread.'),
    run_id: z
      .string()
      .describe("Empty for an automation's poll. For `mcp serve`, the connection's id."),
    channel: z.string(),
    sender: z.string().nullable(),
    agent_id: z.string(),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown().describe('Redacted. A string of cut JSON when they are too large.'),
    outcome: ToolOutcome,
    error: z.string().nullable(),
    approval_id: z.string().nullable().describe('The approval that let it run, or did not.'),
    answered_by: Person.optional().describe('Who answered that approval, if anyone did.'),
    schedule_id: z.string().nullable().describe('The watch or automation that it was a poll for.'),
    started_at: Time,
    duration_ms: z.number(),
  })
  .meta({ id: 'ToolCall' });
export type ToolCall = z.infer<typeof ToolCall>;

export const ToolCallQuery = PageQuery.extend({
  thread_id: z.string().optional(),
  run_id: z.string().optional(),
  server: z.string().optional(),
  tool: z.string().optional(),
  outcome: ToolOutcome.optional(),
  q: z
    .string()
    .max(500)
    .optional()
    .describe(
      'Words that its tool, arguments, error, agent or sender must hold, in any case. ' +
        'A request looks through 1,000 calls at most, so a page may be empty and not the last.',
    ),
  order: z.enum(['oldest', 'newest']).default('oldest'),
});
export type ToolCallQuery = z.infer<typeof ToolCallQuery>;

export const ToolCallList = z.object({ tool_calls: z.array(ToolCall), next_cursor: NextCursor });
export type ToolCallList = z.infer<typeof ToolCallList>;
