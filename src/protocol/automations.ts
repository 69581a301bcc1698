import * as z from 'zod';
import { ChatChoice } from './channels.ts';
import { NextCursor, Time } from './common.ts';
import { ChatAddress, RunStatus } from './runs.ts';

export const Weekday = z.enum(['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat']);

export const Schedule = z
  .discriminatedUnion('kind', [
    z.strictObject({
      kind: z.literal('interval'),
      every_hours: z
        .number()
        .min(1 / 3600, 'must be at least a second')
        .max(100_000),
    }),
    z.strictObject({
      kind: z.literal('daily'),
      time: z.string().regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'must be a time such as 09:30'),
      weekdays: z.array(Weekday).min(1).max(7).optional().describe('By default, every day.'),
    }),
    z.strictObject({ kind: z.literal('cron'), expression: z.string().trim().max(200) }),
    z.strictObject({
      kind: z.literal('once'),
      at: z
        .string()
        .max(50)
        .describe("ISO 8601. Without an offset, in the automation's time zone."),
    }),
  ])
  .meta({ id: 'Schedule' });
export type Schedule = z.infer<typeof Schedule>;

export const Automation = z
  .object({
    automation_id: z.string(),
    label: z.string(),
    prompt: z.string(),
    schedule: Schedule,
    timezone: z.string(),
    thread_id: z.string().nullable().describe('Null if each run gets a fresh thread.'),
    agent_id: z.string().nullable().describe('For fresh threads. Null for the default agent.'),
    workspace_dir: z.string().nullable().describe('For fresh threads.'),
    reply_to: ChatAddress.nullable().describe("The chat for its replies. Null for its thread's."),
    sender: z
      .string()
      .nullable()
      .describe('The member who last changed it, to whom runs are traced.'),
    paused: z.boolean(),
    next_times: z.array(Time).describe('The next three. None while it is paused or finished.'),
    created_at: Time,
  })
  .meta({ id: 'Automation' });
export type Automation = z.infer<typeof Automation>;

export const AutomationList = z.object({
  automations: z.array(Automation),
  next_cursor: NextCursor,
});
export type AutomationList = z.infer<typeof AutomationList>;

export const CreateAutomation = z.strictObject({
  label: z.string().trim().min(1).max(200),
  prompt: z.string().trim().min(1).max(100_000),
  schedule: Schedule,
  timezone: z.string().optional().describe("An IANA name. By default, the gateway's."),
  thread_id: z.string().min(1).nullable().optional(),
  agent_id: z.string().min(1).nullable().optional(),
  workspace_dir: z.string().min(1).nullable().optional(),
  reply_to: ChatChoice.nullable().optional(),
  paused: z.boolean().optional(),
});
export type CreateAutomation = z.infer<typeof CreateAutomation>;

export const UpdateAutomation = CreateAutomation.partial();
export type UpdateAutomation = z.infer<typeof UpdateAutomation>;

/** One time that an automation was due, or was run by hand. */
export const Activity = z
  .object({
    automation_id: z.string(),
    at: Time,
    scheduled_for: Time.nullable().describe('Null for a run by hand.'),
    missed: z.int().describe('Further times that passed while the gateway was down or asleep.'),
    outcome: z.enum(['queued', 'skipped', 'failed']),
    message: z.string().nullable().describe('Why it was skipped, or failed to be queued.'),
    thread_id: z.string().nullable(),
    run_id: z.string().nullable(),
    run_status: RunStatus.nullable().describe('As it stands now.'),
  })
  .meta({ id: 'Activity' });
export type Activity = z.infer<typeof Activity>;

export const ActivityList = z.object({ activity: z.array(Activity), next_cursor: NextCursor });
export type ActivityList = z.infer<typeof ActivityList>;
