import type { KnownBlock } from '@slack/web-api';
import { marked } from 'marked';
import { truncateBytes } from '../../base/text.ts';
import type { Post } from '../../core/chat/channel.ts';

/** That of a plain text block, which any message may have to fall back on. */
export const MAX_LENGTH = 3000;
/** `chat.update` counts bytes, where the rest of Slack counts characters. */
const NOTIFICATION_BYTES = 4000;

/** The first character of each thing that Slack could take for a mention. */
const MENTION = /<(?=[!@])|@(?=(?:here|channel|everyone)\b|[UW][A-Z\d]{6})|(?<=\]\(\s*)[!@]/g;
const WORD_JOINER = '\u2060';

export function payloadOf({ text, markdown, buttons }: Post) {
  const blocks: KnownBlock[] = [
    markdown
      ? { type: 'markdown', text: withoutMentions(text) }
      : { type: 'section', text: { type: 'plain_text', text, emoji: false } },
  ];
  if (buttons) {
    const elements = buttons.map(({ label, value }) => ({
      type: 'button' as const,
      text: { type: 'plain_text' as const, text: label },
      action_id: value,
      value,
    }));
    blocks.push({ type: 'actions', elements });
  }
  // Beside blocks, `text` is only what a notification shows.
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return { blocks, text: truncateBytes(escaped, NOTIFICATION_BYTES).replace(/&\w*…$/, '…') };
}

/** Defuses every mention that is not in code. */
function withoutMentions(markdown: string): string {
  // Tokens do not know their offsets, so each mention is tagged with its own and then looked for.
  const tagged = markdown
    .replaceAll('\ue000', ' ')
    .replace(MENTION, (_start, offset) => `\ue000${offset};`);
  const inCode = new Set<number>();
  void marked.walkTokens(marked.lexer(tagged), ({ type, raw }) => {
    // Whether indented text is code is too fine a point to trust Slack to agree on.
    if (type !== 'codespan' && !(type === 'code' && /^\s*(```|~~~)/.test(raw))) return;
    for (const [, offset] of raw.matchAll(/\ue000(\d+);/g)) inCode.add(Number(offset));
  });
  return markdown.replace(MENTION, (start, offset) => {
    if (inCode.has(offset)) return start;
    return start === '<' ? '&lt;' : start + WORD_JOINER;
  });
}
