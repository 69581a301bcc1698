// A released migration is never edited: add another to the end of the list.
import { type CreateTableBuilder, type Kysely, type SqlBool, sql } from 'kysely';
import { GaryxError } from '../../protocol/errors.ts';
import type { Engine } from '../schema.ts';
import { toFormat2 } from './format-2/migration.ts';

type Migration = (db: Kysely<unknown>, engine: Engine) => Promise<void>;

const MIGRATIONS: Migration[] = [createFirstTables, toFormat2];

/** The newest format that this release reads. */
export const FORMAT = MIGRATIONS.length;

/**
 * Postgres's writers take turns, so that a transaction means there what it does on SQLite. Each sees
 * what the last one wrote, whatever the server's default isolation. The server drops one that freezes
 * or vanishes in its turn.
 */
export const TAKE_WRITE_LOCK = `set transaction isolation level read committed;
  set local idle_in_transaction_session_timeout = '5s'; set local tcp_user_timeout = '10s';
  set local tcp_keepalives_idle = '5s'; set local tcp_keepalives_interval = '1s';
  select pg_advisory_xact_lock(hashtext('garyx'))`;

/** Brings the database to the current format in one transaction, or refuses a newer one. */
export async function migrate(db: Kysely<unknown>, engine: Engine): Promise<void> {
  await db.transaction().execute(async (tx) => {
    if (engine === 'postgres') await sql.raw(TAKE_WRITE_LOCK).execute(tx);
    await sql`create table if not exists migrations (version integer primary key)`.execute(tx);
    const newest = sql<{ version: number | null }>`select max(version) as version from migrations`;
    const found = (await newest.execute(tx)).rows[0]?.version ?? 0;
    if (found > MIGRATIONS.length) {
      throw new GaryxError(
        'unavailable',
        `The database is in format ${found}, and this Garyx reads up to ${MIGRATIONS.length}. ` +
          'A newer Garyx wrote it: upgrade, or set GARYX_HOME to another folder. Nothing was changed.',
      );
    }
    if (engine === 'postgres' && found > 0 && found < FORMAT) await beginTeamUpgrade(tx);
    for (const [index, migration] of MIGRATIONS.slice(found).entries()) {
      await migration(tx, engine);
      await sql`insert into migrations (version) values (${found + index + 1})`.execute(tx);
    }
  });
}

/** A running node keeps several connections busy. One that is starting, as this is, has one. */
const RUNNING_NODES = sql<{ name: string }>`select substr(application_name, 7) as name
  from pg_stat_activity where datname = current_database() and application_name like 'garyx %'
  and coalesce(state_change, now()) > now() - interval '1 minute'
  group by application_name having count(*) > 1 order by application_name`;

/** A node of an older release checks the format only as it starts, so it would fail piecemeal. */
async function beginTeamUpgrade(tx: Kysely<unknown>): Promise<void> {
  const names = (await RUNNING_NODES.execute(tx)).rows.map(({ name }) => name);
  if (names.length > 0) {
    throw new GaryxError(
      'conflict',
      `This Garyx must convert the database, which an older one is using on: ${names.join(', ')}. ` +
        'Stop every node, upgrade them all, and then start them. Nothing was changed.',
    );
  }
  // No node waits for the lock now, and a large file takes a while between two statements.
  await sql`set local idle_in_transaction_session_timeout = '1min'`.execute(tx);
}

