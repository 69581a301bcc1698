// Judges a SQLite database without writing to it. Opened in the ordinary way, one that is gone
// would be made anew, and a damaged log would be overwritten by the first commit.
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { messageOf } from '../../base/errors.ts';
import { linkTarget } from '../../config/file.ts';
import type { Home } from '../../config/home.ts';
import { isDamage, withDatabase } from '../sqlite/files.ts';
import { type DataLoss, sqliteLoss } from './loss.ts';
import { dismissWitness, readWitness } from './witness.ts';

const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** SQLite never writes the page at this offset, where it takes its locks. */
const LOCK_OFFSET = 2 ** 30;

export const READ_COMMITS = `select total from totals where name = 'commits'`;
export const READ_PAGES = 'select page_count, page_size from pragma_page_count, pragma_page_size';

export interface Pages {
  page_count: number;
  page_size: number;
}

export const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size;

/** It is safe beside a running gateway, since the witness is read before the database. */
export function findLoss(home: Home): DataLoss | undefined {
  const fault = faultOf(home);
  return fault ? sqliteLoss(home, fault) : undefined;
}

export function refuseLoss(home: Home): void {
  const loss = findLoss(home);
  if (loss) throw loss;
}

/** For one that holds the lock, and is about to open the database and so to convert it. */
export function admitDatabase(home: Home): void {
  refuseLoss(home);
  if (readWitness(home.witness) === undefined) return;
  try {
    if (!withDatabase(linkTarget(home.database), { readOnly: true }, predatesWitness)) return;
  } catch {
    // The opening itself says better why a database cannot be read.
    return;
  }
  dismissWitness(home.witness);
}

/**
 * Format 1 never had a witness. One beside it speaks of another database, as when the first release
 * has restored its own backup to undo an upgrade.
 */
function predatesWitness(db: DatabaseSyncInstance): boolean {
  if (!hasTable(db, 'migrations')) return false;
  return db.prepare('select max(version) as version from migrations').get()?.version === 1;
}

function hasTable(db: DatabaseSyncInstance, name: string): boolean {
  return db.prepare('select 1 from sqlite_schema where name = ?').get(name) !== undefined;
}

function faultOf(home: Home): string | undefined {
  const witnessed = readWitness(home.witness);
  const path = linkTarget(home.database);
  const size = sizeOf(path);
  // SQLite deletes the log of an empty file, even when it only reads.
  if (!size) {
    // The first release kept no witness, but it made no workspace before it had a database.
    const wasUsed = size === 0 && existsSync(home.workspaces);
    if (witnessed === undefined && !wasUsed && !sizeOf(`${path}-wal`)) return undefined;
    return size === undefined ? 'is gone' : 'is empty';
  }
  try {
    return withDatabase(path, { readOnly: true }, (db) => {
      // The check reads the whole file, so it is only asked to confirm.
      const isCut =
        lacksPages(path, db.prepare(READ_PAGES).get() as Pages) &&
        db.prepare('pragma quick_check(1)').get()?.quick_check !== 'ok';
      if (isCut) return 'has been cut short';
      return predatesWitness(db) ? undefined : shortfall(commitsIn(db), witnessed);
    });
  } catch (error) {
    return isDamage(error) ? `is damaged or cut short (${messageOf(error)})` : undefined;
  }
}

export function shortfall(commits: number, witnessed: string | undefined): string | undefined {
  const missing = Number(witnessed ?? 0) - commits;
  if (!(missing > 0)) return undefined;
  return `lacks the last ${missing} of its ${witnessed} commits, as when its log is damaged or an older copy is put in its place`;
}

export function commitsIn(db: DatabaseSyncInstance): number {
  return hasTable(db, 'totals') ? Number(db.prepare(READ_COMMITS).get()?.total ?? 0) : 0;
}

/** Whether some page is in neither the file nor its log. SQLite would read it as zeros. */
export function lacksPages(path: string, { page_count, page_size }: Pages): boolean {
  const pagesInFile = () => Math.floor((sizeOf(path) ?? 0) / page_size);
  if (pagesInFile() >= page_count) return false;
  // The file is measured again after the log is read, since pages move from the log to the file.
  const logged = pagesInLog(`${path}-wal`, page_size).add(LOCK_OFFSET / page_size + 1);
  for (let page = pagesInFile() + 1; page <= page_count; page++) {
    if (!logged.has(page)) return true;
  }
  return false;
}

/** The length of a log of that many frames, and so where the next one starts. */
export function logBytes(frames: number, pageSize: number): number {
  return LOG_HEADER_BYTES + frames * (FRAME_HEADER_BYTES + pageSize);
}

/** Each frame of the log starts with the number of its page. */
function pagesInLog(path: string, pageSize: number): Set<number> {
  const pages = new Set<number>();
  if (!sizeOf(path)) return pages;
  const number = Buffer.alloc(4);
  const log = openSync(path, 'r');
  try {
    for (let frame = 0; readSync(log, number, 0, 4, logBytes(frame, pageSize)) === 4; frame++) {
      pages.add(number.readUInt32BE());
    }
  } finally {
    closeSync(log);
  }
  return pages;
}
