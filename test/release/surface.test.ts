import { expect, test } from 'vitest';
import { releasedSurface, releases } from './releases.ts';
import { breaks, readSurface } from './surface.ts';

test.each(releases())('all that a program could use in release %s is still there', async (name) => {
  expect(breaks(releasedSurface(name), await readSurface())).toEqual([]);
});

const RELEASED = ['body: object', 'body.text: string', 'body.text is required', 'body.to: string'];

test('a line that disappears is a break', () => {
  expect(breaks(RELEASED, RELEASED.slice(0, -1))).toEqual(['gone: body.to: string']);
});

test.each(['body.to', 'body.added'])('requiring %s of a released input is a break', (field) => {
  const line = `${field} is required`;
  expect(breaks(RELEASED, [...RELEASED, line])).toEqual([`new: ${line}`]);
});

test('an optional addition is no break, even if it has required parts', () => {
  const added = ['body.file: object', 'body.file.name: string', 'body.file.name is required'];
  expect(breaks(RELEASED, [...RELEASED, ...added])).toEqual([]);
});

test('an input that becomes optional is no break', () => {
  expect(breaks(RELEASED, RELEASED.toSpliced(2, 1))).toEqual([]);
});