async function createFirstTables(db: Kysely<unknown>, engine: Engine): Promise<void> {
  const positioned = (table: string, key = 'position') =>
    db.schema
      .createTable(table)
      .addColumn(key, engine === 'sqlite' ? 'integer' : 'bigserial', (c) => c.primaryKey());
  const index = (table: string, name: string, columns: string[]) =>
    db.schema.createIndex(`${table}_${name}`).on(table).columns(columns);
  const isPending = sql<SqlBool>`woken_run_id is null`;

  const statements = [
    positioned('threads')
      .addColumn('thread_id', 'text', (c) => c.notNull().unique())
      .$call(texts('title', 'agent_id', 'workspace_dir', 'workspace_kind', 'session'))
      .$call(texts('created_at', 'updated_at'))
      .$call(counts('followup_chain', 'told_to_wait_seq', 'last_seq'))
      .addColumn('node_id', 'text'),

    db.schema
      .createTable('nodes')
      .addColumn('node_id', 'text', (c) => c.primaryKey())
      .addColumn('term', 'text')
      .$call(counts('holds_threads'))
      .$call(texts('node')),

    db.schema
      .createTable('totals')
      .addColumn('name', 'text', (c) => c.primaryKey())
      .$call(counts('total')),

    positioned('runs')
      .addColumn('run_id', 'text', (c) => c.notNull().unique())
      .$call(ownedByThread)
      .$call(texts('status', 'request', 'result', 'created_at'))
      .$call(counts('queued_seq'))
      .addColumn('idempotency_key', 'text')
      .addColumn('agent_id', 'text')
      .addColumn('started_at', 'text')
      .addColumn('ended_at', 'text'),
    index('runs', 'of_thread', ['thread_id', 'position']),
    index('runs', 'by_key', ['thread_id', 'idempotency_key']).unique(),
    index('runs', 'queued', ['thread_id', 'position']).where(sql<SqlBool>`status = 'queued'`),
    index('runs', 'one_running', ['thread_id']).unique().where(sql<SqlBool>`status = 'running'`),

    db.schema
      .createTable('events')
      .$call(ownedByThread)
      .$call(counts('seq'))
      .$call(texts('event'))
      .addPrimaryKeyConstraint('events_key', ['thread_id', 'seq']),

    positioned('passages', 'passage_id')
      .$call(ownedByThread)
      .$call(counts('seq'))
      .$call(texts('text')),
    index('passages', 'of_thread', ['thread_id']),

    db.schema
      .createTable('receipts')
      .addColumn('key', 'text', (c) => c.primaryKey())
      .$call(texts('reply', 'saved_at')),
    index('receipts', 'by_age', ['saved_at']),

    positioned('tokens')
      .addColumn('token_id', 'text', (c) => c.notNull().unique())
      .addColumn('hash', 'text', (c) => c.notNull().unique())
      .$call(texts('kind', 'created_at'))
      .addColumn('name', 'text')
      .addColumn('expires_at', 'text'),

    db.schema
      .createTable('attachments')
      .addColumn('attachment_id', 'text', (c) => c.primaryKey())
      .$call(ownedByThread)
      .addColumn('content', engine === 'sqlite' ? 'blob' : 'bytea', (c) => c.notNull()),
    index('attachments', 'of_thread', ['thread_id']),

    positioned('followups')
      .addColumn('schedule_id', 'text', (c) => c.notNull().unique())
      .$call(ownedByThread)
      .$call(texts('run_id', 'scheduled_for', 'followup'))
      .addColumn('woken_run_id', 'text')
      .addColumn('watch_state', 'text')
      .addColumn('poll_at', 'text'),
    index('followups', 'to_poll', ['poll_at']).where(sql<SqlBool>`poll_at is not null`),
    index('followups', 'of_thread', ['thread_id', 'woken_run_id', 'position']),
    index('followups', 'of_run', ['run_id']),
    index('followups', 'pending', ['position']).where(isPending),
    index('followups', 'due', ['scheduled_for', 'position']).where(isPending),

    // No foreign key: the audit outlives a deleted thread.
    positioned('tool_calls').$call(
      texts('thread_id', 'run_id', 'server', 'tool', 'outcome', 'started_at', 'call'),
    ),
    ...['thread_id', 'run_id', 'server', 'tool', 'outcome'].map((column) =>
      index('tool_calls', `by_${column}`, [column, 'position']),
    ),

    positioned('approvals')
      .addColumn('approval_id', 'text', (c) => c.notNull().unique())
      .$call(ownedByThread)
      .$call(texts('status', 'approval')),
    index('approvals', 'of_thread', ['thread_id', 'status', 'position']),
    index('approvals', 'by_status', ['status', 'position']),

    // No foreign key: deleting a thread gives no budget back.
    db.schema
      .createTable('usage')
      .$call(texts('day', 'agent_id', 'thread_id'))
      .$call(counts('runs', 'unpriced_runs', 'searches', 'input_tokens', 'output_tokens'))
      .$call(counts('cache_read_tokens', 'cache_write_tokens'))
      .addColumn('cost_usd', 'double precision', (c) => c.notNull())
      .addPrimaryKeyConstraint('usage_key', ['day', 'agent_id', 'thread_id']),

    positioned('automations')
      .addColumn('automation_id', 'text', (c) => c.notNull().unique())
      .addColumn('next_run_at', 'text')
      .$call(texts('automation')),
    index('automations', 'due', ['next_run_at']),
    positioned('activity')
      .addColumn('automation_id', 'text', (c) =>
        c.notNull().references('automations.automation_id').onDelete('cascade'),
      )
      .addColumn('run_id', 'text')
      .$call(texts('entry')),
    index('activity', 'of_automation', ['automation_id', 'position']),

    db.schema
      .createTable('accounts')
      .addColumn('account', 'text', (c) => c.primaryKey())
      .$call(texts('state')),
    positioned('bindings')
      .$call(ownedByThread)
      .$call(texts('account', 'chat'))
      .$call(counts('is_current'))
      .addColumn('creator', 'text'),
    index('bindings', 'of_chat', ['account', 'chat', 'thread_id']).unique(),
    index('bindings', 'of_thread', ['thread_id', 'position']),
    index('bindings', 'of_creator', ['account', 'creator', 'position']),
    positioned('pairings')
      .$call(texts('account', 'sender', 'pairing'))
      .addColumn('expires_at', 'text'),
    index('pairings', 'of_sender', ['account', 'sender']).unique(),

    positioned('inbox')
      .$call(texts('account', 'message_key', 'chat', 'received_at'))
      .addColumn('waiting', 'text'),
    index('inbox', 'by_key', ['account', 'message_key']).unique(),
    index('inbox', 'waiting', ['account', 'chat', 'position']).where(
      sql<SqlBool>`waiting is not null`,
    ),
    db.schema
      .createTable('cursors')
      .$call(texts('account', 'name', 'value', 'moved_at'))
      .addPrimaryKeyConstraint('cursors_key', ['account', 'name']),

    // No foreign key: a reply is still owed when its thread has been deleted.
    positioned('outbox')
      .addColumn('delivery_id', 'text', (c) => c.notNull().unique())
      .$call(texts('account', 'room', 'status', 'created_at', 'outgoing', 'progress'))
      .$call(counts('is_listed'))
      .addColumn('thread_id', 'text')
      .addColumn('ref', 'text')
      .addColumn('content', 'text'),
    index('outbox', 'unsent', ['account', 'room', 'position']).where(
      sql<SqlBool>`status in ('pending', 'sending')`,
    ),
    index('outbox', 'by_ref', ['account', 'ref', 'position']),
  ];
  for (const statement of statements) await statement.execute();
  for (const statement of ENGINE_STATEMENTS[engine]) await statement.execute(db);
  await sql`insert into totals (name, total) values ('threads', 0)`.execute(db);
}

