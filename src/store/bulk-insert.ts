import { CompiledQuery, type Insertable } from 'kysely';
import type { Database, Engine, Schema } from './schema.ts';

/** Keeps a statement well under both databases' limits on parameters. */
const ROWS_PER_INSERT = 100;

const statements = new Map<string, string>();

/**
 * For the tables that every tool call writes to, where building the SQL cost as much as running it.
 * All rows of a table must have the same keys, in the same order.
 */
export async function insertAll<Table extends 'events' | 'passages' | 'tool_calls'>(
  db: Database,
  engine: Engine,
  table: Table,
  rows: readonly Insertable<Schema[Table]>[],
): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    const batch = rows.slice(start, start + ROWS_PER_INSERT);
    const shape = `${engine} ${table} ${batch.length}`;
    const statement = statements.get(shape) ?? db.insertInto(table).values(batch).compile().sql;
    statements.set(shape, statement);

    const parameters: unknown[] = [];
    for (const row of batch) parameters.push(...Object.values(row));
    await db.executeQuery(CompiledQuery.raw(statement, parameters));
  }
}
