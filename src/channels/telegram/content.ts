// The words and files of every kind of message.
import type { Location, Message, MessageEntity, RichBlock, RichText, User } from 'grammy/types';
import type { RemoteFile } from '../../core/chat/channel.ts';
import { lines } from '../reading.ts';

type Media = Pick<Message, 'photo' | 'document' | 'video' | 'video_note' | 'audio' | 'voice'>;

/** The message's text. With `bot`, that bot's name is taken out, and is said to have been there. */
export function wordsOf(message: Message, bot?: User): { text: string; namesBot: boolean } {
  const written = message.text ?? message.caption ?? otherText(message);
  const handle = bot && `@${bot.username}`.toLowerCase();
  const entities = message.entities ?? message.caption_entities ?? namesIn(message, written);
  let text = written;
  let namesBot = false;

  // From the last, so that the offsets of the rest still hold.
  for (const entity of entities.toReversed()) {
    const end = entity.offset + entity.length;
    const covered = written.slice(entity.offset, end).toLowerCase();
    const isName = entity.type === 'mention' || entity.type === 'bot_command';
    if (isName && handle && covered.endsWith(handle)) {
      namesBot = true;
      text = text.slice(0, end - handle.length) + text.slice(end);
    } else if (entity.type === 'text_link') {
      text = `${text.slice(0, end)} (${entity.url})${text.slice(end)}`;
    }
    namesBot ||= entity.type === 'text_mention' && entity.user.id === bot?.id;
  }
  return { text: text.trim(), namesBot };
}

export function filesOf(message: Message): RemoteFile[] {
  const { live_photo, rich_message } = message;
  const photo = message.photo ?? live_photo?.photo;
  return [{ ...message, photo }, ...(rich_message?.blocks.flatMap(mediaOf) ?? [])].flatMap(filesIn);
}

function filesIn({ photo, document, video, video_note, audio, voice }: Media): RemoteFile[] {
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

function mediaOf(block: RichBlock): Media[] {
  if ('blocks' in block) return block.blocks.flatMap(mediaOf);
  if (block.type === 'list') return block.items.flatMap(({ blocks }) => blocks.flatMap(mediaOf));
  if (block.type === 'animation') return [{ document: block.animation }];
  if (block.type === 'voice_note') return [{ voice: block.voice_note }];
  return 'photo' in block || 'document' in block || 'video' in block || 'audio' in block
    ? [block]
    : [];
}

/** A rich message has no entities. */
function namesIn({ rich_message }: Message, text: string): MessageEntity[] {
  const names = rich_message ? [...text.matchAll(/(?<!\w)@\w+|^\/\w+@\w+/g)] : [];
  return names.map(({ 0: name, index }) => ({
    type: 'mention',
    offset: index,
    length: name.length,
  }));
}

function otherText(message: Message): string {
  const { rich_message, poll, checklist, contact, venue, location, sticker, dice } = message;
  if (rich_message) return blocksText(rich_message.blocks);
  if (poll) {
    return lines(poll.question, poll.description, ...poll.options.map(({ text }) => `- ${text}`));
  }
  if (checklist) {
    const tasks = checklist.tasks.map((task) => `- ${box(!!task.completion_date)}${task.text}`);
    return lines(checklist.title, ...tasks);
  }
  if (contact) {
    return [contact.first_name, contact.last_name, contact.phone_number].filter(Boolean).join(' ');
  }
  if (location) return lines(venue?.title, venue?.address, placeText(location));
  if (dice) return `${dice.emoji} ${dice.value}`;
  const described = message.game ?? message.invoice;
  return lines(
    sticker?.emoji,
    described?.title,
    described?.description,
    message.web_app_data?.data,
  );
}

function blocksText(blocks: RichBlock[], separator = '\n\n'): string {
  return blocks.map(blockText).filter(Boolean).join(separator);
}

function blockText(block: RichBlock): string {
  switch (block.type) {
    case 'heading':
      return `${'#'.repeat(block.size)} ${inline(block.text)}`;
    case 'pre':
      return `\`\`\`${block.language ?? ''}\n${inline(block.text)}\n\`\`\``;
    case 'mathematical_expression':
      return block.expression;
    case 'list': {
      const items = block.items.map(({ label, has_checkbox, is_checked, blocks }) => {
        const text = blocksText(blocks, '\n').replaceAll('\n', '\n  ');
        return `${label || '-'} ${has_checkbox ? box(is_checked) : ''}${text}`;
      });
      return lines(...items);
    }
    case 'table': {
      const rows = block.cells.map((row) => row.map(({ text }) => inline(text)).join(' | '));
      return lines(inline(block.caption), ...rows);
    }
    // The other kinds, and those that are still to come, keep their words in these fields.
    default:
      return lines(
        'summary' in block && inline(block.summary),
        'text' in block && inline(block.text),
        'blocks' in block && blocksText(block.blocks),
        'location' in block && placeText(block.location),
        'caption' in block && inline(block.caption?.text),
        'credit' in block && inline(block.credit),
      );
  }
}

function inline(text: RichText = ''): string {
  if (typeof text === 'string') return text;
  if (Array.isArray(text)) return text.map((part) => inline(part)).join('');
  if (text.type === 'custom_emoji') return text.alternative_text;
  if (text.type === 'mathematical_expression') return text.expression;
  const words = 'text' in text ? inline(text.text) : '';
  if (text.type === 'code') return `\`${words}\``;
  return text.type === 'url' && text.url !== words ? `${words} (${text.url})` : words;
}

function box(isChecked: boolean | undefined): string {
  return isChecked ? '[x] ' : '[ ] ';
}

function placeText({ latitude, longitude }: Location): string {
  return `${latitude}, ${longitude}`;
}
