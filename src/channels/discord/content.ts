// The words and files of every kind of message.
import type { APIEmbed, APIMessage } from 'discord-api-types/v10';
import { isObject } from '../../base/json.ts';
import type { RemoteFile } from '../../core/chat/channel.ts';
import { lines, withFileNames } from '../reading.ts';

/** A forwarded message has no more than this. */
type Content = Partial<
  Pick<
    APIMessage,
    | 'content'
    | 'attachments'
    | 'embeds'
    | 'components'
    | 'sticker_items'
    | 'poll'
    | 'message_snapshots'
  >
>;

/** What a person wrote. The embeds on their message are previews of its links. */
export function wordsOf({ content, sticker_items = [], poll }: Content): string {
  const answers = poll?.answers.map(({ poll_media }) => `- ${poll_media.text}`) ?? [];
  const stickers = sticker_items.map(({ name }) => `[sticker: ${name}]`);
  return lines(content, poll?.question.text, ...answers, ...stickers);
}

/** All that somebody else's message shows. A bot's alert is often nothing but an embed. */
export function quotedText(message: Content): string {
  const { embeds = [], components, message_snapshots = [] } = message;
  const forwarded = message_snapshots.map(
    (snapshot) => `Forwarded: ${quotedText(snapshot.message)}`,
  );
  const text = lines(wordsOf(message), ...embeds.map(embedText), laidOut(components), ...forwarded);
  return withFileNames(text, filesOf(message));
}

export function filesOf({ attachments = [] }: Content): RemoteFile[] {
  return attachments.map(({ filename, size, url }) => ({
    name: filename,
    bytes: size,
    source: url,
  }));
}

function embedText({ author, title, url, description, fields = [], footer }: APIEmbed): string {
  const rows = fields.map(({ name, value }) => `${name}: ${value}`);
  return lines(author?.name, title, url, description, ...rows, footer?.text);
}

/** The text displays among a message's components, however they are nested. */
function laidOut(component: unknown): string {
  if (Array.isArray(component)) return lines(...component.map(laidOut));
  if (!isObject(component)) return '';
  return typeof component.content === 'string' ? component.content : laidOut(component.components);
}
