import { expect, test } from 'vitest';
import { matchesId } from '../../src/protocol/ids.ts';

const ID = 'approval::57e0067d-1111-4222-8333-444444444444';

test.each(['', '5', '57e0067d', 'approval::57', ID])('"%s" matches an id', (typed) => {
  expect(matchesId(ID, typed)).toBe(true);
});

test.each(['a', 'approval', 'approval::', 'run::57', '7e'])('"%s" does not match it', (typed) => {
  expect(matchesId(ID, typed)).toBe(false);
});
