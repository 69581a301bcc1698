import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkJsonShape } from '../../src/protocol/json/shape.ts';
import { fuzzing, TIMEOUT_MS } from './settings.ts';

const PADDING = ' '.repeat(2000);
const stringUnit = fc.constantFrom(...'"\\[]{},a');

/** Each list or object counts its members, and an empty one counts one. */
function count(value) {
  if (typeof value !== 'object' || value === null) return 0;
  const members = Object.values(value);
  return members.reduce((sum, member) => sum + count(member), members.length || 1);
}

test('values are counted as a parser would, whatever strings hold', { timeout: TIMEOUT_MS }, () => {
  const property = fc.property(fc.array(fc.jsonValue({ stringUnit })), (value) => {
    const text = JSON.stringify(value) + PADDING;
    checkJsonShape(text, count(value));
    expect(() => checkJsonShape(text, count(value) - 1)).toThrow('values');
  });
  fc.assert(property, fuzzing(500));
});

test('nesting may reach the limit, and not pass it', () => {
  const check = (depth) => checkJsonShape('['.repeat(depth) + ']'.repeat(depth) + PADDING, 1e6);
  check(512);
  expect(() => check(513)).toThrow('512 levels');
});
