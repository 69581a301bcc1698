import * as z from 'zod';
import { IdQuery, NextCursor, Time } from './common.ts';
import { MAX_REASON_LENGTH } from './limits.ts';

export const ApprovalStatus = z.enum([
  'pending',
  'allowed',
  'allowed_for_thread',
  'denied',
  'expired',
  'cancelled',
]);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

/** A person, as a channel knows them. */
export const Person = z.object({ channel: z.string(), sender: z.string().nullable() });
export type Person = z.infer<typeof Person>;

export const MAX_ANSWER_LENGTH = 20_000;

export const Question = z
  .object({
    question_id: z.string(),
    text: z.string(),
    choices: z.array(z.object({ label: z.string(), description: z.string().nullable() })),
    multiple: z.boolean().describe('It takes several values.'),
    count: z
      .object({ minimum: z.number().optional(), maximum: z.number().optional() })
      .optional()
      .describe('How many, if there are limits.'),
    optional: z.boolean().describe('It may be left out.'),
    free_answer: z
      .object({
        type: z.enum(['string', 'number', 'integer']),
        format: z.enum(['email', 'uri', 'date', 'date-time']).optional(),
        minimum: z.number().optional().describe("Of a number, or of a string's length."),
        maximum: z.number().optional(),
      })
      .nullable()
      .describe('What it takes besides its choices. Null if it takes nothing else.'),
  })
  .meta({ id: 'Question' });
export type Question = z.infer<typeof Question>;

export const Answers = z
  .record(z.string(), z.array(z.string()))
  .describe("By `question_id`: choices' labels, or free answers. None for one that was skipped.");
export type Answers = z.infer<typeof Answers>;

export const Approval = z
  .object({
    approval_id: z.string(),
    thread_id: z.string(),
    run_id: z.string(),
    agent_id: z.string(),
    ...Person.shape,
    server: z.string().nullable().describe("Null for a tool that is the CLI's own."),
    tool: z.string(),
    arguments: z.unknown().describe('Whole, but for secrets.'),
    status: ApprovalStatus,
    created_at: Time,
    expires_at: Time,
    resolved_at: Time.nullable(),
    answered_by: Person.nullable(),
    reason: z.string().optional().describe('Why it was denied, as the agent was told.'),
    questions: z
      .array(Question)
      .optional()
      .describe('Set if it asks for answers and not for permission. Answered, it is `allowed`.'),
    answers: Answers.optional(),
    revoked_at: Time.optional().describe('When `allowed_for_thread` was taken back.'),
    revoked_by: Person.optional(),
  })
  .meta({ id: 'Approval' });
export type Approval = z.infer<typeof Approval>;

export const ApprovalQuery = IdQuery.extend({
  thread_id: z.string().optional(),
  status: z.enum([...ApprovalStatus.options, 'any']).default('pending'),
  order: z.enum(['oldest', 'newest']).default('oldest'),
});
export type ApprovalQuery = z.infer<typeof ApprovalQuery>;

export const ApprovalList = z.object({ approvals: z.array(Approval), next_cursor: NextCursor });
export type ApprovalList = z.infer<typeof ApprovalList>;

const Decision = z.enum(['allow', 'allow_for_thread', 'deny']);
export type Decision = z.infer<typeof Decision>;

const Value = z.string().max(MAX_ANSWER_LENGTH);

export const AnswerApproval = z.strictObject({
  decision: Decision.optional().describe(
    '`allow_for_thread` also allows later calls of this tool, with any arguments. ' +
      'To allow a question without `answers` leaves the choice to the agent.',
  ),
  reason: z.string().max(MAX_REASON_LENGTH).optional().describe('With `deny`. The agent reads it.'),
  answers: z
    .record(z.string(), z.union([Value, z.array(Value).max(100)]))
    .optional()
    .describe(
      "For a question, in place of `decision`: by `question_id`, a choice's label or a free answer.",
    ),
  text: Value.optional().describe(
    "By itself: the answer to the next open question as a person would type it, such as a choice's number.",
  ),
});
export type AnswerApproval = z.infer<typeof AnswerApproval>;