const ENGINE_STATEMENTS = {
  sqlite: [
    sql`create virtual table passage_index using fts5 (text, content = passages,
      content_rowid = passage_id, columnsize = 0, tokenize = 'trigram case_sensitive 1')`,
    sql`create trigger passage_added after insert on passages begin
      insert into passage_index (rowid, text) values (new.passage_id, new.text); end`,
    sql`create trigger passage_removed after delete on passages begin
      insert into passage_index (passage_index, rowid, text)
      values ('delete', old.passage_id, old.text); end`,
  ],
  postgres: [
    sql`create extension if not exists pg_trgm`,
    sql`create index passage_index on passages using gin (text gin_trgm_ops)`,
    sql`create table writers (writer text primary key, last_transaction text not null)`,
    sql`create table bulletins (position bigserial primary key, term text not null,
      news text not null, posted_at timestamptz not null default now())`,
  ],
};

type Table = CreateTableBuilder<string, string>;

function required(type: 'text' | 'bigint', columns: string[]) {
  return (table: Table): Table =>
    columns.reduce((built, column) => built.addColumn(column, type, (c) => c.notNull()), table);
}

const texts = (...columns: string[]) => required('text', columns);
const counts = (...columns: string[]) => required('bigint', columns);

function ownedByThread(table: Table): Table {
  return table.addColumn('thread_id', 'text', (column) =>
    column.notNull().references('threads.thread_id').onDelete('cascade'),
  );
}
