// Copies a SQLite database into Postgres, table by table and whatever the tables are, in one
// transaction that commits only if every row reads back the same.
import { hash } from 'node:crypto';
import { type Kysely, sql } from 'kysely';
import { MiB } from '../base/bytes.ts';
import type { Store } from '../core/journal/store.ts';
import { GaryxError } from '../protocol/errors.ts';
import { TAKE_WRITE_LOCK } from './formats/migrations.ts';
import { openMigrated } from './postgres/open.ts';
import { kyselyOn, type Query } from './postgres/pool.ts';
import { FILE_INTAKES } from './tables/intake.ts';

const BYTES_PER_BATCH = 8 * MiB;
const ROWS_PER_BATCH = 200;
/** Tables that a gateway fills just by starting. They do not make a database used. */
const START_UP_TABLES = ['totals', 'tokens', 'accounts'];
const NOT_COPIED = ['migrations', 'nodes', 'stale_passages', 'events_intake', 'tool_calls_intake'];

type Row = Record<string, unknown>;

export interface CopiedTable {
  table: string;
  rows: number;
}

/** The threads, and the folders of automations, become those of the node `nodeId`. */
export async function transfer(source: Store, url: string, nodeId: string): Promise<CopiedTable[]> {
  await source.transaction(async (tables) => {
    for (const statement of FILE_INTAKES) await tables.execute(statement);
  });
  const pool = await openMigrated(url, nodeId);
  try {
    return await pool.withConnection(async (query) => {
      await query(`begin; ${TAKE_WRITE_LOCK}; set local idle_in_transaction_session_timeout = 0`);
      const tables = await tablesOf(source);
      await makeRoom(query, tables);
      const copied: CopiedTable[] = [];
      for (const table of tables) copied.push(await copyTable(source, query, table));
      await assignTo(query, nodeId);
      await query('commit');
      return copied;
    });
  } finally {
    await pool.end();
  }
}

/** In the order of their making, which puts each after those that it refers to. */
async function tablesOf(source: Store): Promise<string[]> {
  const rows = await source.execute<{ name: string }>(`select name from sqlite_schema
    where name in (select name from pragma_table_list where type = 'table')
    and name not like 'sqlite_%' order by rowid`);
  return rows.map(({ name }) => name).filter((name) => !NOT_COPIED.includes(name));
}

async function makeRoom(query: Query, tables: readonly string[]): Promise<void> {
  const inUse = [
    `nodes where node::json->>'state' = 'up'`,
    `tokens where kind = 'member'`,
    ...tables.filter((table) => !START_UP_TABLES.includes(table)),
  ];
  for (const rows of inUse) {
    if ((await query(`select 1 from ${rows} limit 1`)).rowCount === 0) continue;
    throw new GaryxError(
      'conflict',
      `The Postgres database is in use: it has ${rows.split(' ')[0]}. Nothing was copied. ` +
        'Migrate into an empty database, before any node is started on it.',
    );
  }
  for (const table of START_UP_TABLES) await query(`delete from ${table}`);
}

async function copyTable(source: Store, query: Query, table: string): Promise<CopiedTable> {
  const target = kyselyOn(query) as Kysely<unknown> as Kysely<Record<string, Row>>;
  const sent = new Checksum();
  const batchSizes: number[] = [];
  for await (const rows of batchesOf(source, table)) {
    await target.insertInto(table).values(rows).execute();
    sent.add(rows);
    batchSizes.push(rows.length);
  }

  // A new table gives its rows in about the order of their insertion, so the same batches fit.
  const stored = new Checksum();
  await query(`declare copied cursor for select * from ${table}`);
  for (const size of [...batchSizes, 1])
    stored.add((await query(`fetch ${size} from copied`)).rows);
  await query('close copied');
  if (stored.rows !== sent.rows || stored.sum !== sent.sum) {
    const message = `The copy of ${table} differs from the original, so nothing was kept.`;
    throw new GaryxError('storage_failed', message);
  }

  await continueNumbering(target, table);
  return { table, rows: sent.rows };
}

/** SQLite knows the size of a value without reading it. A batch has at least one row. */
async function* batchesOf(source: Store, table: string): AsyncGenerator<Row[]> {
  const columns = await source.execute<{ name: string }>('select name from pragma_table_info(?)', [
    table,
  ]);
  const bytes = columns.map(({ name }) => `coalesce(octet_length("${name}"), 0)`).join(' + ');
  const following = `from ${table} where rowid > ? order by rowid limit ?`;
  for (let last = 0; ; ) {
    const sizes = await source.execute<{ id: number; bytes: number }>(
      `select rowid as id, ${bytes} as bytes ${following}`,
      [last, ROWS_PER_BATCH],
    );
    let total = 0;
    const batch = sizes.filter((row, index) => {
      total += row.bytes;
      return index === 0 || total <= BYTES_PER_BATCH;
    });
    const end = batch.at(-1);
    if (!end) return;
    yield await source.execute<Row>(`select * ${following}`, [last, batch.length]);
    last = end.id;
  }
}

async function continueNumbering(target: Kysely<Record<string, Row>>, table: string) {
  const { rows } = await sql<{ name: string }>`select column_name as name
    from information_schema.columns where table_schema = current_schema()
    and table_name = ${table} and column_default like 'nextval%'`.execute(target);
  for (const { name } of rows) {
    await sql`select setval(pg_get_serial_sequence(${table}, ${name}), max(${sql.ref(name)}))
      from ${sql.table(table)}`.execute(target);
  }
}

async function assignTo(query: Query, nodeId: string): Promise<void> {
  await query('update threads set node_id = $1', [nodeId]);
  // A node that wrote at this address before takes a database that does not know it for a lost one.
  await query(`insert into writers values ($1, 'transfer') on conflict do nothing`, [nodeId]);
  const automations = kyselyOn(query).selectFrom('automations').select(['position', 'automation']);
  for (const { position, automation } of await automations.execute()) {
    const assigned = JSON.stringify({ ...JSON.parse(automation), node_id: nodeId });
    await query('update automations set automation = $1 where position = $2', [assigned, position]);
  }
}

/** Of a table's rows, in whatever order they come. */
class Checksum {
  rows = 0;
  sum = 0n;

  add(rows: readonly Row[]): void {
    for (const row of rows) {
      const cells = Object.values(row).map((cell) =>
        cell instanceof Uint8Array ? hash('sha256', cell) : cell,
      );
      this.sum += BigInt(`0x${hash('sha256', JSON.stringify(cells))}`);
    }
    this.rows += rows.length;
  }
}
