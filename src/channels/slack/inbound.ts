// The libraries leave events untyped, so these schemas say which parts are relied on.
import * as z from 'zod';
import {
  type Inbound,
  type ReadProgress,
  roomOf,
  SENT_TOGETHER_MS,
} from '../../core/chat/channel.ts';
import { jointOf } from '../reading.ts';
import { asWritten, Content, filesOf, sharedIn, wordsOf } from './content.ts';

/** Slack sends a longer text as several messages. */
const PIECE_LENGTH = 4000;

/** What a person wrote: no bot's message or notice of joining. */
const Message = Content.extend({
  type: z.enum(['message', 'app_mention']),
  subtype: z.enum(['file_share', 'thread_broadcast', 'me_message']).nullish(),
  bot_id: z.null().optional(),
  channel: z.string(),
  user: z.string(),
  user_profile: z.object({ real_name: z.string().optional() }).optional(),
  ts: z.string(),
  thread_ts: z.string().optional(),
  parent_user_id: z.string().optional(),
});

const Edit = z.object({
  subtype: z.literal('message_changed'),
  channel: z.string(),
  message: z.looseObject({ text: z.string(), edited: z.object({ ts: z.string() }) }),
  previous_message: z.object({ text: z.string() }).optional(),
});

const SlashCommand = z.object({
  trigger_id: z.string(),
  channel_id: z.string(),
  user_id: z.string(),
  user_name: z.string().optional(),
  text: z.string().default(''),
});

const Press = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ thread_ts: z.string().optional() }).optional(),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })]),
});

export function fromMessage(event: unknown, botId: string): [Inbound, ReadProgress] | undefined {
  const message = Message.safeParse(event).data;
  if (!message || message.user === botId) return undefined;
  const { channel, user, ts, thread_ts = ts } = message;
  const text = wordsOf(message);
  const [files, quotes] = [filesOf(message), sharedIn(message)];

  // In a channel, a message that is in no thread starts one, and is answered there.
  const isTopLevel = thread_ts === ts;
  const chat = isTopLevel && isDirect(channel) ? channel : `${channel}/${thread_ts}`;
  const withoutBot = text.replace(new RegExp(`<@${botId}(\\|[^>]*)?>`, 'g'), '');
  const inbound: Inbound = {
    // A mention comes as `message` and as `app_mention`, and only these are the same in both.
    key: `${channel}/${ts}`,
    chat,
    sender: user,
    senderName: message.user_profile?.real_name ?? user,
    isDirect: isDirect(channel),
    isAddressed: withoutBot !== text || message.parent_user_id === botId,
    text: asWritten(withoutBot),
    files,
    quotes,
    messageId: ts,
    sentAt: Number(ts) * 1000,
    startedFrom: isTopLevel ? undefined : thread_ts,
    joint: jointOf(text, PIECE_LENGTH),
    isUnreadable: !text && files.length === 0 && !quotes[0]?.text,
  };
  return [inbound, { positions: { [chat]: ts, ...(isTopLevel && { [channel]: ts }) } }];
}

/** A link's preview and a new reply also change a message, but not its text. */
export function fromEdit(event: unknown, botId: string): Inbound | undefined {
  const edit = Edit.safeParse(event).data;
  if (!edit || edit.message.text === edit.previous_message?.text) return undefined;
  const [inbound] = fromMessage({ ...edit.message, channel: edit.channel }, botId) ?? [];
  if (!inbound) return undefined;
  const { key } = inbound;
  return {
    ...inbound,
    key: `edit ${key} ${edit.message.edited.ts}`,
    editOf: key,
    joint: undefined,
  };
}

/**
 * In a channel each piece of a long text would start a thread, and only the first has the mention.
 * This gives a function that moves the later pieces to the chat of the first.
 */
export function pieceKeeper(): (inbound: Inbound) => Inbound {
  const open = new Map<string, Inbound>();
  return (inbound) => {
    const { chat, sender, startedFrom, joint, sentAt = 0 } = inbound;
    if (startedFrom) return inbound;
    for (const [key, piece] of open) {
      if (sentAt - (piece.sentAt ?? 0) > SENT_TOGETHER_MS) open.delete(key);
    }
    const writer = `${roomOf(chat)} ${sender}`;
    const placed = { ...inbound, chat: open.get(writer)?.chat ?? chat };
    if (joint === undefined) open.delete(writer);
    else open.set(writer, placed);
    return placed;
  };
}

/** Slack keeps names such as /status for itself, so the app has one command: `/garyx status`. */
export function fromSlashCommand(body: unknown): Inbound | undefined {
  const command = SlashCommand.safeParse(body).data;
  if (!command) return undefined;
  const { trigger_id, channel_id, user_id, user_name = user_id } = command;
  return {
    key: `command ${trigger_id}`,
    chat: channel_id,
    sender: user_id,
    senderName: user_name,
    isDirect: isDirect(channel_id),
    isAddressed: true,
    files: [],
    text: `/${asWritten(command.text).replace(/^\//, '') || 'help'}`,
  };
}

export function fromPress(body: unknown): Inbound | undefined {
  const press = Press.safeParse(body).data;
  if (!press) return undefined;
  const { user, channel, message, actions } = press;
  return {
    key: `press ${channel.id}/${actions[0].action_ts}`,
    chat: message?.thread_ts ? `${channel.id}/${message.thread_ts}` : channel.id,
    sender: user.id,
    senderName: user.id,
    isDirect: isDirect(channel.id),
    isAddressed: true,
    text: '',
    files: [],
    pressed: actions[0].value,
  };
}

function isDirect(channel: string): boolean {
  return channel.startsWith('D');
}
