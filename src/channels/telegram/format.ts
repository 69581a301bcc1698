// Markdown as Telegram's HTML. What shows is never longer than the source, which was split to fit.
import type { MessageEntity } from 'grammy/types';
import { type MarkedToken, marked, type Token, type Tokens } from 'marked';

/** Telegram notifies whoever is named like this, unless the name is in code or a link. */
const MENTION = /(?<!\w)@\w[\w@]*/g;
const MENTION_IN_HTML = /<(pre|code|a)\b.*?<\/\1>|(?<!\w)@(?=(?:<[^>]+>)*\w)[\w@]*/gs;
/** `tg://user` would be a mention too. */
const WEB_LINK = /^(https?:\/\/|mailto:)/i;
const TAGS = { strong: 'b', em: 'i', del: 's' };

interface Within {
  link?: boolean;
  quote?: boolean;
}

export function toHtml(markdown: string): string {
  const html = renderAll(marked.lexer(markdown), {}).trim();
  return html.replace(MENTION_IN_HTML, (match, tag) => (tag ? match : wrap('code', match)));
}

/** What keeps plain text from pinging anyone. */
export function mentionsAsCode(text: string): MessageEntity[] {
  const mentions = [...text.matchAll(MENTION)];
  return mentions.map(({ index, 0: name }) => ({
    type: 'code',
    offset: index,
    length: name.length,
  }));
}

function renderAll(tokens: Token[], within: Within): string {
  return tokens.map((token) => render(token as MarkedToken, within)).join('');
}

function render(token: MarkedToken, within: Within): string {
  const lineEnds = token.raw.slice(token.raw.trimEnd().length).replace(/[^\n]/g, '');
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del':
      return wrap(TAGS[token.type], renderAll(token.tokens, within));
    case 'heading':
      return wrap('b', renderAll(token.tokens, within)) + lineEnds;
    case 'paragraph':
      return renderAll(token.tokens, within) + lineEnds;
    case 'text':
      return token.tokens ? renderAll(token.tokens, within) + lineEnds : escapeHtml(token.raw);
    case 'escape':
      return escapeHtml(token.text);
    case 'br':
      return '\n';
    case 'codespan':
      return within.link ? escapeHtml(token.text) : wrap('code', escapeHtml(token.text));
    case 'code':
      return codeBlock(token) + lineEnds;
    case 'table':
      return wrap('pre', escapeHtml(token.raw.trimEnd())) + lineEnds;
    case 'blockquote': {
      const inner = renderAll(token.tokens, { ...within, quote: true }).trimEnd();
      return (within.quote ? inner : wrap('blockquote', inner)) + lineEnds;
    }
    case 'list':
      return token.items.map((item) => listItem(item, within)).join('\n') + lineEnds;
    case 'link':
    case 'image':
      return link(token, within);
    default:
      return escapeHtml(token.raw);
  }
}

function listItem(item: Tokens.ListItem, within: Within): string {
  const marker = /^\s*(\d+[.)])/.exec(item.raw)?.[1] ?? '•';
  const body = renderAll(item.tokens, within).trim();
  // Only a nested list is indented: lines of code must stay as they are.
  const indented = body.includes('<pre>') ? body : body.replace(/\n(?= *(•|\d+[.)]) )/g, '\n  ');
  return `${marker} ${indented}`.trimEnd();
}

function link(token: Tokens.Link | Tokens.Image, within: Within): string {
  if (within.link || !WEB_LINK.test(token.href)) return escapeHtml(token.raw);
  const label = renderAll(token.tokens, { ...within, link: true }) || escapeHtml(token.href);
  return `<a href="${escapeHtml(token.href).replaceAll('"', '&quot;')}">${label}</a>`;
}

function codeBlock({ lang = '', text }: Tokens.Code): string {
  const language = /^[\w+#-]+/.exec(lang)?.[0];
  const code = escapeHtml(text);
  return wrap('pre', language ? `<code class="language-${language}">${code}</code>` : code);
}

function wrap(tag: string, html: string): string {
  return `<${tag}>${html}</${tag}>`;
}

function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
