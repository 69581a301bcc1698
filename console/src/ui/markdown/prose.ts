import type { MarkedToken, Token } from 'marked';
import { decodeEntities } from './entities.ts';
import { lex } from './lex.ts';

/** Enough for an excerpt, and little enough to lex for each row of a list. */
const OPENING_LENGTH = 1000;

/** The opening words of Markdown, without its marks, code blocks and tables. */
export function proseOf(markdown: string): string {
  const opening = markdown.slice(0, OPENING_LENGTH);
  return wordsOf(lex(opening) ?? []).trim() || opening;
}

function wordsOf(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map(wordsOfToken).join('');
}

function wordsOfToken(token: MarkedToken): string {
  const inner = 'tokens' in token && token.tokens ? wordsOf(token.tokens) : '';
  switch (token.type) {
    case 'text':
      return inner || decodeEntities(token.raw);
    case 'codespan':
    case 'escape':
    case 'html':
      return token.text;
    case 'list':
      return wordsOf(token.items);
    case 'list_item':
      return ` • ${inner} `;
    case 'strong':
    case 'em':
    case 'link':
      return inner;
    case 'del':
      return token.raw;
    default:
      return `${inner} `;
  }
}
