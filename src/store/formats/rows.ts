// How a migration reads rows, whose shape only it knows.
import { type Kysely, type RawBuilder, sql } from 'kysely';

export type Db = Kysely<unknown>;

/** The rows of a query that ends in a `where` clause, one at a time. */
export async function* rowsOf<Row>(db: Db, query: RawBuilder<unknown>) {
  for (let last = 0; ; ) {
    const next = sql`${query} and position > ${last} order by position limit 1`;
    const row = await first<Row & { position: number }>(db, next);
    if (!row) return;
    last = row.position;
    yield row;
  }
}

export async function first<Row>(db: Db, query: RawBuilder<unknown>): Promise<Row | undefined> {
  return (await query.execute(db)).rows[0] as Row | undefined;
}
