import type { InsertObject } from 'kysely';
import type { Database, Schema } from '../schema.ts';

/** Keeps a statement well under both databases' limits on parameters. */
const ROWS_PER_INSERT = 100;

/** Gives the last row's `rowid` on SQLite, and otherwise 0. */
export async function insertRows<Table extends keyof Schema>(
  db: Database,
  table: Table,
  rows: readonly InsertObject<Schema, Table>[],
): Promise<number> {
  let lastId = 0;
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    const query = db.insertInto(table).values(rows.slice(start, start + ROWS_PER_INSERT));
    lastId = Number((await query.executeTakeFirst()).insertId ?? 0);
  }
  return lastId;
}
