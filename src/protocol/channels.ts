import * as z from 'zod';
import { NextCursor, PageQuery, Time } from './common.ts';
import { MAX_ATTACHMENTS } from './limits.ts';
import { ChatAddress, Upload } from './runs.ts';

export const ChannelAccount = z
  .object({
    name: z.string().describe('The platform and the id in the config, such as `telegram:main`.'),
    state: z
      .enum(['disabled', 'connecting', 'ready', 'retrying', 'failed'])
      .describe('`retrying` may mend by itself. `failed` needs a person.'),
    last_error: z.string().nullable().describe('Kept until it has been ready for a minute.'),
    bot: z.string().nullable().describe("The bot's name, once it has connected."),
    unsent: z.int().describe('Messages that wait in the outbox.'),
    listed_senders: z
      .array(z.object({ sender: z.string(), owner: z.boolean() }))
      .describe("Those in its `owners` and `allow_from`, if this node's config enables it."),
  })
  .meta({ id: 'ChannelAccount' });
export type ChannelAccount = z.infer<typeof ChannelAccount>;

export const ChannelAccountList = z.object({ accounts: z.array(ChannelAccount) });
export type ChannelAccountList = z.infer<typeof ChannelAccountList>;

export const Binding = z
  .object({ ...ChatAddress.shape, thread_id: z.string() })
  .meta({ id: 'Binding' });
export type Binding = z.infer<typeof Binding>;

export const BindingQuery = PageQuery.extend({ account: z.string().optional() });
export type BindingQuery = z.infer<typeof BindingQuery>;

export const BindingList = z.object({ bindings: z.array(Binding), next_cursor: NextCursor });
export type BindingList = z.infer<typeof BindingList>;

/** A sender who is not in the config, and has asked for access or been given it. */
export const Pairing = z
  .object({
    ...ChatAddress.shape,
    sender: z.string().describe("The platform's id of the person."),
    sender_name: z.string().describe('As they chose it. It proves nothing: go by the code.'),
    status: z.enum(['pending', 'paired']),
    code: z.string(),
    owner: z.boolean().describe('May list and bind every thread.'),
    created_at: Time,
    expires_at: Time.nullable().describe('Null once paired.'),
  })
  .meta({ id: 'Pairing' });
export type Pairing = z.infer<typeof Pairing>;

export const Unpairing = z.object({
  ...Pairing.shape,
  still_listed_in: z
    .array(z.enum(['owners', 'allow_from']))
    .describe("The account's lists that name the sender, who then keeps their access and work."),
  withdrawn: z
    .object({ runs: z.number(), followups: z.number() })
    .describe("How much of the sender's unfinished work was stopped."),
});
export type Unpairing = z.infer<typeof Unpairing>;

export const PairingQuery = z.object({
  status: z.enum(['pending', 'paired', 'any']).default('pending'),
});
export type PairingQuery = z.infer<typeof PairingQuery>;

export const PairingList = z.object({ pairings: z.array(Pairing) });
export type PairingList = z.infer<typeof PairingList>;

export const ApprovePairing = z.strictObject({
  code: z.string().max(100),
  owner: z.boolean().optional(),
});
export type ApprovePairing = z.infer<typeof ApprovePairing>;

/** One entry of the outbox: a text, which may go in several parts, or a file. */
export const Delivery = z
  .object({
    delivery_id: z.string(),
    ...ChatAddress.shape,
    thread_id: z.string().nullable(),
    run_id: z.string().nullable(),
    summary: z.string().describe("The start of the text, or the file's name."),
    status: z
      .enum(['pending', 'sending', 'sent', 'failed', 'unknown'])
      .describe('`unknown`: it was given up, and may or may not have arrived.'),
    unknown_attempts: z.int().describe('Sends that got no answer. Each may have left a copy.'),
    error: z.string().nullable(),
    created_at: Time,
  })
  .meta({ id: 'Delivery' });
export type Delivery = z.infer<typeof Delivery>;

export const DeliveryQuery = PageQuery.extend({
  account: z.string().optional(),
  thread_id: z.string().optional(),
  status: Delivery.shape.status.optional(),
});
export type DeliveryQuery = z.infer<typeof DeliveryQuery>;

export const DeliveryList = z.object({ deliveries: z.array(Delivery), next_cursor: NextCursor });
export type DeliveryList = z.infer<typeof DeliveryList>;

export const ChatChoice = z.strictObject({
  account: z.string().optional().describe('By default, the only one that is enabled.'),
  chat: z
    .string()
    .regex(/^[^\s/]{1,255}(\/[^\s/]{1,255})?$/, "must be a chat's id, or <id>/<topic>")
    .optional()
    .describe('By default, the only chat that the account knows.'),
});
export type ChatChoice = z.infer<typeof ChatChoice>;

export const SendToChat = ChatChoice.extend({
  thread_id: z.string().optional().describe("In place of account and chat: this thread's chat."),
  text: z.string().describe('Markdown.'),
  attachments: z.array(Upload).max(MAX_ATTACHMENTS).optional(),
});
export type SendToChat = z.infer<typeof SendToChat>;

export const SentToChat = z.object({ deliveries: z.array(Delivery) });
export type SentToChat = z.infer<typeof SentToChat>;
