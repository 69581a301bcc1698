import * as z from 'zod';
import { IdQuery, NextCursor, PageQuery, Problem, Time } from './common.ts';
import { MessageContext } from './context.ts';
import { MAX_ATTACHMENTS, MAX_WAIT_SECONDS } from './limits.ts';
import { ORIGIN_NAMES } from './origins.ts';

const EndedStatus = z.enum(['completed', 'failed', 'interrupted']);
export const RunStatus = z.enum(['queued', 'running', ...EndedStatus.options]);
export type RunStatus = z.infer<typeof RunStatus>;

export const Usage = z
  .object({
    input_tokens: z.int().describe('Without the tokens read from or written to a cache.'),
    output_tokens: z.int(),
    cache_read_tokens: z.int(),
    cache_write_tokens: z.int(),
    cost_usd: z.number().nullable().describe('As the CLI reports it. Null where it does not.'),
  })
  .meta({ id: 'Usage' });
export type Usage = z.infer<typeof Usage>;

export const Attachment = z
  .object({
    attachment_id: z.string(),
    name: z.string(),
    media_type: z.string(),
    bytes: z.int(),
    path: z
      .string()
      .describe('Where the gateway that took the file writes it when the run starts.'),
  })
  .meta({ id: 'Attachment' });
export type Attachment = z.infer<typeof Attachment>;

const WrittenPath = z.string().describe('As the reply wrote it, in `![caption](path)`.');

export const ReplyFile = z
  .object({
    file_id: z.string().describe('For `GET /api/threads/:thread_id/files/:file_id`.'),
    name: z.string(),
    media_type: z.string().describe("Judged by the file's content."),
    bytes: z.int(),
    path: WrittenPath,
    caption: z.string(),
  })
  .meta({ id: 'ReplyFile' });
export type ReplyFile = z.infer<typeof ReplyFile>;

const WithheldFile = z.object({ path: WrittenPath, reason: z.string() });
export type WithheldFile = z.infer<typeof WithheldFile>;

export const ChatAddress = z.object({
  account: z.string().describe('Such as `telegram:main`.'),
  chat: z.string().describe("The platform's id of the chat, and of a topic in it after a slash."),
});
export type ChatAddress = z.infer<typeof ChatAddress>;

/** The channel of whatever does not come from a chat. */
export const API_CHANNEL = 'api';

/** What a run was asked, and by whom. */
export const RunRequest = z.object({
  origin: z.enum(ORIGIN_NAMES),
  channel: z.string(),
  sender: z.string().nullable(),
  reply_to: ChatAddress.optional().describe('The chat that it came from, if it did.'),
  automation_id: z
    .string()
    .optional()
    .describe('The automation that started it, or that started the run which it follows up.'),
  prompt: z.string(),
  command: z
    .string()
    .optional()
    .describe('The word after the slash that a person began it with, which the CLI may know.'),
  context: MessageContext.optional(),
  attachments: z.array(Attachment),
});
export type RunRequest = z.infer<typeof RunRequest>;

export const ChangeSummary = z
  .object({
    files: z.int(),
    additions: z.int().describe('Lines added.'),
    deletions: z.int().describe('Lines removed.'),
    runs_later: z
      .array(z.string())
      .optional()
      .describe('The changed files that run by themselves later, such as hooks, if there are any.'),
  })
  .meta({ id: 'ChangeSummary' });
export type ChangeSummary = z.infer<typeof ChangeSummary>;

/** How a run ended. */
export const RunOutcome = z.object({
  status: EndedStatus,
  error: Problem.nullable(),
  usage: Usage.nullable(),
  silent: z.boolean().describe('The agent woke and answered NO_REPLY: stored, but not to deliver.'),
  joined_run_id: z.string().nullable().describe('The run that this message was steered into.'),
  files: z.array(ReplyFile).optional().describe('The files that the reply attached.'),
  withheld_files: z.array(WithheldFile).optional().describe('Those that it could not attach.'),
  changes: ChangeSummary.optional().describe(
    'What changed in the workspace. Absent if nothing did, or if there are no snapshots.',
  ),
});
export type RunOutcome = z.infer<typeof RunOutcome>;

