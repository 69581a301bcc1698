// A thread is deleted at once by a mark, which hides it. Its rows are then removed in slices, since
// one statement for all of them would hold up every other writer, and on SQLite the event loop.
import { type Kysely, type SqlBool, sql } from 'kysely';
import { KiB } from '../../base/bytes.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import type { Database } from '../schema.ts';
import { keysOfPage } from './paging.ts';

/** What is not listed goes with the thread's own row, and so must be small. */
const OWNED = [
  // Taking a text out of the search index costs far more than removing it.
  { table: 'passages', key: 'passage_id', weigh: ['text'], maxBytes: 128 * KiB },
  { table: 'events', key: 'seq', weigh: ['event'] },
  { table: 'runs', key: 'position', weigh: ['request', 'result'] },
  { table: 'approvals', key: 'position', weigh: ['approval'] },
  { table: 'followups', key: 'position', weigh: ['followup'] },
];

/** For a query of any table that has a `thread_id`. */
export function isNotDeleted(table: string) {
  return sql<SqlBool>`${sql.ref(`${table}.thread_id`)} not in
    (select thread_id from threads where deleted_at is not null)`;
}

/** Removes a slice of a deleted thread's rows, or at last its own. False if nothing is left. */
export async function removeSlice(
  db: Database,
  threadId: string,
  keepSite = false,
): Promise<boolean> {
  const anyTable = db as Kysely<unknown> as Kysely<Record<string, Record<string, number>>>;
  const isOwned = sql<SqlBool>`thread_id = ${threadId}`;
  for (const { table, ...slice } of OWNED) {
    const rows = anyTable.selectFrom(table).selectAll().where(isOwned);
    const { keys } = await keysOfPage(rows, { ...slice, order: 'oldest', limit: MAX_PAGE_SIZE });
    const last = keys.at(-1);
    if (last === undefined) continue;
    await anyTable.deleteFrom(table).where(isOwned).where(slice.key, '<=', last).execute();
    return true;
  }
  await db.deleteFrom('repeats').where('subject', '=', threadId).execute();
  const blank = { title: 'null', folded_title: '', session: 'null', last_run: 'null' };
  const last = keepSite
    ? db.updateTable('threads').set(blank).where(isOwned)
    : db.deleteFrom('threads').where(isOwned);
  await last.execute();
  return false;
}
