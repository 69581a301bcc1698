import * as z from 'zod';
import { Answers, Approval, Person } from './approvals.ts';
import { NextCursor, PageQuery, Problem, Time } from './common.ts';
import { Followup } from './followups.ts';
import { ReplyFile, RunOutcome, RunRequest } from './runs.ts';
import { ToolOutcome } from './tool-calls.ts';

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({
    thread_id: z.string(),
    seq: z.int().describe('Counts from 1 within the thread, without gaps.'),
    at: Time,
    run_id: z.string().nullable(),
    type: z.literal(type),
    ...shape,
  });
}

const Request = Approval.pick({
  approval_id: true,
  agent_id: true,
  channel: true,
  sender: true,
  server: true,
  tool: true,
  arguments: true,
  questions: true,
  expires_at: true,
});
const Resolution = Approval.pick({
  approval_id: true,
  status: true,
  answered_by: true,
  reason: true,
  answers: true,
});
const UndoOrRedo = { file_count: z.int(), by: Person };
const Plan = Followup.omit({ thread_id: true, run_id: true, created_at: true });

/** A stored event. Later releases may add types: skip the ones you do not know. */
export const ThreadEvent = z
  .discriminatedUnion('type', [
    event('run_queued', RunRequest.shape),
    event('run_started', { agent_id: z.string() }),
    event('run_ended', RunOutcome.shape),
    event('text', { text: z.string().describe('One whole message of the agent.') }),
    event('file', ReplyFile.shape),
    event('tool_started', {
      call_id: z.string(),
      server: z.string().nullable().describe("Null for a tool that is the CLI's own."),
      tool: z.string(),
      arguments: z.unknown(),
    }),
    event('tool_ended', {
      call_id: z.string(),
      outcome: ToolOutcome,
      result: z.string().describe('The start of the result, as text.'),
      result_length: z.int().optional().describe("The whole result's, if `result` was cut."),
      duration_ms: z.number(),
    }),
    event('approval_requested', {
      ...Request.shape,
      call_id: z.string().describe('As in `tool_started`, which a CLI may never send for it.'),
    }),
    event('approval_resolved', Resolution.shape),
    event('question_answered', {
      approval_id: z.string(),
      answers: Answers.describe('Those given so far. The last comes with `approval_resolved`.'),
      answered_by: Person,
    }),
    event('allowance_revoked', {
      ...Approval.pick({ approval_id: true, server: true, tool: true }).shape,
      revoked_by: Person,
    }),
    event('followup_scheduled', Plan.shape),
    event('followup_cancelled', {
      schedule_id: z.string(),
      cause: z.enum(['cancelled', 'replaced']),
    }),
    event('run_undone', UndoOrRedo),
    event('run_redone', UndoOrRedo),
    event('notice', Problem.shape),
  ])
  .meta({ id: 'ThreadEvent' });
export type ThreadEvent = z.infer<typeof ThreadEvent>;

/** Part of the next `text` event. It is never stored, so it has no `seq` and may be missed. */
export interface TextDelta {
  type: 'text_delta';
  thread_id: string;
  run_id: string;
  /** The length, in UTF-16 units, of the message before this part. It shows what was missed. */
  offset: number;
  text: string;
}

export type LiveEvent = ThreadEvent | TextDelta;

const Seq = z.coerce.number<number>().int().min(0);

export const EventQuery = PageQuery.extend({
  after_seq: Seq.optional().describe('Only events after this one.'),
  before_seq: Seq.optional().describe('Only events before this one.'),
  order: z.enum(['oldest', 'newest']).default('oldest'),
});
export type EventQuery = z.infer<typeof EventQuery>;

export const EventList = z.object({ events: z.array(ThreadEvent), next_cursor: NextCursor });
export type EventList = z.infer<typeof EventList>;
