import * as z from 'zod';
import { IdQuery, NextCursor, Time } from './common.ts';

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

export const AnswerApproval = z.strictObject({
  decision: z
    .enum(['allow', 'allow_for_thread', 'deny'])
    .describe('`allow_for_thread` also allows later calls of this tool, with any arguments.'),
});
export type Decision = z.infer<typeof AnswerApproval>['decision'];
