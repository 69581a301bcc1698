// SQLite writes a whole page for each place in an index that a commit touches, and every thread and
// run has places of its own. With many runs calling at once, that would be four pages a call. So a
// call's events and audit row first go to the end of an intake, a table with no index, and are
// filed from there a thousand at a time.
//
// A reader sees a table and its intake as one, and so never has to write. Whatever deletes from the
// table files its intake first. Postgres logs rows and not pages, so it has no intakes.

import { type InsertObject, type Selectable, sql } from 'kysely';
import type { Database, Engine, Schema } from '../schema.ts';
import { insertRows } from './insert.ts';

/** Every read of the table scans them all. */
export const MAX_UNFILED = 1000;

/** Each intake's rows, as they will be once they are filed. */
const UNFILED = {
  events: 'select * from events_intake',
  // Without the cast, SQLite would read both tables whole instead of merging them in order.
  tool_calls: `select cast((select coalesce(max(position), 0) from tool_calls) + rowid as integer), *
    from tool_calls_intake`,
};

type Name = keyof typeof UNFILED;

export const FILE_INTAKES = (Object.keys(UNFILED) as Name[]).flatMap(filingOf);

export function intakeOf<Table extends Name>(table: Table, db: Database, engine: Engine) {
  const hasIntake = engine === 'sqlite';
  const file = async () => {
    if (hasIntake) for (const statement of filingOf(table)) await sql.raw(statement).execute(db);
  };
  return {
    file,

    /** The table's rows, filed or not, to select from. */
    allRows: () =>
      sql
        .raw<Selectable<Schema[Table]>>(
          hasIntake ? `(select * from ${table} union all ${UNFILED[table]})` : table,
        )
        .as(table),

    async insert(rows: readonly InsertObject<Schema, Table>[]): Promise<void> {
      const target = hasIntake ? (`${table}_intake` as Table) : table;
      // An intake is emptied whole, so its last row's id is the number of its rows.
      if ((await insertRows(db, target, rows)) >= MAX_UNFILED) await file();
    },
  };
}

function filingOf(table: Name): string[] {
  return [`insert into ${table} ${UNFILED[table]}`, `delete from ${table}_intake`];
}
