import { expect, test } from 'vitest';
import { MiB } from '../../src/base/bytes.ts';
import { Allowance, MAX_WAIT_MS, SLOWEST_PACE } from '../../src/net/bodies/allowance.ts';
import { TestClock } from '../support/clock.ts';

function setUp() {
  const clock = new TestClock();
  const allowance = new Allowance(clock);
  const claim = (mebibytes, more = {}) =>
    allowance.claim({ bytes: mebibytes * MiB, received: () => 0, ...more });
  return { clock, claim };
}

const areIn = (...shares) =>
  Promise.all(shares.map(({ granted }) => Promise.race([granted, false]).then((it) => it ?? true)));

test('a body with no room waits until another is released, and one that fits passes it', async () => {
  const { claim } = setUp();
  const [first, waiting, passing] = [64, 32, 16].map((size) => claim(size));
  expect(await areIn(first, waiting, passing)).toEqual([true, false, true]);
  first.release();
  expect(await areIn(waiting)).toEqual([true]);
});

test('a body of unknown length gives back what it turned out not to need', async () => {
  const { claim } = setUp();
  const [first, second] = [claim(64), claim(64)];
  first.settle(MiB);
  expect(await areIn(second)).toEqual([true]);
});

test("one owner's calls leave room for others", async () => {
  const { claim } = setUp();
  const owner = {};
  const shares = [claim(20, { owner }), claim(20, { owner }), claim(60, { owner: {} })];
  expect(await areIn(...shares)).toEqual([true, false, true]);
});

test('a slow sender is refused only while others wait, and one that keeps pace never is', () => {
  const { clock, claim } = setUp();
  const slow = claim(40);
  const steady = claim(40, { received: () => (clock.now() / SLOWEST_PACE.ms) * 2 * MiB });
  clock.advance(5 * SLOWEST_PACE.ms);
  expect(slow.refused.aborted).toBe(false);
  claim(1);
  clock.advance(SLOWEST_PACE.ms);
  expect([slow.refused.aborted, steady.refused.aborted]).toEqual([true, false]);
});

test('a body that finds no room for two minutes is told so, and a call that waits is left alone', () => {
  const { clock, claim } = setUp();
  const [call, waiting] = [claim(64), claim(32)];
  call.settle(64 * MiB);
  clock.advance(MAX_WAIT_MS);
  expect([call.refused.aborted, waiting.refused.reason.code]).toEqual([false, 'unavailable']);
});
