// Every command takes the start of an id in place of the whole.
import type { GaryxClient } from '../../client/index.ts';
import type { IdQuery } from '../../protocol/common.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { uuidOf } from '../../protocol/ids.ts';
import { listAll } from '../../protocol/pages.ts';

const UUID_LENGTH = 36;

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
