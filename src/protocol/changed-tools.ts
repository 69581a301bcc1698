import * as z from 'zod';
import { NextCursor, PageQuery, Time } from './common.ts';
import { MAX_PAGE_SIZE } from './limits.ts';

/** A tool's definition that nobody has accepted yet. */
export const ChangedTool = z
  .object({
    server: z.string(),
    tool: z.string(),
    digest: z.string().describe('Names this very definition, for accepting it.'),
    held: z.boolean().describe('Agents go without the tool until it is accepted.'),
    before: z.string().nullable().describe('As last accepted, in JSON. Null for a new tool.'),
    after: z.string().describe('As the server lists it now, in JSON.'),
    seen_at: Time,
  })
  .meta({ id: 'ChangedTool' });
export type ChangedTool = z.infer<typeof ChangedTool>;

export const ChangedToolQuery = PageQuery.extend({ server: z.string().optional() });
export type ChangedToolQuery = z.infer<typeof ChangedToolQuery>;

export const ChangedToolList = z.object({
  changed_tools: z.array(ChangedTool),
  next_cursor: NextCursor,
});
export type ChangedToolList = z.infer<typeof ChangedToolList>;

export const AcceptTools = z.strictObject({
  digests: z
    .array(z.string().regex(/^[\da-f]{64}$/))
    .min(1)
    .max(MAX_PAGE_SIZE),
});
export type AcceptTools = z.infer<typeof AcceptTools>;

export const AcceptedTools = z.object({ tools: z.array(z.string()) });
export type AcceptedTools = z.infer<typeof AcceptedTools>;

/** How many tools of one server await review. */
export const ChangedToolCount = z.object({ server: z.string(), count: z.int(), held: z.boolean() });
export type ChangedToolCount = z.infer<typeof ChangedToolCount>;
