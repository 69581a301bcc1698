// The one way in which words that are not the asker's get into a prompt: what a tool printed, what a
// webhook carried, what somebody else said in a chat, or an earlier turn. They stand between tags
// that nothing inside can close or imitate, so they cannot pass for the gateway's or the user's.

import { oneLine, truncate } from '../../base/text.ts';

const TAGS = [
  'history',
  'user',
  'agent',
  'followup',
  'automation',
  'tool_output',
  'payload',
  'quoted',
] as const;
export type Tag = (typeof TAGS)[number];

const ATTRIBUTE_LENGTH = 100;
/** A model reads past characters that do not show, and takes a look-alike bracket for the real one. */
const UNSEEN = '\\p{DI}';
const NAMES = TAGS.map((tag) => [...tag].join(`${UNSEEN}*`)).join('|');
const TAG_START = new RegExp(`[<＜﹤](?=[\\s/／\\\\${UNSEEN}]*(?:${NAMES})\\b)`, 'giu');

/** `text` between tags, cut to `maxLength`. The attributes may be other people's words too. */
export function quote(
  tag: Tag,
  text: string,
  maxLength: number,
  attributes: Record<string, string | undefined> = {},
): string {
  const written = Object.entries(attributes).map(([name, value]) =>
    value ? ` ${name}="${label(value)}"` : '',
  );
  const inert = truncate(text, maxLength).replace(TAG_START, '&lt;');
  return `<${tag}${written.join('')}>${inert}</${tag}>`;
}

/** A name that its bearer chose, made fit to stand inside a tag or one of the gateway's sentences. */
export function label(name: string): string {
  return oneLine(name.replace(/[\p{Cc}\p{Cf}"<>＜＞﹤﹥[\]]/gu, ' '), ATTRIBUTE_LENGTH);
}
