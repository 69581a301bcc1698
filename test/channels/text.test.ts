import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentFor } from '../../src/channels/discord/format.ts';
import { payloadOf } from '../../src/channels/slack/format.ts';
import { toHtml } from '../../src/channels/telegram/format.ts';
import { split } from '../../src/core/chat/outbox/split.ts';
import { Telegram } from './support/telegram.ts';

const SEEDED = { seed: 6, numRuns: 500 };
const FAMILY = '👩‍👩‍👧';
const textOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 120, size: 'max' }).map((all) => all.join(''));
const WORDS = ['word', 'né', '漢字', '😀', FAMILY, ' ', ' ', '\n', '\n\n', '\r\n', 'x'.repeat(70)];
const MARKS = [
  ...[
    '**',
    '*',
    '_',
    '~~',
    '`',
    '```',
    '```js\n',
    '\n',
    '\n\n',
    ' ',
    '\\',
    'a',
    'b c',
    '&amp;',
    '&',
  ],
  ...[
    '\n# ',
    '\n> ',
    '\n- ',
    '\n  - ',
    '\n1. ',
    '\n- [ ] ',
    '\n---\n',
    '\n|a|b|\n|-|-|\n',
    '\n    ',
  ],
  ...[
    '[',
    '](https://a.example)',
    '](tg://user?id=1)',
    '!',
    '<b>',
    '</b>',
    '<',
    '@name',
    '@',
    '\t',
  ],
];
const withoutSpace = (text) => text.replace(/\s/g, '');

describe('splitting', () => {
  test('keeps every character whole and in order, within the limit', () => {
    const keeps = (text, limit, markdown) => {
      const parts = [...split(text, limit, markdown)];
      expect(withoutSpace(parts.join(''))).toBe(withoutSpace(text));
      expect(parts.filter((part) => part.length > limit || !part.isWellFormed())).toEqual([]);
      expect(parts.join('|').split(FAMILY).length).toBe(text.split(FAMILY).length);
    };
    const limits = fc.integer({ min: 160, max: 400 });
    fc.assert(fc.property(textOf(...WORDS), limits, fc.boolean(), keeps), SEEDED);
  });

  test('leaves every line of code inside a block that its part closes', () => {
    const code = textOf('let a;', '\n', '\n  ', '\n\n', '😀', '```x```');
    const blocks = fc.array(fc.tuple(textOf(...WORDS), code), { minLength: 1, maxLength: 4 });
    const closes = (pairs) => {
      const text = pairs
        .map(([prose, lines]) => `${prose}\n\`\`\`\`js\n${lines}\n\`\`\`\`\n`)
        .join('');
      const parts = [...split(text, 200, true)];
      const sections = parts.map((part) => part.split(/^````(?:js)?$/m));
      expect(sections.filter(({ length }) => length % 2 === 0)).toEqual([]);
      expect(parts.filter(({ length }) => length > 200)).toEqual([]);
      for (const side of [0, 1]) {
        const found = sections.flatMap((all) => all.filter((_, index) => index % 2 === side));
        const given = pairs.map((pair) => pair[side]);
        expect(withoutSpace(found.join(''))).toBe(withoutSpace(given.join('')));
      }
    };
    fc.assert(fc.property(blocks, closes), SEEDED);
  });

  test('moves a block that fits the next part, and does not cut a code span', () => {
    const [prose, block] = [`${'a'.repeat(120)}\n`, `\`\`\`sh\n${'ls\n'.repeat(40)}\`\`\``];
    expect([...split(prose + block, 200, true)]).toEqual([prose, block]);
    const span = `\`${'b '.repeat(30)}\``;
    expect([...split(`${'a'.repeat(150)} ${span}`, 200, true)][1]).toBe(span);
  });

  test('replaces half a character, which a platform would refuse', () => {
    expect([...split('a \ud83d 😀', 200, true)]).toEqual(['a \ufffd 😀']);
  });

  test('ends on any Markdown, and on a character longer than the limit', () => {
    const fits = (text) => [...split(text, 160, true)].every(({ length }) => length <= 160);
    fc.assert(fc.property(textOf(...MARKS), fits), SEEDED);
    const endless = `a${'\u0301'.repeat(500)}`;
    expect([...split(endless, 200, true)].join('')).toBe(endless);
  });
});

describe('Telegram', () => {
  test('any Markdown gives HTML that it takes, no longer than the source and with no ping', () => {
    const telegram = new Telegram();
    const isTaken = (markdown) => {
      const { text, prose, links } = telegram.parseHtml(toHtml(markdown));
      expect(text.length).toBeLessThanOrEqual(markdown.replaceAll('\t', '    ').length);
      expect(prose).not.toMatch(/(?<!\w)@\w/);
      expect(links.filter((target) => target.startsWith('tg:'))).toEqual([]);
    };
    fc.assert(fc.property(textOf(...MARKS), isTaken), SEEDED);
  });

  test.each([
    ['# Title\n\nOne\ntwo', '<b>Title</b>\n\nOne\ntwo'],
    ['- a\n  - *b*\n- [x] c\n\n3. d', '• a\n  • <i>b</i>\n• [x] c\n\n3. d'],
    ['```c++\na < b\n```\nafter', '<pre><code class="language-c++">a &lt; b</code></pre>\nafter'],
    ['| a |\n|---|\n| 1 |\n\nafter', '<pre>| a |\n|---|\n| 1 |</pre>\n\nafter'],
    ['> a\n> > b\n\nc', '<blockquote>a\nb</blockquote>\n\nc'],
    ['<script>x</script> snake_case_name', '&lt;script&gt;x&lt;/script&gt; snake_case_name'],
    ['[main.ts](src/main.ts)', '[main.ts](src/main.ts)'],
    ['Ask @ann_lee', 'Ask <code>@ann_lee</code>'],
  ])('%j', (markdown, html) => expect(toHtml(markdown)).toBe(html));
});

test.each([
  ['> <!here> `<!here>`', '> &lt;!here> `<!here>`'],
  ['- a\n  ```\n  <@U1>\n  ```\n<@U1>', '- a\n  ```\n  <@U1>\n  ```\n&lt;@U1>'],
  ['` <!subteam^S1>\n\n`', '` &lt;!subteam^S1>\n\n`'],
  ['\\`<!channel>`', '\\`&lt;!channel>`'],
  ['    <!channel>', '    &lt;!channel>'],
  ['`\ue0006;` <!here>', '`\ue0006;` &lt;!here>'],
  ['@here [x](!channel)', '@\u2060here [x](!\u2060channel)'],
])('Slack is sent %j as %j', (text, sent) => {
  expect(payloadOf({ text, markdown: true }).blocks[0].text).toBe(sent);
});

test('Discord is sent tables as code, and plain text escaped', () => {
  const table = '| a |\n|---|\n| 1 |';
  const sent = contentFor({ text: `Before\n\n${table}\n\nAfter`, markdown: true });
  expect(sent).toBe(`Before\n\n\`\`\`\n${table}\n\`\`\`\n\nAfter`);
  const plain = contentFor({ text: '# /a/__init__ https://a.example/b_c', markdown: false });
  expect(plain).toBe('\\# /a/\\_\\_init\\_\\_ https://a.example/b_c');
});
