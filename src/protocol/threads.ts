import * as z from 'zod';
import { IdQuery, NextCursor, Time } from './common.ts';
import { Effort, ModelName } from './offers.ts';
import { RunOutcome, WaitingFor } from './runs.ts';
import { SearchQuery } from './search.ts';

export const Worktree = z
  .object({
    repository: z.string(),
    branch: z.string(),
    base: z.string().describe('The commit that the branch was made from.'),
    base_branch: z.string().nullable().describe('The branch that was checked out then.'),
    private_clone: z.boolean().describe('It is a copy, whose branch comes home after each run.'),
    state: z
      .enum(['absent', 'new', 'ready'])
      .describe('The next run makes an `absent` one, and runs `worktree_setup` in a `new` one.'),
  })
  .meta({ id: 'Worktree' });
export type Worktree = z.infer<typeof Worktree>;

export const Thread = z
  .object({
    thread_id: z.string(),
    title: z.string().nullable().describe('The start of the first message, unless one was given.'),
    agent_id: z.string(),
    model: z.string().nullable().describe("In place of the agent's own."),
    effort: z.string().nullable().describe("In place of the agent's own."),
    workspace_dir: z.string(),
    workspace_kind: z
      .enum(['private', 'folder', 'worktree'])
      .describe("A folder made for this thread, one of the user's, or a git worktree of one."),
    worktree: Worktree.nullable(),
    sandboxed: z.boolean().describe('Its runs are confined, whichever agent it is given.'),
    node_id: z.string().nullable().describe('In a team, the node that runs it.'),
    status: z.enum(['idle', 'queued', 'running']),
    last_run: z
      .object({ run_id: z.string(), ...RunOutcome.pick({ status: true, error: true }).shape })
      .nullable()
      .describe('The last to end, but for messages that were withdrawn or joined a turn.'),
    waiting_for: WaitingFor.nullable().describe('The most pressing, if there are several.'),
    last_seq: z.int().describe("The `seq` of the thread's newest event."),
    created_at: Time,
    updated_at: Time,
  })
  .meta({ id: 'Thread' });
export type Thread = z.infer<typeof Thread>;

export const ThreadQuery = IdQuery.extend({
  order: z
    .enum(['newest', 'activity'])
    .optional()
    .describe('`activity` starts with the thread where a run was last queued or ended.'),
  waiting_for: WaitingFor.optional(),
  title: SearchQuery.shape.q.optional().describe('Words in the title, matched as a search does.'),
});
export type ThreadQuery = z.infer<typeof ThreadQuery>;

export const ThreadList = z.object({ threads: z.array(Thread), next_cursor: NextCursor });
export type ThreadList = z.infer<typeof ThreadList>;

const Title = z.string().min(1).max(500);

export const CreateThread = z.strictObject({
  agent_id: z.string().min(1).optional(),
  model: ModelName.optional(),
  effort: Effort.optional(),
  title: Title.optional(),
  workspace_dir: z.string().min(1).optional().describe('An absolute path, or one under `~`.'),
  worktree: z.boolean().optional().describe("Work in a new git worktree of the workspace's repo."),
  node_id: z.string().min(1).optional().describe('In a team, the node to run it on.'),
});
export type CreateThread = z.infer<typeof CreateThread>;

export const UpdateThread = z.strictObject({
  title: Title.nullable().optional(),
  agent_id: z
    .string()
    .min(1)
    .optional()
    .describe('It resumes the session or gets the recent history, with its own model and effort.'),
  model: ModelName.nullable().optional().describe("Null goes back to the agent's."),
  effort: Effort.nullable().optional().describe("Null goes back to the agent's."),
  workspace_dir: z
    .string()
    .min(1)
    .optional()
    .describe("Another folder to work in, or where a worktree's repository has moved to."),
  sandboxed: z
    .boolean()
    .optional()
    .describe('False lets it out of its sandbox, and trusts what is in its folder.'),
});
export type UpdateThread = z.infer<typeof UpdateThread>;

export const DeletedThread = z.object({
  thread_id: z.string(),
  kept_workspace_dir: z.string().nullable().describe('The workspace, unless it was removed too.'),
});
export type DeletedThread = z.infer<typeof DeletedThread>;

export const TerminalCommand = z
  .object({
    command: z.string(),
    args: z.array(z.string()),
    cwd: z.string(),
    confined: z
      .object({ command: z.string(), args: z.array(z.string()) })
      .optional()
      .describe("For a sandboxed thread: the agent's CLI, which `command` starts in the sandbox."),
  })
  .describe("Resumes the thread's provider session in a terminal on the gateway's machine.");
export type TerminalCommand = z.infer<typeof TerminalCommand>;
