import { InvalidArgumentError } from 'commander';
import { GaryxClient } from '../client/index.ts';
import { locateGateway } from '../config/access.ts';
import { GaryxError } from '../protocol/errors.ts';
import { MAX_PAGE_SIZE } from '../protocol/limits.ts';

const THREAD_PREFIX = 'thread::';
const UUID_LENGTH = 36;

/** A client for the gateway of this GARYX_HOME. Nothing is sent until it is used. */
export function connect(): GaryxClient {
  return new GaryxClient(locateGateway(process.env));
}

/** The whole id of the thread that `given` names or, with or without `thread::`, begins. */
export async function resolveThreadId(client: GaryxClient, given: string): Promise<string> {
  const start = given.startsWith(THREAD_PREFIX) ? given.slice(THREAD_PREFIX.length) : given;
  if (start.length >= UUID_LENGTH) return THREAD_PREFIX + start;

  const matches: string[] = [];
  const list = (cursor?: string) => client.threads.list({ cursor, limit: MAX_PAGE_SIZE });
  for await (const { threads } of client.pages(list)) {
    const ids = threads.map((thread) => thread.thread_id);
    // An empty start, as from an unset shell variable, must never pick the only thread.
    matches.push(...ids.filter((id) => start && id.startsWith(THREAD_PREFIX + start)));
  }
  const [match] = matches;
  if (match && matches.length === 1) return match;
  throw new GaryxError(
    'not_found',
    match
      ? `${matches.length} threads have an id that starts with "${given}". Give more of it.`
      : `No thread has the id "${given}". See \`garyx thread list\`.`,
  );
}

/** Parses an option's value as a whole number from 1 to `max`. */
export function wholeNumber(max = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    if (/^[1-9]\d*$/.test(value) && Number(value) <= max) return Number(value);
    const range = max === Number.MAX_SAFE_INTEGER ? 'above 0' : `from 1 to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}
