import type { CallbackQuery, Message, User } from 'grammy/types';
import type { Inbound, RemoteFile } from '../../core/chat/channel.ts';
import { withQuote } from '../quote.ts';

export function fromMessage(message: Message, bot: User): Inbound | undefined {
  const { from, chat, message_id, media_group_id } = message;
  const words = wordsOf(message, bot);
  const files = filesOf(message);
  if (!from || from.is_bot || !words) return undefined;

  // Every message of a forum topic is a reply to the one that opened it.
  const repliedTo = message.reply_to_message?.forum_topic_created
    ? undefined
    : message.reply_to_message;
  const answersBot = repliedTo?.from?.id === bot.id;
  const quoted = answersBot ? undefined : (repliedTo?.text ?? repliedTo?.caption);
  const text = withQuote(words.text, message.quote?.text ?? quoted);
  if (!text && files.length === 0 && !words.namesBot) return undefined;
  return {
    // Two bots number their messages with the same person alike.
    key: `${bot.id}/${chat.id}/${message_id}`,
    ...placeOf(message),
    ...personOf(from),
    isAddressed: words.namesBot || answersBot,
    text,
    files,
    album: media_group_id,
  };
}

export function fromPress({ id, from, message, data }: CallbackQuery): Inbound | undefined {
  if (!message || !data) return undefined;
  const blank = { isAddressed: true, text: '', files: [] };
  return { key: `press ${id}`, ...placeOf(message), ...personOf(from), ...blank, pressed: data };
}

function placeOf(message: Pick<Message, 'chat' | 'is_topic_message' | 'message_thread_id'>) {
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

/** The text without the bot's name. Undefined for a command to another bot. */
function wordsOf(message: Message, bot: User) {
  const { sticker, location } = message;
  const other = sticker?.emoji ?? (location && `${location.latitude}, ${location.longitude}`);
  const written = message.text ?? message.caption ?? other ?? '';
  const handle = `@${bot.username}`.toLowerCase();
  let text = written;
  let namesBot = false;

  // From the last, so that the offsets of the rest still hold.
  for (const entity of (message.entities ?? message.caption_entities ?? []).toReversed()) {
    const end = entity.offset + entity.length;
    const covered = written.slice(entity.offset, end).toLowerCase();
    const isName = entity.type === 'mention' || entity.type === 'bot_command';
    if (isName && covered.endsWith(handle)) {
      namesBot = true;
      text = text.slice(0, end - handle.length) + text.slice(end);
    } else if (entity.type === 'bot_command' && entity.offset === 0 && covered.includes('@')) {
      return undefined;
    } else if (entity.type === 'text_link') {
      text = `${text.slice(0, end)} (${entity.url})${text.slice(end)}`;
    }
    namesBot ||= entity.type === 'text_mention' && entity.user.id === bot.id;
  }
  // The Start button of a new chat sends /start.
  return { text: text.trim().replace(/^\/start$/, '/help'), namesBot };
}

function filesOf(message: Message): RemoteFile[] {
  const { photo, document, video, video_note, audio, voice } = message;
  const candidates = [
    [photo?.at(-1), 'photo.jpg'],
    [document, document?.file_name ?? 'file'],
    [video ?? video_note, video?.file_name ?? 'video.mp4'],
    [audio, audio?.file_name ?? 'audio.mp3'],
    [voice, 'voice.ogg'],
  ] as const;
  return candidates.flatMap(([file, name]) =>
    file ? { name, bytes: file.file_size, source: file.file_id } : [],
  );
}
