// Fills a gateway's database with copies of rows that it wrote itself.
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';

export function withDatabase({ home }, use) {
  const db = new DatabaseSync(join(home, '.garyx/garyx.db'), { timeout: 60_000 });
  try {
    // The newest rows of calls wait in the intakes, where the copying would not find them.
    db.exec(`begin immediate; insert into events select * from events_intake; delete from events_intake;
      insert into tool_calls select null, * from tool_calls_intake; delete from tool_calls_intake; commit`);
    return use(db);
  } finally {
    db.exec('pragma wal_checkpoint(truncate)');
    db.close();
  }
}

/** Adds `count` copies of a table's newest row. `changes` are SQL, in which `n` counts from 1. */
export function copyRows(db, table, count, changes) {
  const columns = db
    .prepare(`select name from pragma_table_info('${table}') where name != 'position'`)
    .all()
    .map(({ name }) => name);
  db.exec(`with recursive numbers (n) as (select 1 union all select n + 1 from numbers limit ${count}),
      model as materialized (select * from ${table} order by rowid desc limit 1)
    insert into ${table} (${columns})
    select ${columns.map((name) => changes[name] ?? name)} from model, numbers`);
}

export const threadIdOf = (number) => `printf('thread::%036d', ${number})`;

export function addThreads(db, count) {
  copyRows(db, 'threads', count, {
    thread_id: threadIdOf('n'),
    last_seq: '0',
    activity: 'activity + n',
  });
  db.exec(`update totals set total = total + ${count}`);
}
