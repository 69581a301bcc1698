// Where a run's time went. Times are milliseconds from the run's start.
import { type Call, callsOf, type Turn } from '../threads/events/turns.ts';

export interface Span {
  from: number;
  to: number;
}

/** One call. It waits for approval, if it must, and then works. */
export interface Bar extends Span {
  call: Call;
  wait?: Span;
  /** None for a call that is still waiting, or was never let through. */
  work?: Span;
}

export interface Spans {
  length: number;
  bars: Bar[];
  /** When the agent sent each of its messages. */
  messages: number[];
  /** These three never overlap, and together they fill the run. Work hides a wait beside it. */
  working: Span[];
  waiting: Span[];
  thinking: Span[];
}

export function spansOf(turn: Turn, now: number): Spans {
  const calls = callsOf(turn);
  const first = turn.start ?? calls[0]?.start ?? turn.end;
  const origin = first ? Date.parse(first.at) : now;
  const timeOf = (event?: { at: string }) =>
    Math.max(0, (event ? Date.parse(event.at) : now) - origin);

  const bars = calls.map((call) => barOf(call, timeOf, timeOf(turn.end)));
  const messages = turn.steps.filter((step) => step.type === 'text').map(timeOf);
  const length = bars.reduce((latest, { to }) => Math.max(latest, to), timeOf(turn.end));

  const working = merge(bars.flatMap(({ work }) => work ?? []));
  const thinking = gapsIn(merge([...working, ...bars.flatMap(({ wait }) => wait ?? [])]), length);
  const waiting = gapsIn(merge([...working, ...thinking]), length);
  return { length, bars, messages, working, waiting, thinking };
}

export function lengthOf(spans: Span[]): number {
  return spans.reduce((sum, { from, to }) => sum + to - from, 0);
}

function barOf(call: Call, timeOf: (event: { at: string }) => number, runEnd: number): Bar {
  const { start, question, answer, end } = call;
  const from = timeOf(start);
  const lastWord = start === question && answer ? timeOf(answer) : runEnd;
  const to = Math.max(from, end ? from + end.duration_ms : lastWord);
  if (!question)
    return { call, from, to, work: end?.outcome === 'denied' ? undefined : { from, to } };

  const within = (time: number) => Math.min(Math.max(time, from), to);
  const wait = { from: within(timeOf(question)), to: answer ? within(timeOf(answer)) : to };
  const ran =
    start !== question && answer?.status.startsWith('allowed') && end?.outcome !== 'denied';
  return { call, from, to, wait, work: ran ? { from: wait.to, to } : undefined };
}

function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else merged.push({ from, to });
  }
  return merged;
}

/** What ordered spans that do not overlap leave free, between 0 and `length`. */
export function gapsIn(spans: Span[], length: number): Span[] {
  return [...spans, { from: length, to: length }]
    .map((next, index) => ({ from: spans[index - 1]?.to ?? 0, to: next.from }))
    .filter(({ from, to }) => to > from);
}
