import { DAY_MS } from '../../../src/base/clock.ts';
import { isObject } from '../../../src/base/json.ts';
import { formatJson, parseJson, stringifyJson } from '../../../src/base/raw-json.ts';
import { formatDuration, oneLine, revealHidden } from '../../../src/base/text.ts';
import type { Person } from '../../../src/protocol/approvals.ts';
import { hostQuestion, qualifiedName } from '../../../src/protocol/words/tool-names.ts';

const HALF_A_YEAR_MS = 182 * DAY_MS;
const GIST_LENGTH = 160;
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

const WHEN = {
  weekday: 'short',
  day: 'numeric',
  month: 'short',
  hour: 'numeric',
  minute: '2-digit',
} as const;

/** A duration, down to milliseconds. */
export function formatSpan(milliseconds: number): string {
  if (milliseconds > 0 && milliseconds < 1) return '<1 ms';
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_950) return `${Number((milliseconds / 1000).toFixed(1))} s`;
  return formatDuration(milliseconds);
}

/** A time of today, or else a date and time. */
export function formatTime(at: string): string {
  const date = new Date(at);
  return (date.toDateString() === new Date().toDateString() ? TIME : DATE_TIME).format(date);
}

/** Such as "Mon 4 Jan, 08:30", with the year if it is far off. */
export function formatDay(at: string, timeZone?: string): string {
  const date = new Date(at);
  const year = Math.abs(date.getTime() - Date.now()) < HALF_A_YEAR_MS ? undefined : 'numeric';
  return date.toLocaleString(undefined, { ...WHEN, year, timeZone });
}

export function formatCount(count: number): string {
  return COMPACT.format(count);
}

export function formatCost(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(share: number): string {
  return `${(share * 100).toFixed(3)}%`;
}

export function toolName(tool: Parameters<typeof qualifiedName>[0]): string {
  return revealHidden(hostQuestion(tool)?.action ?? qualifiedName(tool));
}

export function personName({ channel, sender }: Person): string {
  if (channel === 'api') return sender ?? 'admin';
  return sender ? `${sender} on ${channel}` : channel;
}

/** Arguments on one line, short ones first, to tell a call from its neighbours. */
export function gistOfArguments(value: unknown): string {
  const given = parseJson(stringifyJson(value ?? {}));
  const words = Object.entries(isObject(given) ? given : { '': given }).map(([name, field]) =>
    oneLine(typeof field === 'string' ? field : `${name} ${formatJson(field)}`, GIST_LENGTH),
  );
  const isLong = (word: string) => Number(word.length > GIST_LENGTH / 2);
  const line = words.toSorted((a, b) => isLong(a) - isLong(b)).join(' · ');
  return revealHidden(oneLine(line, GIST_LENGTH));
}
