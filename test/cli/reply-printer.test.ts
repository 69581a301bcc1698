import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ReplyPrinter } from '../../src/cli/shared/reply-printer.ts';

function printed(events) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    const printer = new ReplyPrinter();
    for (const event of events) printer.show(event);
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}

test('whichever deltas are missed, each message is printed once and whole', () => {
  const piece = fc.record({ text: fc.stringMatching(/^[ab ]{1,3}$/), missed: fc.boolean() });
  fc.assert(
    fc.property(fc.array(fc.array(piece, { minLength: 1 }), { minLength: 1 }), (messages) => {
      const events = [];
      const texts = messages.map((pieces) => {
        let whole = '';
        for (const { text, missed } of pieces) {
          if (!missed) events.push({ type: 'text_delta', offset: whole.length, text });
          whole += text;
        }
        events.push({ type: 'text', text: whole });
        return whole;
      });
      expect(printed(events)).toBe(`${texts.join('\n\n')}\n`);
    }),
    { seed: 1 },
  );
});

test.each([
  ['only trimmed', 'done\n', 'done', 'done\n'],
  ['revised', 'draft', 'final', 'draft\nfinal\n'],
])('a stored message that was %s', (_how, delta, text, output) => {
  const events = [
    { type: 'text_delta', offset: 0, text: delta },
    { type: 'text', text },
  ];
  expect(printed(events)).toBe(output);
});
