import { expect, test } from 'vitest';
import { describeFailure } from '../../src/providers/failures.ts';

test("a CLI's long error is not cut in the middle of a word, which may be a secret", () => {
  const cause = `${'no '.repeat(195)}key=canary-4f9a1c77e2-4f9a1c77e2`;
  expect(describeFailure({ name: 'A CLI' }, { kind: 'agent_error', cause })).toMatch(/ key=…$/);
});
