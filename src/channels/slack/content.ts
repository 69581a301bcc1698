// The words and files of every kind of message. The libraries leave events untyped, so these
// schemas say which parts are relied on.
import * as z from 'zod';
import { isObject } from '../../base/json.ts';
import { personNamed, type RemoteFile } from '../../core/chat/channel.ts';
import type { Quote } from '../../protocol/context.ts';
import { lines, withFileNames } from '../reading.ts';

const Files = z
  .array(
    z.object({
      name: z.string().nullish(),
      size: z.number().optional(),
      url_private: z.string().optional(),
    }),
  )
  .catch([]);
const Text = z.string().catch('');

/** A forwarded message, a link's preview, a table, or the body of a bot's alert. */
const Attachment = z.looseObject({
  is_share: z.boolean().optional(),
  is_msg_unfurl: z.boolean().optional(),
  from_url: z.string().nullish(),
  original_url: z.string().nullish(),
  author_name: Text,
  author_id: Text,
  text: Text,
  fallback: Text,
  files: Files,
});
type Attachment = z.infer<typeof Attachment>;

export const Content = z.object({
  text: Text,
  blocks: z.unknown().optional(),
  attachments: z.array(Attachment).catch([]),
  files: Files,
});
type Content = z.infer<typeof Content>;

/** Where blocks and attachments keep their words, in the order in which they show. */
const WORDY_KEYS = [
  'pretext',
  'title',
  'text',
  'value',
  'fields',
  'elements',
  'blocks',
  'message_blocks',
  'message',
];
const RUNS_OF_TEXT = /^rich_text_(section|preformatted|quote)$/;

/** What the writer wrote, still in Slack's markup. Beside a bot's blocks, `text` is only a summary. */
export function wordsOf({ text, blocks, attachments }: Content): string {
  const unsaid = [blocks ?? []]
    .flat()
    .filter((block) => !(text && isObject(block) && block.type === 'rich_text'));
  const laidOut = textIn(unsaid);
  const attached = attachments.filter(
    (one) => !isShared(one) && !one.from_url && !one.original_url,
  );
  return lines(!laidOut.includes(text) && text, laidOut, ...attached.map(attachedText));
}

/** The messages that it forwards, or links to. */
export function sharedIn({ attachments }: Content): Quote[] {
  return attachments.filter(isShared).map((shared) => ({
    kind: 'forwarded',
    author: personNamed(shared.author_name, shared.author_id),
    text: withFileNames(asWritten(shared.text || attachedText(shared)), remote(shared.files)),
  }));
}

export function filesOf({ files, attachments }: Content): RemoteFile[] {
  return remote([...files, ...attachments.flatMap((one) => (one.is_share ? one.files : []))]);
}

/** All that somebody else's message shows. */
export function quotedText(content: Content): string {
  const forwarded = sharedIn(content).map(({ text }) => `Forwarded: ${text}`);
  return withFileNames(lines(asWritten(wordsOf(content)), ...forwarded), remote(content.files));
}

/** Undoes what Slack does to links and to three characters. */
export function asWritten(text: string): string {
  const link = (_all: string, url: string, label?: string) => {
    if (!label) return url;
    return url.replace(/^\w+:(\/\/)?/, '') === label || url === label ? label : `${label} (${url})`;
  };
  return text
    .replace(/<(\w+:[^|>]+)(?:\|([^>]*))?>/g, link)
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trim();
}

function isShared({ is_share, is_msg_unfurl }: Attachment): boolean {
  return Boolean(is_share || is_msg_unfurl);
}

function attachedText(attachment: Attachment): string {
  return textIn(attachment) || attachment.fallback;
}

function textIn(part: unknown): string {
  if (typeof part === 'string') return part;
  if (Array.isArray(part)) return lines(...part.map(textIn));
  if (!isObject(part) || part.type === 'actions') return '';
  const { type, elements, rows } = part;
  const each = (items: unknown) => (Array.isArray(items) ? items.map(textIn) : []);
  if (type === 'link') return part.text ? `${part.text} (${part.url})` : String(part.url);
  if (type === 'user') return `<@${part.user_id}>`;
  if (type === 'emoji') return `:${part.name}:`;
  if (Array.isArray(rows)) return lines(...rows.map((row) => each(row).join(' | ')));
  if (RUNS_OF_TEXT.test(String(type))) return each(elements).join('');
  return lines(...WORDY_KEYS.map((key) => textIn(part[key])));
}

function remote(files: Content['files']): RemoteFile[] {
  return files.map(({ name, size, url_private }) => ({
    name: name ?? 'file',
    bytes: size,
    source: url_private ?? '',
  }));
}
