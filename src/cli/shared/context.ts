import { setFlagsFromString } from 'node:v8';
import { InvalidArgumentError } from 'commander';
import type { GaryxClient, SendMessage } from '../../client/index.ts';
import { locateGateway } from '../../config/access.ts';
import { clientOf } from '../../ops/reach-gateway.ts';
import { parseCommand } from '../../protocol/commands.ts';
import type { IdQuery } from '../../protocol/common.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { uuidOf } from '../../protocol/ids.ts';
import { listAll } from '../../protocol/pages.ts';

const UUID_LENGTH = 36;

/** Nothing is sent until the client is used. */
export function connect(): GaryxClient {
  return clientOf({ ...gatewayAccess(), exactArguments: true });
}

export function gatewayAccess(): { url: string; token: string } {
  // Or `fetch` has its WebAssembly parser optimised, which a short command then waits for to exit.
  setFlagsFromString('--liftoff-only');
  return locateAccess();
}

/** The gateway at GARYX_URL, or else the one of this GARYX_HOME. */
export function locateAccess(): { url: string; token: string } {
  const { GARYX_URL: url, GARYX_TOKEN: token } = process.env;
  if (!url) return { ...locateGateway(process.env), ...(token && { token }) };
  if (!/^https?:\/\/./i.test(url)) {
    throw new GaryxError('invalid_config', 'GARYX_URL must start with http:// or https://.');
  }
  // The token of this home is never sent to another address.
  if (token) return { url, token };
  throw new GaryxError('unauthorized', 'GARYX_URL is set, so set GARYX_TOKEN too, or unset it.');
}

/** The whole id of the thread that `given` names or, with or without `thread::`, begins. */
export function resolveThreadId(client: GaryxClient, given: string): Promise<string> {
  return resolveId(
    'thread',
    given,
    (query) => client.threads.list(query),
    (page) => page.threads.map((thread) => thread.thread_id),
  );
}

/** The thread of a `--thread` option, if it was given. */
export async function threadOption(client: GaryxClient, { threadId }: { threadId?: string }) {
  return threadId === undefined ? undefined : resolveThreadId(client, threadId);
}

/** Has the gateway look up the id that `given` begins, with or without its `kind::`. */
export async function resolveId<Page extends { next_cursor: string | null }>(
  kind: string,
  given: string,
  list: (query: IdQuery) => Promise<Page>,
  idsOf: (page: Page) => string[],
): Promise<string> {
  const start = given.replace(`${kind}::`, '');
  const id_prefix = `${kind}::${start}`;
  // A whole id is left to the gateway, which can say what became of one that is no longer listed.
  if (start.length >= UUID_LENGTH) return id_prefix;
  return pickById(kind, await listAll((query) => list({ ...query, id_prefix }), idsOf), given);
}

/** The one id that `given` begins, with or without its `kind::`. */
export function pickById(kind: string, ids: readonly string[], given: string): string {
  const start = uuidOf(given);
  // An empty start, as from an unset shell variable, must never pick the only one.
  const matches = ids.filter((id) => start && uuidOf(id).startsWith(start));
  const [match] = matches;
  if (match && matches.length === 1) return match;
  throw new GaryxError(
    'not_found',
    match
      ? `${matches.length} ${kind}s have an id that starts with "${given}". Give more of it.`
      : `No ${kind} has the id "${given}". See \`garyx ${kind === 'run' ? 'runs' : `${kind} list`}\`.`,
  );
}

/** An agent has this program too. The check stops a well-meaning one, and is no sandbox. */
export function requirePerson(what: string): void {
  if (!process.env.GARYX_RUN_ID) return;
  throw new GaryxError('forbidden', `${what} is for a person, and not for a run.`);
}

/** A run may use the user's shortcuts. It is refused the gateway's commands, and a CLI's go as text. */
export async function guardCommand(
  client: GaryxClient,
  text: string,
): Promise<Pick<SendMessage, 'as_text'>> {
  const { name } = parseCommand(text);
  if (!name || !process.env.GARYX_RUN_ID) return {};
  const known = (await client.commands.list()).commands.find((command) => command.name === name);
  if (known?.prompt === null) requirePerson(`/${name}`);
  return known ? {} : { as_text: true };
}

/** Gathers the values of an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Parses an option's value as a whole number from 1 to `max`. */
export function wholeNumber(max = Number.MAX_SAFE_INTEGER): (value: string) => number {
  return (value) => {
    if (/^[1-9]\d*$/.test(value) && Number(value) <= max) return Number(value);
    const range = max === Number.MAX_SAFE_INTEGER ? 'above 0' : `from 1 to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}
