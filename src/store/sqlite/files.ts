// The database as a file: copying it, checking it and moving it to another home.
import { backup, DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { messageOf } from '../../base/errors.ts';
import { FORMAT } from '../formats/migrations.ts';
import { resultCodeOf } from './open.ts';
import { canShrink } from './space.ts';

/** In one step the copy is one read. In several, each write by the gateway would restart it. */
const ALL_PAGES = 2 ** 31 - 1;
const BUSY_TIMEOUT_MS = 10_000;

/** Copies one moment of a database into a single file, without holding up its writer. */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const source = new DatabaseSync(from, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
  try {
    await backup(source, to, { rate: ALL_PAGES });
  } finally {
    source.close();
  }
  withDatabase(to, {}, (copy) => copy.exec('pragma journal_mode = delete'));
}

/** SQLite's codes for a file that is malformed, and one that is no database. */
const DAMAGE_CODES = [11, 26];

/** Any other error, such as a full disk, says nothing about the data. */
export function isDamage(error: unknown): boolean {
  return DAMAGE_CODES.includes(resultCodeOf(error));
}

interface Fault {
  kind: 'damaged' | 'newer' | 'unreadable';
  message: string;
}

/** Why this release could not use the database, if it could not. It reads every page. */
export function databaseFault(path: string): Fault | undefined {
  try {
    return withDatabase(path, { readOnly: true }, (db): Fault | undefined => {
      const verdict = db.prepare('pragma integrity_check(1)').get()?.integrity_check;
      if (verdict !== 'ok') return { kind: 'damaged', message: `is damaged (${verdict})` };
      const found = db.prepare('select max(version) as version from migrations').get()?.version;
      if (Number(found) <= FORMAT) return undefined;
      const message = `is in format ${found}, and this Garyx reads up to ${FORMAT}`;
      return { kind: 'newer', message };
    });
  } catch (error) {
    const kind = isDamage(error) ? 'damaged' : 'unreadable';
    return { kind, message: `cannot be read (${messageOf(error)})` };
  }
}

export interface TableSize {
  name: string;
  /** With its indexes. */
  bytes: number;
}

/** `isStuck` if a gateway has converted it, but could not make it one that shrinks. */
export function databaseSpace(path: string) {
  return withDatabase(path, { readOnly: true }, (db) => {
    const tables: TableSize[] = db
      .prepare(`select tbl_name as name, pgsize as bytes
        from dbstat('main', true) join sqlite_schema using (name)`)
      .all();
    const { freeBytes, format } = db
      .prepare(`select freelist_count * page_size as freeBytes,
        (select max(version) from migrations) as format from pragma_freelist_count, pragma_page_size`)
      .get();
    return { tables, freeBytes: Number(freeBytes), isStuck: format === FORMAT && !canShrink(db) };
  });
}

/** Points threads whose workspace the gateway made at the same folder in another GARYX_HOME. */
export function rehomeDatabase(path: string, oldRoot: string, newRoot: string): void {
  withDatabase(path, {}, (db) => {
    db.prepare(
      `update threads set workspace_dir = :to || substr(workspace_dir, length(:from) + 1)
       where workspace_kind != 'folder' and instr(workspace_dir, :from) = 1`,
    ).run({ from: `${oldRoot}/`, to: `${newRoot}/` });
  });
}

export function withDatabase<Result>(
  path: string,
  options: { readOnly?: boolean },
  use: (db: DatabaseSyncInstance) => Result,
): Result {
  const db = new DatabaseSync(path, { ...options, timeout: BUSY_TIMEOUT_MS });
  try {
    return use(db);
  } finally {
    db.close();
  }
}
