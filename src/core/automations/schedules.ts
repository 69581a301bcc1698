// When an automation is due. Times are epoch milliseconds.

import { Cron } from 'croner';
import { HOUR_MS } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import type { Automation, Schedule, Trigger } from '../../protocol/automations.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { isTrigger } from '../../protocol/words/schedules.ts';

/** Each step of a calendar costs a fraction of a millisecond, so a long absence is not counted out. */
const MOST_MISSES_COUNTED = 1000;
const LOCAL_OR_OFFSET_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;

type Timing = Pick<Automation, 'schedule' | 'timezone'>;

/** Gives the first time after the one given, if there is one. */
type Stepper = (after: number) => number | undefined;

/** The first time after `now`. A schedule that has none, or makes no sense, is refused. */
export function firstTime(timing: Timing, now: number): number {
  let first: number | undefined;
  try {
    first = stepperOf(timing)(now);
  } catch (error) {
    const cause = messageOf(error).replace(/^Cron\w*: |\.$/g, '');
    throw new GaryxError('invalid_request', `The schedule cannot be used: ${cause}.`);
  }
  if (first !== undefined) return first;
  throw new GaryxError(
    'invalid_request',
    'The schedule has no time in the future. Check its date.',
  );
}

export function timesFrom(timing: Timing, first: number | undefined, count: number): number[] {
  const step = stepperOf(timing);
  const times: number[] = [];
  for (let time = first; time !== undefined && times.length < count; time = step(time)) {
    times.push(time);
  }
  return times;
}

/** For a time that has come: how many more have passed by `now`, and the first that has not. */
export function catchUp(timing: Timing, due: number, now: number) {
  const { schedule } = timing;
  if (schedule.kind === 'interval') {
    const interval = Math.round(schedule.every_hours * HOUR_MS);
    const missed = Math.floor((now - due) / interval);
    return { missed, next: due + (missed + 1) * interval };
  }

  const step = stepperOf(timing);
  let next = step(due);
  let missed = 0;
  while (next !== undefined && next <= now) {
    missed++;
    next = step(missed < MOST_MISSES_COUNTED ? next : now);
  }
  return { missed, next };
}

function stepperOf({ schedule, timezone }: Timing): Stepper {
  if (isTrigger(schedule)) return () => undefined;
  if (schedule.kind === 'interval') {
    return (after) => after + Math.round(schedule.every_hours * HOUR_MS);
  }
  const cron = new Cron(patternOf(schedule), { timezone });
  return (after) => cron.nextRun(new Date(after))?.getTime();
}

function patternOf(schedule: Exclude<Schedule, { kind: 'interval' | Trigger }>): string {
  switch (schedule.kind) {
    case 'daily': {
      const [hour, minute] = schedule.time.split(':');
      return `${minute} ${hour} * * ${schedule.weekdays?.join(',') ?? '*'}`;
    }
    case 'cron':
      return schedule.expression;
    case 'once':
      if (!isRealTime(schedule.at)) throw new Error('give a time such as 2027-03-01T09:30');
      return schedule.at.replace(' ', 'T');
  }
}

/** `Date` takes 30 February for 2 March, so the date must come back as it went in. */
function isRealTime(text: string): boolean {
  const date = text.slice(0, 10);
  if (!LOCAL_OR_OFFSET_TIME.test(text) || Number.isNaN(Date.parse(text))) return false;
  return new Date(date).toISOString().startsWith(date);
}
