import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lex } from '../../console/src/ui/markdown/lex.ts';

test('a long and ordinary text is within the limits', () => {
  const page = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8');
  expect(lex(page.repeat(20).slice(0, 50_000)).map(({ type }) => type)).toContain('table');
});

test.for(['[a](', '*a ', '![', ' ', '> '])('a flood of "%s" is given up on', (unit) => {
  expect(lex(`${unit.repeat(48_000 / unit.length)}end`)).toBeUndefined();
});

test('open marks are closed only while the text is arriving, and never in code', () => {
  const inlineTypes = (tokens) => tokens.at(-1).tokens.map(({ type }) => type);
  expect(inlineTypes(lex('One.\n\nIt **fai', true))).toEqual(['text', 'strong']);
  expect(inlineTypes(lex('One.\n\nIt **fai'))).toEqual(['text']);
  expect(lex('```js\na ** b', true)).toMatchObject([{ type: 'code', text: 'a ** b' }]);
});
