// A schedule as its form holds it. Every kind keeps what was typed, so switching loses nothing.
import { HOUR_MS } from '../../../src/base/clock.ts';
import { isObject } from '../../../src/base/json.ts';
import { formatJson } from '../../../src/base/raw-json.ts';
import { formatDuration } from '../../../src/base/text.ts';
import type { Automation, Schedule } from '../../../src/client/index.ts';
import { describeTrigger } from '../../../src/protocol/words/schedules.ts';
import { formatDay } from '../lib/format.ts';
import { labelOf } from '../ui/badge.tsx';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

const BLANK = {
  kind: 'daily' as Schedule['kind'],
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  time: '09:00',
  weekdays: [...WEEKDAYS],
  hours: '6',
  expression: '',
  at: '',
  conditions: '',
  server: '',
  tool: '',
  json: '',
  seconds: '300',
};
export type Timing = typeof BLANK;

export function timingOf(automation?: Automation): Timing {
  if (!automation) return BLANK;
  const { schedule, timezone } = automation;
  const timing = { ...BLANK, kind: schedule.kind, timezone };
  switch (schedule.kind) {
    case 'daily':
      return {
        ...timing,
        time: schedule.time.padStart(5, '0'),
        weekdays: schedule.weekdays ?? BLANK.weekdays,
      };
    case 'interval':
      return { ...timing, hours: String(schedule.every_hours) };
    case 'cron':
      return { ...timing, expression: schedule.expression };
    case 'once':
      return { ...timing, at: wallTime(schedule.at, timezone) };
    case 'webhook': {
      const lines = Object.entries(schedule.when ?? {}).flatMap(([path, wanted]) =>
        [wanted].flat().map((value) => `${path} = ${value}`),
      );
      return { ...timing, conditions: lines.join('\n') };
    }
    case 'watch': {
      const { server, tool, every_seconds } = schedule;
      const json = formatJson(schedule.arguments, 2);
      return { ...timing, server, tool, json, seconds: String(every_seconds) };
    }
  }
}

/** Throws, in words for the form, if what was typed makes no schedule. */
export function scheduleOf(timing: Timing): Schedule {
  const { kind } = timing;
  switch (kind) {
    case 'daily': {
      const weekdays = WEEKDAYS.filter((day) => timing.weekdays.includes(day));
      if (weekdays.length === 0) throw new Error('Pick at least one day.');
      const time = required(timing.time, 'a time');
      return { kind, time, ...(weekdays.length < WEEKDAYS.length && { weekdays }) };
    }
    case 'interval':
      if (!(Number(timing.hours) > 0)) throw new Error('Give a number of hours above 0.');
      return { kind, every_hours: Number(timing.hours) };
    case 'cron':
      return { kind, expression: required(timing.expression, 'an expression') };
    case 'once':
      return { kind, at: required(timing.at, 'a date and time') };
    case 'webhook':
      return timing.conditions.trim() ? { kind, when: conditionsIn(timing.conditions) } : { kind };
    case 'watch':
      return {
        kind,
        server: timing.server,
        tool: timing.tool.trim(),
        arguments: objectIn(timing.json),
        every_seconds: Number(timing.seconds),
      };
  }
}

export function describeSchedule({ schedule, timezone }: Automation): string {
  switch (schedule.kind) {
    case 'interval':
      return `Every ${formatDuration(schedule.every_hours * HOUR_MS)}`;
    case 'daily': {
      const days = WEEKDAYS.filter((day) => schedule.weekdays?.includes(day) ?? true);
      const list = days.map(labelOf).join(', ');
      const named = list === 'Mon, Tue, Wed, Thu, Fri' ? 'Weekdays' : list;
      return `${days.length === WEEKDAYS.length ? 'Daily' : named} at ${schedule.time} (${timezone})`;
    }
    case 'cron':
      return `Cron ${schedule.expression} (${timezone})`;
    case 'once':
      return `Once, on ${formatDay(`${wallTime(schedule.at, timezone)}Z`, 'UTC')} (${timezone})`;
    default:
      return `Runs ${describeTrigger(schedule)}`;
  }
}

function required(text: string, what: string): string {
  if (!text.trim()) throw new Error(`Give ${what}.`);
  return text.trim();
}

/** The time that a clock in that zone shows. The Swedish locale writes dates as ISO 8601 does. */
function wallTime(at: string, timeZone: string): string {
  const hasOffset = /(Z|[+-]\d\d:\d\d)$/.test(at);
  const wall = hasOffset ? new Date(at).toLocaleString('sv', { timeZone }) : at;
  return wall.replace(' ', 'T').slice(0, 16);
}

function conditionsIn(text: string): Record<string, string[]> {
  const conditions = new Map<string, string[]>();
  for (const line of text.split('\n').filter((one) => one.trim())) {
    const [path, value] = line.split(/=(.*)/).map((part) => part.trim());
    if (!path || !value) throw new Error(`Write "${line}" as path = value.`);
    conditions.set(path, [...(conditions.get(path) ?? []), value]);
  }
  return Object.fromEntries(conditions);
}

function objectIn(json: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(json.trim() || '{}');
    if (isObject(value)) return value;
  } catch {
    // Text that is not JSON gets the same error as JSON that is not an object.
  }
  throw new Error('The arguments must be a JSON object, such as {"branch": "main"}.');
}
