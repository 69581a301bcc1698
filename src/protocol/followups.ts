import * as z from 'zod';
import { NextCursor, PageQuery, Time } from './common.ts';

export const Followup = z
  .object({
    schedule_id: z.string(),
    thread_id: z.string(),
    run_id: z.string().describe('The run that scheduled it.'),
    prompt: z.string(),
    reason: z.string().nullable(),
    scheduled_for: Time,
    created_at: Time,
  })
  .meta({ id: 'Followup' });
export type Followup = z.infer<typeof Followup>;

export const FollowupQuery = PageQuery.extend({ thread_id: z.string().optional() });
export type FollowupQuery = z.infer<typeof FollowupQuery>;

export const FollowupList = z.object({ followups: z.array(Followup), next_cursor: NextCursor });
export type FollowupList = z.infer<typeof FollowupList>;
