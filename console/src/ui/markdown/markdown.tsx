// Markdown becomes React elements, never HTML, so an agent's text can only ever be text.

import type { MarkedToken, Token, Tokens } from 'marked';
import { Fragment, memo, type ReactNode } from 'react';
import { breakable } from '../breakable.tsx';
import { CodeBlock } from '../code.tsx';
import { Icon } from '../icon.tsx';
import { decodeEntities } from './entities.ts';
import { lex } from './lex.ts';
import './markdown.css';

/** What is nested deeper is shown as it was written. */
const MAX_DEPTH = 16;
const LINK_PROTOCOLS = ['http:', 'https:', 'mailto:'];

interface Props {
  text: string;
  isUnfinished?: boolean;
}

export const Markdown = memo(function Markdown({ text, isUnfinished }: Props) {
  const tokens = lex(text, isUnfinished);
  return (
    <div className="markdown">
      {tokens ? render(tokens, 0) : <p className="verbatim">{breakable(text)}</p>}
    </div>
  );
});

function render(tokens: Token[], depth: number): ReactNode {
  return tokens.map((token, index) => (
    <Fragment key={index}>
      {depth > MAX_DEPTH ? breakable(token.raw) : renderToken(token as MarkedToken, depth + 1)}
    </Fragment>
  ));
}

function renderToken(token: MarkedToken, depth: number): ReactNode {
  const children = 'tokens' in token && token.tokens && render(token.tokens, depth);
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'text':
      return children || breakable(decodeEntities(token.raw));
    case 'escape':
      return token.text;
    case 'paragraph':
      return <p>{children}</p>;
    case 'heading':
      // One level for all, so that no reply can upset the outline of the page.
      return <h2 data-depth={token.depth}>{children}</h2>;
    case 'blockquote':
      return <blockquote>{children}</blockquote>;
    case 'strong':
      return <strong>{children}</strong>;
    case 'em':
      return <em>{children}</em>;
    case 'del':
      return <del>{children}</del>;
    case 'br':
      return <br />;
    case 'hr':
      return <hr />;
    case 'codespan':
      return <code>{breakable(token.text)}</code>;
    case 'code':
      return <CodeBlock label={token.lang || 'text'} text={token.text} />;
    case 'list': {
      const items = render(token.items, depth);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'list_item':
      return <li>{children}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return renderTable(token, depth);
    case 'link':
      return renderLink(token, children);
    case 'image':
      // Fetching it would tell its host whatever the agent put in the address.
      return renderLink(
        token,
        <>
          <Icon name="image" /> {breakable(token.text || 'Image')}
        </>,
      );
    default:
      return token.type === 'html' && token.block ? (
        <p className="verbatim">{breakable(token.raw)}</p>
      ) : (
        breakable(token.raw)
      );
  }
}

function renderLink({ href, raw }: Tokens.Link | Tokens.Image, label: ReactNode): ReactNode {
  const address = decodeEntities(href);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !LINK_PROTOCOLS.includes(url.protocol)) return breakable(raw);
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noreferrer">
      {label}
    </a>
  );
}

function renderTable({ header, rows }: Tokens.Table, depth: number): ReactNode {
  const cellsOf = (row: Tokens.TableCell[], Cell: 'th' | 'td') =>
    row.map(({ align, tokens }, index) => (
      <Cell key={index} style={{ textAlign: align ?? undefined }}>
        {render(tokens, depth)}
      </Cell>
    ));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <div className="table" tabIndex={0}>
      <table>
        <thead>
          <tr>{cellsOf(header, 'th')}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>{cellsOf(row, 'td')}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
