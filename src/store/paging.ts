import { type SelectQueryBuilder, sql } from 'kysely';
import type { PageQuery } from '../protocol/common.ts';

/** Keeps a multi-row insert well under both databases' limits on parameters. */
const ROWS_PER_INSERT = 100;

interface Paging<Key> extends PageQuery {
  /** A unique, indexed number. Paging by key, unlike by offset, costs the same on every page. */
  key: Key;
  order: 'oldest' | 'newest';
}

export async function readPage<Db, Table extends keyof Db, Key extends string, Row>(
  query: SelectQueryBuilder<Db, Table, Row & Record<Key, number>>,
  { key, order, limit, cursor }: Paging<Key>,
): Promise<{ rows: Row[]; next_cursor: string | null }> {
  const column = sql.ref<number>(key);
  const ascending = order === 'oldest';
  const rest = cursor ? query.where(column, ascending ? '>' : '<', Number(cursor)) : query;
  const found = await rest
    .orderBy(column, ascending ? 'asc' : 'desc')
    .limit(limit + 1)
    .execute();

  const rows = found.slice(0, limit);
  const last = found.length > limit ? rows.at(-1) : undefined;
  return { rows, next_cursor: last ? String(last[key]) : null };
}

export function* insertBatches<Row>(rows: readonly Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    yield rows.slice(start, start + ROWS_PER_INSERT);
  }
}
