import * as z from 'zod';
import { ChatChoice } from './channels.ts';
import { NextCursor, Problem, Time } from './common.ts';
import { Conditions } from './conditions.ts';
import { Watch } from './followups.ts';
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
    z.strictObject({
      kind: z.literal('webhook'),
      when: Conditions.optional().describe(
        'Dotted paths in the payload, each with a glob or a list of them. All must match.',
      ),
    }),
    Watch.omit({ until: true }).extend({ kind: z.literal('watch') }),
  ])
  .meta({ id: 'Schedule' });
export type Schedule = z.infer<typeof Schedule>;

/** The kinds that start on an event. The others go by the clock. */
export const Trigger = z.enum(['webhook', 'watch']);
export type Trigger = z.infer<typeof Trigger>;

/** At this many failures in a row an automation says that it keeps failing, and backs off. */
export const LASTING_FAILURES = 3;

const LastOutcome = z.object({
  at: Time,
  status: RunStatus,
  error: Problem.nullable(),
  thread_id: z.string().nullable(),
  run_id: z.string().nullable().describe('Null if no run could be queued.'),
  continues_at: Time.nullable().describe('When the work that a limit stopped goes on.'),
});
export type LastOutcome = z.infer<typeof LastOutcome>;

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
    worktree: z.boolean().describe('Each fresh thread has a git worktree of the workspace.'),
    reply_to: ChatAddress.nullable().describe("The chat for its replies. Null for its thread's."),
    sender: z
      .string()
      .nullable()
      .describe('The member who last changed it, to whom runs are traced.'),
    paused: z.boolean(),
    last_outcome: LastOutcome.nullable().describe('Null until one of its runs has ended.'),
    failures_in_a_row: z.int().describe('Since it last worked or was changed.'),
    next_times: z
      .array(Time)
      .describe('The next three. None while it is paused or finished, or if it has a trigger.'),
    webhook: z
      .object({
        url: z.string(),
        secret: z.string().optional().describe('Given once, in the reply that made it.'),
      })
      .optional(),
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
  worktree: z.boolean().optional(),
  reply_to: ChatChoice.nullable().optional(),
  paused: z.boolean().optional(),
});
export type CreateAutomation = z.infer<typeof CreateAutomation>;

export const UpdateAutomation = CreateAutomation.partial().extend({
  new_secret: z.boolean().optional().describe("Replaces its webhook's secret."),
});
export type UpdateAutomation = z.infer<typeof UpdateAutomation>;

export const PreviewSchedule = CreateAutomation.pick({ schedule: true, timezone: true });
export type PreviewSchedule = z.infer<typeof PreviewSchedule>;

export const SchedulePreview = Automation.pick({ next_times: true, timezone: true });
export type SchedulePreview = z.infer<typeof SchedulePreview>;

export const WebhookReceipt = z.object({
  outcome: z.enum(['queued', 'ignored']),
  message: z.string().nullable().describe('Why it was ignored.'),
  thread_id: z.string().nullable(),
  run_id: z.string().nullable(),
});
export type WebhookReceipt = z.infer<typeof WebhookReceipt>;

/** One time that an automation was due, was triggered, or was run by hand. */
export const Activity = z
  .object({
    automation_id: z.string(),
    at: Time,
    scheduled_for: Time.nullable().describe('Null for a run by hand or from a trigger.'),
    trigger: Trigger.optional(),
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
