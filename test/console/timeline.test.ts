import fc from 'fast-check';
import { expect, test } from 'vitest';
import { callsOf, stateOf, statusOf, turnsOf } from '../../console/src/threads/events/turns.ts';
import { foldsOf, scaleOf, tickLabel } from '../../console/src/timeline/scale.ts';
import { lengthOf, spansOf } from '../../console/src/timeline/spans.ts';

/** Events from `[milliseconds, type, fields]`, of the run "a" unless they say otherwise. */
function eventsOf(entries) {
  return entries
    .toSorted(([a], [b]) => a - b)
    .map(([ms, type, fields], index) => ({
      seq: index + 1,
      at: new Date(ms).toISOString(),
      run_id: 'a',
      type,
      ...fields,
    }));
}

function call(id, from, to, { answeredAt, status = 'allowed' } = {}) {
  const subject = { call_id: id, server: 'ci', tool: 'deploy', arguments: { id } };
  const approval = [
    [from, 'approval_requested', { approval_id: id, ...subject }],
    [answeredAt, 'approval_resolved', { approval_id: id, status }],
  ];
  return [
    [from, 'tool_started', subject],
    ...(answeredAt === undefined ? [] : approval),
    [to, 'tool_ended', { call_id: id, duration_ms: to - from, outcome: 'ok' }],
  ];
}

function spansOfRun(length, calls) {
  const [turn] = turnsOf(eventsOf([[0, 'run_started'], ...calls.flat(), [length, 'run_ended']]));
  return spansOf(turn, 0);
}

test("neither a client's calls nor a late undo make a run", () => {
  const ofClient = call('c', 0, 5).map(([ms, type, fields]) => [
    ms,
    type,
    { ...fields, run_id: 'connection::1' },
  ]);
  const turns = turnsOf(eventsOf([...ofClient, [6, 'run_undone']]));
  expect(turns.filter(({ runId }) => runId !== null)).toEqual([]);
  expect(turns.flatMap(callsOf).map(stateOf)).toEqual(['ok']);
});

test('queued runs keep their own steps, and a steered message joins the run that took it', () => {
  const turns = turnsOf(
    eventsOf([
      [0, 'run_queued'],
      [1, 'run_started'],
      [2, 'run_queued', { run_id: 'queued' }],
      [3, 'run_queued', { run_id: 'steered' }],
      [4, 'run_ended', { run_id: 'steered', joined_run_id: 'a' }],
      [5, 'text'],
      [6, 'run_ended', { status: 'completed', joined_run_id: null }],
      [7, 'followup_cancelled'],
      [8, 'from_a_later_release'],
    ]),
  );
  expect(turns.map(({ runId, steps }) => [runId, steps.map(({ type }) => type)])).toEqual([
    ['a', ['run_queued', 'text']],
    ['queued', []],
    [null, ['followup_cancelled']],
    [null, []],
  ]);
  expect(turns.slice(0, 2).map(statusOf)).toEqual(['completed', 'queued']);
});

test('a question about a tool that the CLI never reported is a call of its own', () => {
  const question = [1, 'approval_requested', { approval_id: 'x', server: null, tool: 'shell' }];
  const answer = [5, 'approval_resolved', { approval_id: 'x', status: 'denied' }];
  const statesAfter = (...entries) => callsOf(turnsOf(eventsOf(entries))[0]).map(stateOf);
  expect(statesAfter(question)).toEqual(['waiting']);
  expect(statesAfter(question, answer)).toEqual(['denied']);
});

test('parallel calls count once, and a wait counts only while nothing else works', () => {
  const { working, waiting, thinking } = spansOfRun(1000, [
    call('a', 100, 300),
    call('b', 200, 400),
    call('c', 350, 800, { answeredAt: 700 }),
    call('d', 850, 900, { answeredAt: 900, status: 'denied' }),
  ]);
  expect([working, waiting, thinking].map(lengthOf)).toEqual([400, 350, 250]);
});

test('only stretches that dwarf the rest of the run are folded', () => {
  const twoWaits = [
    call('a', 1000, 302_000, { answeredAt: 301_000 }),
    call('b', 303_000, 604_000, { answeredAt: 603_000 }),
  ];
  expect(foldsOf(spansOfRun(605_000, twoWaits))).toEqual([
    { from: 1000, to: 301_000 },
    { from: 303_000, to: 603_000 },
  ]);
  const even = [1, 3, 5, 7].map((n) => call(`c${n}`, n * 10_000, (n + 1) * 10_000));
  expect(foldsOf(spansOfRun(90_000, even))).toEqual([]);
  expect(foldsOf(spansOfRun(3000, [call('a', 10, 2990)]))).toEqual([]);
});

test('any run is accounted for in full, and drawn in order within the chart', () => {
  const span = fc.oneof(fc.nat(50), fc.nat(5000), fc.nat(5_000_000));
  const property = fc.property(
    fc.array(fc.tuple(span, span, span), { maxLength: 8 }),
    span,
    (shapes, tail) => {
      const calls = shapes.map(([from, wait, work], index) =>
        call(`c${index}`, from, from + wait + work, wait % 2 ? { answeredAt: from + wait } : {}),
      );
      const length = Math.max(1, ...shapes.map(([from, wait, work]) => from + wait + work)) + tail;
      const spans = spansOfRun(length, calls);
      expect(lengthOf([...spans.working, ...spans.waiting, ...spans.thinking])).toBe(length);

      const { place, ticks } = scaleOf(length, foldsOf(spans));
      expect(place(0)).toBeCloseTo(0);
      expect(place(length)).toBeCloseTo(1);
      expect(ticks.length).toBeLessThan(12);
      for (const { from, to } of spans.bars) expect(place(to)).toBeGreaterThanOrEqual(place(from));
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('ticks that follow a long fold are short and distinct', () => {
  const times = [0, 200, 4250, 60_000, 600_000, 301_200, 301_400, 3_630_000];
  expect(times.map(tickLabel).join(', ')).toBe(
    '0, 200 ms, 4.25 s, 1:00, 10:00, 5:01.2, 5:01.4, 1:00:30',
  );
});
