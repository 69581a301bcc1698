import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatJson, parseJson, RawJson, stringifyJson } from '../../src/base/raw-json.ts';
import { jsonText } from '../support/json-text.ts';

const { value: text } = jsonText();
const keepAll = () => 'raw';
const settings = { seed: 1, numRuns: 1000 };

function outcomeOf(parse) {
  try {
    return JSON.stringify(parse());
  } catch (error) {
    return error.name;
  }
}

test('a kept part is written out exactly as it was read', () => {
  const property = fc.property(text, (part) => {
    const whole = `{"kept":${part}}`;
    expect(stringifyJson(parseJson(whole, keepAll))).toBe(whole);
  });
  fc.assert(property, settings);
});

test('the reader takes and refuses what JSON.parse does, and finds the same value', () => {
  const damage = fc.constantFrom('', '', ...',:"\\{}[]0-.e\n\0x');
  const property = fc.property(text, fc.nat(), fc.nat(1), damage, (part, seed, cut, put) => {
    const at = seed % (part.length + 1);
    const whole = `{"a":${part.slice(0, at)}${put}${part.slice(at + cut)}}`;
    const expected = outcomeOf(() => JSON.parse(whole));
    expect(outcomeOf(() => parseJson(whole))).toBe(expected);
    expect(outcomeOf(() => parseJson(whole, keepAll))).toBe(expected);
  });
  fc.assert(property, { ...settings, numRuns: 3000 });
});

test('a number stays text only if JavaScript would write it another way', () => {
  const odd = ['1234567890123456789', '1.0', '-0', '1e400'];
  expect(parseJson(`[7, 0.5, ${odd}]`)).toEqual([7, 0.5, ...odd.map((it) => new RawJson(it))]);
});

test('no depth is too much to read and write', () => {
  const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
  expect(stringifyJson(parseJson(deep))).toBe(deep);
});

test('people are shown what JSON.stringify would show', () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 5 }), fc.nat(2), (value, indent) => {
    expect(formatJson(value, indent)).toBe(JSON.stringify(value, null, indent));
  });
  fc.assert(property, settings);
});

test('people are shown every digit and key, and no command that hides in escapes', () => {
  const written = new RawJson('{ "2": 1234567890123456789,\n"1": "\\u0072m", "1": 1.0 }');
  expect(formatJson(written)).toBe('{"2":1234567890123456789,"1":"rm","1":1.0}');
});
