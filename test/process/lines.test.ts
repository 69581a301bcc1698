import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from '../../src/process/lines.ts';

function split(chunks, maxBytes) {
  const seen = [];
  const splitter = new LineSplitter({
    maxBytes,
    onLine: (line) => seen.push(line),
    onOversized: (line) => seen.push(line),
  });
  for (const chunk of chunks) splitter.push(Buffer.from(chunk));
  splitter.end();
  return seen;
}

function cutAt(bytes, points) {
  const edges = [0, ...points.map((n) => n % (bytes.length + 1)).sort((a, b) => a - b)];
  return edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
}

const line = fc
  .string({ unit: 'binary', maxLength: 30 })
  .map((text) => text.replace(/[\r\n]/g, ''));

test('lines come out whole wherever the bytes are cut, and a long one costs only itself', () => {
  const property = fc.property(
    fc.array(line),
    fc.array(fc.nat()),
    fc.integer({ min: 1, max: 100 }),
    (lines, points, maxBytes) => {
      const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(''));
      const expected = lines.map((text) => {
        const size = Buffer.byteLength(text);
        return size > maxBytes ? expect.objectContaining({ bytes: size }) : text;
      });
      expect(split(cutAt(bytes, points), maxBytes)).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('only a line feed ends a line, with or without a carriage return', () => {
  expect(split(['a\u2028b\u0085c\rd\r', '\n\nlast'], 100)).toEqual([
    'a\u2028b\u0085c\rd',
    '',
    'last',
  ]);
});

test('both ends of an oversized line are kept, and nothing between', () => {
  const [{ head, tail, bytes }, next] = split(
    ['<', 'x'.repeat(9000), 'y'.repeat(9000), '>\nok'],
    5000,
  );
  expect([head, tail, bytes]).toEqual([`<${'x'.repeat(1023)}`, `${'y'.repeat(1023)}>`, 18_002]);
  expect(next).toBe('ok');
});
