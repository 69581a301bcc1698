import type { CallbackQuery, Chat, Message, MessageOrigin, User } from 'grammy/types';
import { oneLine } from '../../base/text.ts';
import { type Inbound, personNamed, type Said } from '../../core/chat/channel.ts';
import type { Quote } from '../../protocol/context.ts';
import { jointOf, withFileNames } from '../reading.ts';
import { filesOf, wordsOf } from './content.ts';

export const MAX_LENGTH = 4096;

/** The fields of messages that report an event, which nobody wrote and nobody waits on. */
const EVENT =
  /^(new_chat|left_chat|delete_chat|chat_|community_|migrate_|pinned_|video_chat|checklist_tasks|poll_option|suggested_post)|forum_topic|_(created|changed|added|allowed|triggered|payment)$|^connected_website$/;

export function fromMessage(message: Message, bot: User): Inbound | undefined {
  const { from, chat, message_id, forward_origin } = message;
  if (!from || from.is_bot) return undefined;

  // A forwarded message is somebody else's words, so it can neither name the bot nor command it.
  const { text, namesBot } = forward_origin ? { text: '', namesBot: false } : wordsOf(message, bot);
  const forwarded: Quote[] = forward_origin
    ? [{ kind: 'forwarded', author: originOf(forward_origin), text: quotedText(message) }]
    : [];
  const files = filesOf(message);
  const isUnreadable = !text && !namesBot && files.length === 0 && !forwarded[0]?.text;
  const isToOtherBot = !namesBot && /^\/\w+@\w/.test(text);
  if (isToOtherBot || (isUnreadable && Object.keys(message).some((key) => EVENT.test(key)))) {
    return undefined;
  }

  // Every message of a forum topic is a reply to the one that opened it.
  const repliedTo = message.reply_to_message?.forum_topic_created
    ? undefined
    : message.reply_to_message;
  const answersBot = repliedTo?.from?.id === bot.id;
  return {
    // Two bots number their messages with the same person alike.
    key: `${bot.id}/${chat.id}/${message_id}`,
    messageId: String(message_id),
    sentAt: message.date * 1000,
    ...placeOf(message),
    ...personOf(from),
    isAddressed: namesBot || answersBot,
    // The Start button of a new chat sends /start.
    text: text.replace(/^\/start$/, '/help'),
    files,
    quotes: [...repliedQuote(message, repliedTo), ...forwarded],
    quotedFiles: repliedTo && !answersBot ? filesOf(repliedTo) : undefined,
    repliesTo: repliedTo && String(repliedTo.message_id),
    album: message.media_group_id,
    joint: forward_origin ? undefined : jointOf(message.text ?? '', MAX_LENGTH),
    isUnreadable,
  };
}

/** A live location that moves is reported as an edit too. */
export function fromEdit(message: Message, bot: User): Inbound | undefined {
  const inbound = message.location ? undefined : fromMessage(message, bot);
  if (!inbound?.text) return undefined;
  const { key } = inbound;
  return {
    ...inbound,
    key: `edit ${key} ${message.edit_date}`,
    editOf: key,
    album: undefined,
    joint: undefined,
  };
}

/** The message as others in its group would quote it. */
export function asSaid(message: Message): Said {
  const text = quotedText(message);
  return {
    id: String(message.message_id),
    author: authorOf(message),
    sentAt: message.date * 1000,
    text: message.forward_origin
      ? `Forwarded from ${originOf(message.forward_origin)}: ${text}`
      : text,
    isOwn: false,
  };
}

export function fromPress({ id, from, message, data }: CallbackQuery): Inbound | undefined {
  if (!message || !data) return undefined;
  const blank = { isAddressed: true, text: '', files: [] };
  return { key: `press ${id}`, ...placeOf(message), ...personOf(from), ...blank, pressed: data };
}

export function placeOf(message: Pick<Message, 'chat' | 'is_topic_message' | 'message_thread_id'>) {
  const { chat, is_topic_message, message_thread_id } = message;
  // Topic 1 is General, to which a message is sent by naming none.
  const hasTopic = is_topic_message && message_thread_id !== 1;
  return {
    chat: hasTopic ? `${chat.id}/${message_thread_id}` : String(chat.id),
    isDirect: chat.type === 'private',
  };
}

function personOf({ id, first_name, username }: User) {
  return { sender: String(id), senderName: username ? `${first_name} (@${username})` : first_name };
}

/** The part that the sender marked, or else the whole. It may be from another chat. */
function repliedQuote({ quote, external_reply }: Message, repliedTo: Message | undefined): Quote[] {
  const text = quote?.text ?? (repliedTo && quotedText(repliedTo));
  const author = repliedTo
    ? authorOf(repliedTo)
    : external_reply && originOf(external_reply.origin);
  return text ? [{ kind: 'replied_to', author, text }] : [];
}

function quotedText(message: Message): string {
  return withFileNames(wordsOf(message).text, filesOf(message));
}

function authorOf({ sender_chat, from, chat }: Message): string {
  return named(sender_chat ?? from ?? chat);
}

function originOf(origin: MessageOrigin): string {
  if (origin.type === 'hidden_user') return oneLine(origin.sender_user_name, 60);
  if (origin.type === 'user') return named(origin.sender_user);
  return named(origin.type === 'chat' ? origin.sender_chat : origin.chat);
}

function named(who: User | Chat): string {
  return personNamed('title' in who ? who.title : who.first_name, String(who.id));
}
