import { expect, test } from 'vitest';
import { AgentConfig } from '../../../src/config/schema/agents.ts';
import { RunFailure } from '../../../src/core/agents/provider.ts';
import { Watchdog } from '../../../src/core/agents/watchdog.ts';
import { TestClock } from '../../support/clock.ts';

const RETRY = { type: 'retry', failure: new RunFailure('network', 'No answer.') };

/** Plays events and pauses, given in seconds, and gives the kind of failure that they lead to. */
function outcomeOf(...steps) {
  const clock = new TestClock();
  const limits = { stall_seconds: 10, outage_seconds: 60 };
  let kind;
  const watchdog = new Watchdog({
    agent: AgentConfig.parse({ provider_type: 'claude_code', command: 'claude', ...limits }),
    clock,
    isWaiting: () => false,
    isPaused: () => false,
    onFailure(failure) {
      kind = failure.kind;
    },
  });
  for (const step of steps) {
    if (typeof step === 'number') clock.advance(step * 1000);
    else watchdog.note(step);
  }
  return kind;
}

test('a CLI that waits to retry has not stalled', () => {
  expect(outcomeOf(RETRY, 59)).toBeUndefined();
});

test('further retries and notices do not put off the deadline of an outage', () => {
  expect(outcomeOf(RETRY, 30, { type: 'notice' }, RETRY, 30)).toBe('network');
});

test('each outage of a run has the whole of outage_seconds', () => {
  expect(outcomeOf(RETRY, 59, { type: 'activity' }, RETRY, 59)).toBeUndefined();
});

test('once the model has answered, silence is a stall again', () => {
  expect(outcomeOf(RETRY, 30, { type: 'activity' }, 11)).toBe('stalled');
});

test("a retry's own limit on silence is counted from the latest retry", () => {
  const retry = { ...RETRY, maxSilenceMs: 20_000 };
  expect(outcomeOf(retry, 19, retry, 19)).toBeUndefined();
  expect(outcomeOf(retry, 19, retry, 21)).toBe('network');
});

test('a run whose time is up while its CLI retries fails for the cause of the retries', () => {
  const work = Array.from({ length: 359 }, () => [10, { type: 'activity' }]).flat();
  expect(outcomeOf(...work, RETRY, 10)).toBe('network');
  expect(outcomeOf(...work, 10)).toBe('timed_out');
});
