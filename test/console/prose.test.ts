import { expect, test } from 'vitest';
import { proseOf } from '../../console/src/ui/markdown/prose.ts';
import { oneLine } from '../../src/base/text.ts';

test.for([
  [
    '# Done\nIt was `a_b`, **twice** &amp; [more](https://x.test).',
    'Done It was a_b, twice & more.',
  ],
  ['Fixed:\n\n- one\n- two\n\n```ts\nlet a;\n```\n\nBye', 'Fixed: • one • two Bye'],
  ['Tests ~~pass~~ fail in <main>', 'Tests ~~pass~~ fail in <main>'],
  ['```\nonly code\n```', '``` only code ```'],
])('%j reads as %j', ([markdown, prose]) => {
  expect(oneLine(proseOf(markdown), 200)).toBe(prose);
});
