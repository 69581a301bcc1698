// Only this folder knows the SQLite driver. Its API is that of `node:sqlite`.

import { existsSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from 'kysely';
import { MiB } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import type { Logger } from '../../base/logger.ts';
import { linkTarget, syncToDisk } from '../../config/file.ts';
import type { Store } from '../../core/journal/store.ts';
import { GaryxError, storageFailed } from '../../protocol/errors.ts';
import { ownLoopTurn } from '../../system/loop-turn.ts';
import { migrate } from '../formats/migrations.ts';
import type { Schema } from '../schema.ts';
import { tablesOn } from '../tables/tables.ts';
import { canShrink, makeShrinkable, reclaim } from './space.ts';

const MAX_CACHED_STATEMENTS = 500;
/** SQLite's default. */
const LOG_PAGES = 1000;
const SLOW_TO_REWRITE_BYTES = 64 * MiB;
const RESULT_CODES = { busy: 5, readOnly: 8, io: 10, full: 13 };

/** `inspect` runs under the lock, before anything is made or changed, and may refuse. */
export async function openSqliteStore(
  path: string,
  log?: Logger,
  inspect?: () => void,
): Promise<Store> {
  let lock: DatabaseSyncInstance | undefined;
  let connection: DatabaseSyncInstance | undefined;
  try {
    lock = takeLock(path);
    inspect?.();
    createPrivately(linkTarget(path));
    connection = new DatabaseSync(path);
    // FULL syncs every commit, so that what was acknowledged survives a power loss.
    connection.exec(`pragma busy_timeout = 2000; pragma journal_mode = wal;
      pragma synchronous = full; pragma fullfsync = on; pragma foreign_keys = on;`);

    const dialect = new SqliteDialect({ database: forKysely(connection, lock) });
    const db = new Kysely<Schema>({ dialect });
    if (!canShrink(connection) && statSync(path).size > SLOW_TO_REWRITE_BYTES) {
      log?.warn({}, 'The database is being converted, once. A large one may take some minutes');
    }
    await migrate(db as Kysely<unknown>, 'sqlite');
    if (!canShrink(connection)) tryToMakeShrinkable(connection, log);
    // An insert of many rows keeps an undo log, which would otherwise spill into a temporary file.
    // That is set last, or the rewrite above would build its copy of the database in memory.
    connection.exec('pragma secure_delete = on; pragma temp_store = memory');
    const onLargeWrite = checkpointApart(db, connection);
    return {
      ...tablesOn(db, 'sqlite'),
      transaction: (work) =>
        db.transaction().execute((tx) => work(tablesOn(tx, 'sqlite', onLargeWrite))),
      reclaim: reclaimer(db, connection),
      close: () => db.destroy(),
    };
  } catch (error) {
    connection?.close();
    lock?.close();
    if (error instanceof GaryxError) throw error;
    throw new GaryxError(
      'storage_failed',
      `The database ${path} could not be opened (${messageOf(error)}). Check that its disk has ` +
        'room and can be written. If it is damaged, restore a backup.',
    );
  }
}

/** It takes room for two more copies of the database. A gateway without that room still starts. */
function tryToMakeShrinkable(connection: DatabaseSyncInstance, log?: Logger): void {
  try {
    makeShrinkable(connection);
  } catch (err) {
    const message =
      'The database could not be rewritten, so it will not shrink when threads are deleted. ' +
      'Free some disk space: the next start tries again';
    log?.warn({ err }, message);
  }
}

/** A commit that fills the log also copies it into the database, which would double a long step. */
function checkpointApart(db: Kysely<Schema>, connection: DatabaseSyncInstance) {
  const checkpoint = async () => {
    await ownLoopTurn();
    connection.exec(`pragma wal_autocheckpoint = ${LOG_PAGES}; pragma wal_checkpoint(passive)`);
  };
  return () => {
    connection.exec('pragma wal_autocheckpoint = 0');
    // If the disk refuses this one, a later commit makes another.
    db.connection()
      .execute(checkpoint)
      .catch(() => {});
  };
}

function reclaimer(db: Kysely<Schema>, connection: DatabaseSyncInstance) {
  return async (signal: AbortSignal) => {
    const steps = reclaim(connection);
    const step = () => db.connection().execute(async () => explainingFaults(() => steps.next()));
    while (!signal.aborted && !(await step()).done) await nextLoopTurn();
  };
}

/** It gets its name once it has a header, so no crash leaves a database that is an empty file. */
function createPrivately(path: string): void {
  // Never open an existing one: closing it would drop this process's locks on it.
  if (existsSync(path)) return;
  const draft = `${path}.new`;
  writeFileSync(draft, '', { mode: 0o600 });
  const db = new DatabaseSync(draft);
  try {
    // Once there is a header, only a rewrite could make it shrinkable.
    db.exec('pragma fullfsync = on; pragma auto_vacuum = incremental; pragma journal_mode = wal');
  } finally {
    db.close();
  }
  renameSync(draft, path);
  syncToDisk(dirname(path));
}

/**
 * The system drops this lock when the process dies, so none is ever stale. It is on a file of its
 * own so that other programs can still read the database.
 */
export function takeLock(path: string): DatabaseSyncInstance {
  const lock = new DatabaseSync(`${linkTarget(path)}.lock`);
  try {
    lock.exec('pragma journal_mode = memory; begin exclusive');
    return lock;
  } catch (error) {
    lock.close();
    if (resultCodeOf(error) !== RESULT_CODES.busy) throw error;
    throw new GaryxError(
      'conflict',
      `Another gateway is already running on ${path}. Use that one (\`garyx status\`), stop it, ` +
        'or set GARYX_HOME to another folder.',
    );
  }
}

function forKysely(connection: DatabaseSyncInstance, lock: DatabaseSyncInstance): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  return {
    // A full disk makes SQLite roll back by itself; this is how Kysely learns of that.
    get inTransaction() {
      return connection.isTransaction;
    },
    prepare(sql) {
      const cached = statements.get(sql);
      if (cached) return cached;
      if (statements.size >= MAX_CACHED_STATEMENTS) statements.clear();
      const statement = prepare(connection, sql);
      statements.set(sql, statement);
      return statement;
    },
    close() {
      try {
        // This driver leaves the log behind. Without it, a copy of the one file is whole.
        connection.exec('pragma wal_checkpoint(truncate)');
      } catch {
        // The disk is full. The next start reads the log instead.
      }
      connection.close();
      lock.close();
    },
  };
}

function prepare(connection: DatabaseSyncInstance, sql: string): SqliteStatement {
  const statement = connection.prepare(sql);
  return {
    reader: statement.columns().length > 0,
    all: (parameters) => explainingFaults(() => statement.all(...parameters)),
    run: (parameters) => explainingFaults(() => statement.run(...parameters)),
    iterate: (parameters) => statement.iterate(...parameters),
  };
}

function explainingFaults<Result>(execute: () => Result): Result {
  try {
    return execute();
  } catch (error) {
    const isDiskFault = Object.values(RESULT_CODES).includes(resultCodeOf(error));
    throw isDiskFault ? storageFailed(error) : error;
  }
}

export function resultCodeOf(error: unknown): number {
  // The low byte is the primary code; the rest refines it.
  return error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : 0;
}
