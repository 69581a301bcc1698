import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

function tokensIn(file, ...types) {
  const found = [];
  void marked.walkTokens(marked.lexer(readFileSync(file, 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

const wordsOf = (token) => token.tokens?.map(wordsOf).join('') ?? token.text;

/** The anchors that GitHub gives to a page's headings. A repeated one gets a number. */
function anchorsOf(file) {
  const slugs = tokensIn(file, 'heading').map((heading) =>
    wordsOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function brokenLinks(file) {
  const resolves = (href) => {
    const [path, anchor] = href.split('#').map(decodeURIComponent);
    const target = path ? join(dirname(file), path) : file;
    return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
  };
  return tokensIn(file, 'link', 'image')
    .map(({ href }) => href)
    .filter((href) => !URL.canParse(href) && !resolves(href));
}

const pages = ['.', 'docs']
  .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('.md'));

test.each(pages)('every relative link and anchor in %s resolves', (page) => {
  expect(brokenLinks(join(ROOT, page))).toEqual([]);
});

test('the check of links finds a missing file, picture or heading, in a table too', () => {
  const folder = scratchDir();
  writeFileSync(join(folder, 'b.md'), '# The `x_y` [key](a.md)!\n## Again\n## Again');
  writeFileSync(
    join(folder, 'a.md'),
    `# Top
[a](#top) [b](b.md#the-x_y-key) [c](b.md#again-1) [d](https://example.com) \`[e](code.md)\`
[f](gone.md) ![g](gone.png) [h](#bottom)

| Link |
| --- |
| [i](b.md#again-2) |`,
  );
  const broken = brokenLinks(join(folder, 'a.md'));
  expect(broken).toEqual(['gone.md', 'gone.png', '#bottom', 'b.md#again-2']);
});
