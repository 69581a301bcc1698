// A five-minute wait for a person would squeeze every call around it into one pixel. So the few
// stretches that dwarf the rest of the run, and in which nothing starts or ends, can be folded.
import { DAY_MS } from '../../../src/base/clock.ts';
import { gapsIn, lengthOf, type Span, type Spans } from './spans.ts';

const MIN_FOLD_MS = 5000;
const MAX_FOLDS = 4;
/** How much of the width a fold takes. */
const FOLD_SHARE = 0.15;
/** How much of the width a tick's label needs. */
const TICK_SHARE = 0.12;
const TICK_STEPS_MS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30, 60, 120, 360, 720].map((minutes) => minutes * 60_000),
];

export interface Scale {
  /** A time's place across the chart, from 0 to 1. */
  place(time: number): number;
  ticks: number[];
  folds: Span[];
}

/** The stretches that are worth folding, in order. */
export function foldsOf({ bars, length }: Spans): Span[] {
  if (bars.length === 0) return [];
  const moments = bars
    .flatMap(({ from, to, wait }) => [from, to, wait?.from ?? from, wait?.to ?? to])
    .sort((a, b) => a - b)
    .map((time) => ({ from: time, to: time }));
  const longest = gapsIn(moments, length)
    .sort((a, b) => lengthOf([b]) - lengthOf([a]))
    .slice(0, MAX_FOLDS);

  // Each fold must be longer than all that is left unfolded.
  const count = longest.findLastIndex((stretch, index) => {
    const rest = length - lengthOf(longest.slice(0, index + 1));
    return rest > 0 && lengthOf([stretch]) >= Math.max(MIN_FOLD_MS, rest);
  });
  return longest.slice(0, count + 1).sort((a, b) => a.from - b.from);
}

export function scaleOf(length: number, folds: Span[]): Scale {
  const sharePerMs = (1 - folds.length * FOLD_SHARE) / (length - lengthOf(folds) || 1);
  const place = (time: number) =>
    folds.reduce((share, { from, to }) => {
      const passed = Math.min(Math.max(time, from), to) - from;
      return share + passed * (FOLD_SHARE / (to - from) - sharePerMs);
    }, time * sharePerMs);

  const step = TICK_STEPS_MS.find((ms) => ms * sharePerMs >= TICK_SHARE) ?? DAY_MS;
  const ticks: number[] = [];
  for (const { from, to } of gapsIn(folds, length)) {
    // A label stands to the right of its tick, and must not run into a fold or off the chart.
    const last = to - TICK_SHARE / sharePerMs;
    for (let time = Math.ceil(from / step) * step; time <= last; time += step) ticks.push(time);
  }
  return { place, ticks, folds };
}

/** Short, and exact enough to tell close ticks apart: "200 ms", "4.25 s", "5:01.2", "1:00:30". */
export function tickLabel(time: number): string {
  if (time < 1000) return time === 0 ? '0' : `${time} ms`;
  if (time < 60_000) return `${time / 1000} s`;
  const hours = Math.floor(time / 3_600_000);
  const clock = new Date(time)
    .toISOString()
    .slice(14, -1)
    .replace(/\.?0*$/, '');
  return hours > 0 ? `${hours}:${clock}` : clock.replace(/^0/, '');
}

/** In one unit, since a fold is narrow. */
export function foldLabel({ from, to }: Span): string {
  const seconds = (to - from) / 1000;
  const [size, unit] = seconds < 100 ? [1, 's'] : seconds < 6000 ? [60, 'min'] : [3600, 'h'];
  return `${Number((seconds / size).toPrecision(2))} ${unit}`;
}
