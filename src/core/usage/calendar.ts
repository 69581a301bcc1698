import { Cron } from 'croner';
import { DAY_MS } from '../../base/clock.ts';
import type { Config } from '../../config/schema/config.ts';

export interface Day {
  /** YYYY-MM-DD. */
  date: string;
  timezone: string;
  endsAt: number;
}

/** Says what day it is for the gateway. Working that out is slow, so it is done once a day. */
export class Calendar {
  #today: Day | undefined;
  #knownSince = 0;

  dayAt(time: number, config: Config): Day {
    const timezone = timezoneOf(config);
    const known = this.#today;
    if (known?.timezone === timezone && time >= this.#knownSince && time < known.endsAt) {
      return known;
    }

    // This locale writes dates as ISO 8601 does.
    const date = new Date(time).toLocaleDateString('sv', { timeZone: timezone });
    const midnight = new Cron('0 0 * * *', { timezone }).nextRun(new Date(time));
    this.#today = { date, timezone, endsAt: midnight?.getTime() ?? time + DAY_MS };
    this.#knownSince = time;
    return this.#today;
  }
}

let systemTimezone: string | undefined;

export function timezoneOf(config: Config): string {
  systemTimezone ??= Intl.DateTimeFormat().resolvedOptions().timeZone;
  return config.gateway.timezone ?? systemTimezone ?? 'UTC';
}

export function daysBefore(date: string, count: number): string {
  return new Date(Date.parse(date) - count * DAY_MS).toISOString().slice(0, 10);
}
