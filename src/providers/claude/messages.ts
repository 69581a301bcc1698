// Claude Code's stream-json, as far as we use it. What does not fit is skipped.

import * as z from 'zod';
import { Count, OptionalText } from '../lenient.ts';

const ResultText = z.union([
  z.string(),
  z
    .array(z.object({ type: z.string(), text: OptionalText }))
    .transform((blocks) => blocks.map(({ type, text }) => text ?? `[${type}]`).join('\n')),
]);

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: z.unknown() }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: ResultText.catch(''),
    is_error: z.boolean().catch(false),
  }),
]);

const ModelUsage = z.record(
  z.string(),
  z.object({
    inputTokens: Count,
    outputTokens: Count,
    cacheReadInputTokens: Count,
    cacheCreationInputTokens: Count,
    costUSD: z.number().nullable().catch(null),
    costBasis: OptionalText,
  }),
);
export type ModelUsage = z.infer<typeof ModelUsage>;

/** Set on whatever a subagent says or does. */
const parent_tool_use_id = OptionalText;

export const Output = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('control_response'),
    response: z.object({
      request_id: z.string(),
      response: z.unknown().optional(),
      error: OptionalText,
    }),
  }),
  z.object({ type: z.literal('control_request'), request_id: z.string(), request: z.unknown() }),
  z.object({ type: z.literal('control_cancel_request'), request_id: z.string() }),
  z.object({ type: z.literal('command_lifecycle'), command_uuid: z.string(), state: z.string() }),
  z.discriminatedUnion('subtype', [
    z.object({ type: z.literal('system'), subtype: z.literal('init'), session_id: z.string() }),
    z.object({
      type: z.literal('system'),
      subtype: z.literal('api_retry'),
      retry_delay_ms: Count,
      error_status: z.number().nullish(),
      error: OptionalText,
    }),
    z.object({ type: z.literal('system'), subtype: z.literal('compact_boundary') }),
    z.object({
      type: z.literal('system'),
      subtype: z.literal('model_fallback'),
      content: z.string(),
    }),
  ]),
  z.object({
    type: z.literal('stream_event'),
    parent_tool_use_id,
    event: z.object({ delta: z.object({ text: OptionalText }).optional() }),
  }),
  z.object({
    type: z.literal(['assistant', 'user']),
    parent_tool_use_id,
    /** Set when the text is the CLI's account of a failure, and not the model's. */
    error: OptionalText,
    message: z.object({ content: z.array(Block.nullable().catch(null)).catch([]) }),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().nullish() }),
  }),
  z.object({
    type: z.literal('result'),
    subtype: z.string().catch('error'),
    is_error: z.boolean().catch(false),
    result: OptionalText,
    errors: z.array(z.string()).catch([]),
    terminal_reason: OptionalText,
    api_error_status: z.number().nullish().catch(null),
    modelUsage: ModelUsage.catch({}),
  }),
]);
export type Output = z.infer<typeof Output>;
export type Result = Extract<Output, { type: 'result' }>;

export const ServersAnswer = z.object({ errors: z.record(z.string(), z.string()).catch({}) });

export const UsageAnswer = z.object({ session: z.object({ model_usage: ModelUsage }) });
