// The Codex app-server's JSON-RPC, as far as we use it. What does not fit is skipped.

import * as z from 'zod';
import { Count, OptionalText } from '../lenient.ts';

export const Envelope = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.record(z.string(), z.unknown()).catch({}),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

export const AccountAnswer = z.object({
  account: z.unknown().optional(),
  requiresOpenaiAuth: z.boolean().catch(false),
});

export const ConfigAnswer = z.object({
  config: z.object({
    mcp_servers: z.record(z.string(), z.unknown()).catch({}),
    developer_instructions: OptionalText,
    model: OptionalText,
    model_reasoning_effort: OptionalText,
  }),
});
export type UserConfig = z.infer<typeof ConfigAnswer>['config'];

export const ThreadAnswer = z.object({
  thread: z.object({ id: z.string(), status: z.object({ type: z.string() }) }),
});

const ErrorInfo = z.union([
  z.string().transform((code) => ({ code, status: undefined })),
  z.record(z.string(), z.object({ httpStatusCode: z.number().nullable() })).transform((info) => ({
    code: 'http',
    status: Object.values(info)[0]?.httpStatusCode,
  })),
]);

const TurnError = z.object({
  message: z.string(),
  additionalDetails: OptionalText,
  codexErrorInfo: ErrorInfo.catch({ code: 'other', status: undefined }),
});
export type TurnError = z.infer<typeof TurnError>;

const Tokens = z.object({
  inputTokens: Count,
  cachedInputTokens: Count,
  cacheWriteInputTokens: Count,
  outputTokens: Count,
});
export type Tokens = z.infer<typeof Tokens>;

const LimitWindow = z
  .object({ usedPercent: z.number(), resetsAt: z.number() })
  .nullable()
  .catch(null);

function item<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), id: z.string(), status: OptionalText, ...shape });
}

const Item = z.discriminatedUnion('type', [
  item('agentMessage', {
    text: z.string(),
    questions: z
      .array(z.object({ title: z.string(), options: z.array(z.string()).catch([]) }))
      .catch([]),
  }),
  item('commandExecution', {
    command: z.string(),
    cwd: OptionalText,
    aggregatedOutput: OptionalText,
  }),
  item('fileChange', { changes: z.unknown() }),
  item('webSearch', { query: OptionalText }),
  item('imageView', { path: OptionalText }),
  item('collabAgentToolCall', { tool: z.string(), prompt: OptionalText }),
  item('mcpToolCall', {
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z
      .object({ content: z.array(z.object({ text: OptionalText })) })
      .nullable()
      .catch(null),
    error: z.object({ message: z.string() }).nullable().catch(null),
  }),
]);
export type Item = z.infer<typeof Item>;

function notification<const Method extends string, Shape extends z.ZodRawShape>(
  methods: Method[],
  shape: Shape,
) {
  return z.object({
    method: z.literal(methods),
    params: z.object({ threadId: OptionalText, ...shape }),
  });
}

export const Notification = z.discriminatedUnion('method', [
  notification(['turn/started', 'turn/completed'], {
    turn: z.object({ id: z.string(), status: z.string(), error: TurnError.nullable().catch(null) }),
  }),
  notification(['item/agentMessage/delta'], { itemId: z.string(), delta: z.string() }),
  notification(['item/started', 'item/completed'], { item: Item.nullable().catch(null) }),
  notification(
    ['item/reasoning/summaryTextDelta', 'item/reasoning/textDelta', 'item/plan/delta'],
    {},
  ),
  notification(['thread/tokenUsage/updated'], {
    turnId: OptionalText,
    tokenUsage: z.object({ total: Tokens, last: Tokens }),
  }),
  notification(['account/rateLimits/updated'], {
    rateLimits: z.object({ primary: LimitWindow, secondary: LimitWindow }),
  }),
  notification(['mcpServer/startupStatus/updated'], {
    name: z.string(),
    status: z.string(),
    error: OptionalText,
  }),
  notification(['serverRequest/resolved'], { requestId: z.union([z.string(), z.number()]) }),
  notification(['error'], { error: TurnError, willRetry: z.boolean() }),
]);
export type Notification = z.infer<typeof Notification>;