export const Run = z
  .object({
    run_id: z.string(),
    thread_id: z.string(),
    ...RunRequest.shape,
    ...RunOutcome.shape,
    status: RunStatus,
    agent_id: z.string().nullable().describe('Null until the run starts.'),
    text: z
      .string()
      .describe("The agent's messages, joined by blank lines. Set when the run ends."),
    queued_seq: z.int().describe("The `seq` of the run's first event."),
    created_at: Time,
    started_at: Time.nullable(),
    ended_at: Time.nullable(),
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof Run>;

export const RunListQuery = PageQuery.extend({ status: RunStatus.optional() });
export type RunListQuery = z.infer<typeof RunListQuery>;

export const RunList = z.object({ runs: z.array(Run), next_cursor: NextCursor });
export type RunList = z.infer<typeof RunList>;

/** The most pressing comes first. `usage_limit` also covers a model that is overloaded. */
export const WaitingFor = z.enum(['approval', 'answer', 'usage_limit', 'followup']);
export type WaitingFor = z.infer<typeof WaitingFor>;

export const ListedRun = Run.extend({
  thread_title: z.string().nullable(),
  waiting_for: WaitingFor.nullable(),
  continues_at: Time.nullable().describe('When the work that a limit stopped goes on, or went on.'),
  continuation_run_id: z.string().nullable().describe('The run that went on with that work.'),
  undone_at: Time.nullable().describe('When its changes were undone, while its snapshot is kept.'),
}).meta({ id: 'ListedRun' });
export type ListedRun = z.infer<typeof ListedRun>;

export const RunOverviewQuery = IdQuery.extend({
  status: RunStatus.optional(),
  origin: RunRequest.shape.origin.optional(),
  agent_id: z.string().optional().describe('A run that has not started has no agent.'),
  since: Time.optional().describe('Only runs that had not ended before this time.'),
});
export type RunOverviewQuery = z.infer<typeof RunOverviewQuery>;

export const RunOverview = z.object({ runs: z.array(ListedRun), next_cursor: NextCursor });
export type RunOverview = z.infer<typeof RunOverview>;

export const RunQuery = z.object({
  wait: z.coerce
    .number<number>()
    .min(0)
    .max(MAX_WAIT_SECONDS)
    .default(0)
    .describe('Hold the reply until the run ends, for at most this many seconds.'),
});

export const IdempotencyKey = z
  .string()
  .regex(/^[ -~]{1,255}$/, 'must be 1 to 255 ASCII characters');

export const Upload = z.strictObject({
  name: z.string().max(1000),
  data: z.base64(),
});
export type Upload = z.infer<typeof Upload>;

export const SendMessage = z.strictObject({
  text: z.string(),
  attachments: z.array(Upload).max(MAX_ATTACHMENTS).optional(),
  context: MessageContext.optional().describe("Other people's words that go with the message."),
  as_text: z
    .boolean()
    .optional()
    .describe("No slash command runs. Set it for words that are not a person's own."),
  when_busy: z
    .enum(['queue', 'steer'])
    .optional()
    .describe('`steer` joins the running turn where the CLI can, and queues where it cannot.'),
});
export type SendMessage = z.infer<typeof SendMessage>;

export const Interrupt = z.strictObject({
  run_id: z.string().optional().describe('Stop this run, running or queued, and no other.'),
  all: z.boolean().optional().describe('Stop the queued runs too.'),
});
export type Interrupt = z.infer<typeof Interrupt>;

export const Interrupted = z.object({ run_ids: z.array(z.string()) });
export type Interrupted = z.infer<typeof Interrupted>;
