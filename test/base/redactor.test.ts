import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/base/redactor.ts';

function redactorOf(...secrets) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor;
}

test('a secret goes as written, inside JSON and inside a URL', () => {
  const secret = 'pa"ss/w rd+1';
  const text = `${secret} ${JSON.stringify(secret)} ?key=${encodeURIComponent(secret)}`;
  expect(redactorOf(secret).text(text)).toBe('[redacted] "[redacted]" ?key=[redacted]');
});

test('a secret that contains another goes whole', () => {
  expect(redactorOf('abcdefgh', 'abcdefgh-ijkl').text('abcdefgh-ijkl')).toBe('[redacted]');
});

test('keys and nested strings are redacted, and clean parts are not copied', () => {
  const clean = { list: [1, null, 'plain'] };
  const value = { clean, 'canary-1234': [{ note: 'a canary-1234 b' }] };
  const redacted = redactorOf('canary-1234').json(value);
  expect(redacted).toEqual({ clean, '[redacted]': [{ note: 'a [redacted] b' }] });
  expect(redacted.clean).toBe(clean);
});

test('streamed text comes out as it would whole, wherever it is cut', () => {
  const secret = 'abababXYab';
  const redactor = redactorOf(secret);
  const word = fc.constantFrom(secret, 'ab', 'abababX', 'Y', ' ');
  const property = fc.property(fc.array(word), fc.integer({ min: 1, max: 12 }), (words, size) => {
    const text = `${words.join('')}.`;
    const pieces = text.match(new RegExp(`.{1,${size}}`, 'g'));
    expect(pieces.map(redactor.stream()).join('')).toBe(redactor.text(text));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
