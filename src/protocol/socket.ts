import * as z from 'zod';
import { AnswerApproval } from './approvals.ts';
import type { Problem } from './common.ts';
import type { LiveEvent } from './events.ts';
import { IdempotencyKey, Interrupt, SendMessage } from './runs.ts';

export const SocketRequestId = z.union([z.string().max(200), z.number()]);
type SocketRequestId = z.infer<typeof SocketRequestId>;

const envelope = { id: SocketRequestId.optional(), thread_id: z.string() };

export const SocketRequest = z.discriminatedUnion('type', [
  SendMessage.extend({
    ...envelope,
    type: z.literal('send'),
    idempotency_key: IdempotencyKey.optional(),
  }),
  Interrupt.extend({ ...envelope, type: z.literal('interrupt') }),
  z.strictObject({
    ...envelope,
    type: z.literal('subscribe'),
    after_seq: z.int().min(0).default(0),
  }),
  z.strictObject({ ...envelope, type: z.literal('unsubscribe') }),
  AnswerApproval.extend({ id: envelope.id, type: z.literal('answer'), approval_id: z.string() }),
]);
export type SocketRequest = z.infer<typeof SocketRequest>;

export type SocketMessage =
  | { type: 'result'; id: SocketRequestId | null; result: unknown }
  | { type: 'error'; id: SocketRequestId | null; error: Problem }
  | { type: 'event'; event: LiveEvent };
