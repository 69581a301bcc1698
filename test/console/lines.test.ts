import { createPatch } from 'diff';
import { expect, test } from 'vitest';
import { linesOf, partsOf } from '../../console/src/changes/lines.ts';

const linesBetween = (before, after) =>
  linesOf(createPatch('f', before, after, '', '', { context: 1 }));
const marked = (line) =>
  partsOf(line)
    .map(({ text, isMarked }) => (isMarked ? `[${text}]` : text))
    .join('');

test('lines are numbered across hunks, and what lies between is counted', () => {
  const lines = linesBetween('a\nb\nc\nd\ne\nf\ng\nh', 'new\na\nb\nc\nd\ne\nf\ng\n');
  expect(lines.map(({ kind, number, text }) => [kind, number, text])).toEqual([
    ['added', 1, 'new'],
    ['kept', 2, 'a'],
    ['note', undefined, '5 unchanged lines'],
    ['kept', 8, 'g'],
    ['removed', 8, 'h'],
    ['note', undefined, 'No newline at end of file'],
  ]);
});

test('the words that changed are marked, and a line ending only where it is the change', () => {
  expect(linesBetween('let a = 1\r\nother\r\n', 'let b = 1\r\nunlike\r\n').map(marked)).toEqual([
    'let [a] = 1',
    'other',
    'let [b] = 1',
    'unlike',
  ]);
  expect(linesBetween('same\n', 'same\r\n').map(marked)).toEqual(['same', 'same[\r]']);
});

test('a change of mode is told, though it has no lines', () => {
  const patch = 'diff --git a/x b/x\nold mode 100644\nnew mode 100755\n';
  expect(linesOf(patch)).toEqual([{ kind: 'note', text: 'Mode 100644 → 100755' }]);
});
