// How deleted data leaves SQLite's files. `secure_delete` zeroes a row as it is deleted, but the
// search index still has its words, the log has the old pages, and the file keeps its size.
// `reclaim` deals with those three, in steps that are short enough to go between other writes.
//
// One thing escapes them. When SQLite moves a row to another page, it may leave a piece of it in
// the unused part of the first, which only a rewrite of the whole database clears.
import type { DatabaseSyncInstance as Connection } from '@photostructure/sqlite';

const INCREMENTAL = 2;
const STEP_MS = 20;
const PAGES_AT_ONCE = 32;
/** A search index of fewer pages is made anew in one step. */
const SMALL_INDEX_PAGES = 100;
/** A database of fewer pages, which is 8 MiB, is rewritten in one step. */
const SMALL_DATABASE_PAGES = 2048;
/** So is a search index of less text than this, in which a message counts for `LEAST_TEXT_BYTES` more. */
const LITTLE_TEXT_BYTES = 256_000;
const LEAST_TEXT_BYTES = 128;
/** A merge counts the pages that it writes, and may read far more. */
const MERGED_AT_ONCE = 8;

const TEXT_LEFT = `select total(bytes) from (select octet_length(text) + ${LEAST_TEXT_BYTES} as bytes
  from passages limit ${LITTLE_TEXT_BYTES / LEAST_TEXT_BYTES})`;

export function canShrink(db: Connection): boolean {
  return numberFrom(db, 'pragma auto_vacuum') === INCREMENTAL;
}

/** Only a rewrite can change that. It is all or nothing, and leaves out what was deleted before. */
export function makeShrinkable(db: Connection): void {
  emptyLog(db);
  try {
    db.exec(`pragma auto_vacuum = ${INCREMENTAL}; vacuum`);
  } finally {
    emptyLog(db);
  }
}

/** Each `next` does one step, and needs the connection to itself. */
export function* reclaim(db: Connection): Generator<void> {
  // This comes first too, since it needs next to no room on the disk, and the index may take long.
  yield* shrink(db);
  const stale = numberFrom(db, 'select total from stale_passages');
  if (stale === 0) return;

  yield* purgeIndex(db);
  const inUse = 'select page_count - freelist_count from pragma_page_count, pragma_freelist_count';
  if (numberFrom(db, inUse) < SMALL_DATABASE_PAGES) db.exec('vacuum');
  db.exec(`update stale_passages set total = total - ${stale}`);
  yield;
  yield* shrink(db);
}

function* shrink(db: Connection): Generator<void> {
  const hasFreePages = () => numberFrom(db, 'pragma freelist_count') > 0;
  if (canShrink(db) && hasFreePages()) {
    yield* inSteps(db, () => {
      db.exec(`pragma incremental_vacuum(${PAGES_AT_ONCE})`);
      return hasFreePages();
    });
  }
  emptyLog(db);
}

/**
 * The index only marks a deleted message, and drops it when its segments are merged into one. Its
 * own `secure-delete` option is some fifty times slower at deleting, and cannot be done in steps.
 */
function* purgeIndex(db: Connection): Generator<void> {
  const pages = `select count(*) from (select 1 from passage_index_data limit ${SMALL_INDEX_PAGES})`;
  const isSmall = () => numberFrom(db, pages) < SMALL_INDEX_PAGES;
  const merge = (pageCount: number) => {
    const before = numberFrom(db, 'select total_changes()');
    db.exec(`insert into passage_index (passage_index, rank) values ('merge', ${pageCount})`);
    return numberFrom(db, 'select total_changes()') - before > 1;
  };
  // A merge that has next to nothing to write would read the whole index in its first step.
  const hasLittleLeft = numberFrom(db, TEXT_LEFT) < LITTLE_TEXT_BYTES;
  if (!hasLittleLeft) {
    // Or a few new segments, too few to be merged themselves, would keep this merge from its turn.
    db.exec(`insert into passage_index (passage_index, rank) values ('usermerge', 2)`);
    // A negative count begins a merge of every segment, and a positive one carries it on.
    merge(-MERGED_AT_ONCE);
    yield* inSteps(db, () => merge(MERGED_AT_ONCE));
  }
  // Segments of a like size share a level, and a merge within one level keeps the marks.
  if (hasLittleLeft || isSmall()) rebuildIndex(db);
  yield;
}

/** Zeroing the old pages would take long, and is needless if they are about to leave the file. */
function rebuildIndex(db: Connection): void {
  try {
    if (canShrink(db)) db.exec('pragma secure_delete = fast');
    db.exec(`insert into passage_index (passage_index) values ('rebuild')`);
  } finally {
    db.exec('pragma secure_delete = on');
  }
}

/** Repeats `work` for as long as it says that there is more, with a transaction for each step. */
function* inSteps(db: Connection, work: () => boolean): Generator<void> {
  for (let hasMore = true; hasMore; yield) {
    const endsAt = performance.now() + STEP_MS;
    db.exec('begin immediate');
    try {
      do hasMore = work();
      while (hasMore && performance.now() < endsAt);
      db.exec('commit');
    } finally {
      if (db.isTransaction) db.exec('rollback');
    }
  }
}

/** While another program reads the database, as a backup does, the log stays until the next time. */
function emptyLog(db: Connection): void {
  const patience = numberFrom(db, 'pragma busy_timeout');
  try {
    db.exec('pragma busy_timeout = 0; pragma wal_checkpoint(truncate)');
  } finally {
    db.exec(`pragma busy_timeout = ${patience}`);
  }
}

function numberFrom(db: Connection, query: string): number {
  return Number(Object.values(db.prepare(query).get() ?? {})[0]);
}
