import { marked } from 'marked';
import type { Post } from '../../core/chat/channel.ts';

export const MAX_LENGTH = 2000;

/** Discord reads Markdown itself. Mentions stay as text: `allowed_mentions` silences them. */
export function contentFor({ text, markdown }: Post): string {
  const formatted = markdown ? withTablesAsCode(text) : escaped(text);
  return formatted.length <= MAX_LENGTH ? formatted : text;
}

function withTablesAsCode(markdown: string): string {
  const blocks = marked.lexer(markdown);
  if (!blocks.some(({ type }) => type === 'table')) return markdown;
  const asCode = (table: string) => table.replace(/^(.*?)(\n*)$/s, '```\n$1\n```$2');
  return blocks.map(({ type, raw }) => (type === 'table' ? asCode(raw) : raw)).join('');
}

/** A backslash in an address would break it. */
function escaped(text: string): string {
  const special = /(https?:\/\/\S+)|[\\*_~`|[]|^[#>-]/gm;
  return text.replace(special, (match, address) => address ?? `\\${match}`);
}
