import type { InsertObject } from 'kysely';
import type { Database, Schema } from '../schema.ts';

/** Keeps a statement well under both databases' limits on parameters. */
const ROWS_PER_INSERT = 100;

export async function insertRows<Table extends keyof Schema>(
  db: Database,
  table: Table,
  rows: readonly InsertObject<Schema, Table>[],
): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    await db
      .insertInto(table)
      .values(rows.slice(start, start + ROWS_PER_INSERT))
      .execute();
  }
}
