import * as z from 'zod';
import { IdQuery, NextCursor, Time } from './common.ts';

export const Watch = z.strictObject({
  server: z.string().describe("One of the user's MCP servers."),
  tool: z.string().describe('A read-only tool of that server, without the server prefix.'),
  arguments: z.record(z.string(), z.unknown()).default({}),
  every_seconds: z
    .number()
    .min(1)
    .max(86_400)
    .describe('The pause between calls, from 1 s to a day.'),
  until: z
    .string()
    .min(1)
    .max(1000)
    .optional()
    .describe('Wake when the result contains this exact text, rather than on any change.'),
});
export type Watch = z.infer<typeof Watch>;

export const Followup = z
  .object({
    schedule_id: z.string(),
    thread_id: z.string(),
    run_id: z.string().describe('The run that scheduled it.'),
    prompt: z.string(),
    reason: z.string().nullable(),
    watch: Watch.nullable(),
    scheduled_for: Time.describe('With a watch, the deadline.'),
    created_at: Time,
  })
  .meta({ id: 'Followup' });
export type Followup = z.infer<typeof Followup>;

export const FollowupQuery = IdQuery.extend({ thread_id: z.string().optional() });
export type FollowupQuery = z.infer<typeof FollowupQuery>;

export const FollowupList = z.object({ followups: z.array(Followup), next_cursor: NextCursor });
export type FollowupList = z.infer<typeof FollowupList>;
