import { type SelectQueryBuilder, type SqlBool, sql } from 'kysely';
import type { PageQuery } from '../../protocol/common.ts';
import { MAX_PAGE_BYTES } from '../../protocol/limits.ts';
import type { Engine } from '../schema.ts';

interface Paging<Key> extends PageQuery {
  /** A unique, indexed number. Paging by key, unlike by offset, costs the same on every page. */
  key: Key;
  order: 'oldest' | 'newest';
  /** The columns that can be long. */
  weigh: readonly string[];
  /** What those may hold together. The first row is given whatever its size. */
  maxBytes?: number;
}

type Keyed<Db, Table extends keyof Db, Key extends string, Row> = SelectQueryBuilder<
  Db,
  Table,
  Row & Record<Key, number>
>;

/** Weighs the rows before it reads any, so that none is loaded only to be left out. */
export async function readPage<Db, Table extends keyof Db, Key extends string, Row>(
  query: Keyed<Db, Table, Key, Row>,
  paging: Paging<Key>,
): Promise<{ rows: Row[]; next_cursor: string | null }> {
  const { keys, hasMore } = await keysOfPage(query, paging);
  if (keys.length === 0) return { rows: [], next_cursor: null };

  const { key, limit } = paging;
  const isInPage = sql<SqlBool>`${sql.ref(key)} between ${Math.min(...keys)} and ${Math.max(...keys)}`;
  const found = await inOrder(query.where(isInPage), paging).execute();
  // A row may have come to match the query since the weighing.
  const rows = found.slice(0, limit);
  const last = found.length > limit ? rows.at(-1)?.[key] : hasMore ? keys.at(-1) : undefined;
  return { rows, next_cursor: last === undefined ? null : String(last) };
}

export async function keysOfPage<Db, Table extends keyof Db, Key extends string, Row>(
  query: Keyed<Db, Table, Key, Row>,
  paging: Paging<Key>,
): Promise<{ keys: number[]; hasMore: boolean }> {
  const { key, order, limit, cursor, weigh, maxBytes = MAX_PAGE_BYTES } = paging;
  const column = sql.ref<number>(key);
  const rest = cursor ? query.where(column, order === 'oldest' ? '>' : '<', Number(cursor)) : query;
  const sizes = weigh.map((name) => sql`coalesce(${bytesOf(name)}, 0)`);
  const weights = await inOrder(rest, paging)
    .clearSelect()
    .select([column.as('key'), sql.join([sql`0`, ...sizes], sql` + `).as('bytes')])
    .$castTo<{ key: number; bytes: number }>()
    .execute();

  const keys: number[] = [];
  let total = 0;
  for (const row of weights.slice(0, limit)) {
    total += row.bytes;
    if (total > maxBytes && keys.length > 0) break;
    keys.push(row.key);
  }
  return { keys, hasMore: weights.length > keys.length };
}

/** With one row more than the limit, which shows whether there is a next page. */
function inOrder<Db, Table extends keyof Db, Row>(
  query: SelectQueryBuilder<Db, Table, Row>,
  { key, order, limit }: Paging<string>,
) {
  return query.orderBy(sql.ref(key), order === 'oldest' ? 'asc' : 'desc').limit(limit + 1);
}

/** Both engines answer this from a value's header, without reading the value. */
export function bytesOf(column: string) {
  return sql<number>`octet_length(${sql.ref(column)})`;
}

export function startsWith(column: string, prefix: string) {
  return sql<SqlBool>`substr(${sql.ref(column)}, 1, ${prefix.length}) = ${prefix}`;
}

/** SQLite would scan on the event loop, and sorts by bytes, so there a range finds it in the index. */
export function idStartsWith(column: string, prefix: string, engine: Engine) {
  if (engine === 'postgres') return startsWith(column, prefix);
  return sql<SqlBool>`${sql.ref(column)} between ${prefix} and ${`${prefix}\uffff`}`;
}

export async function countOf<Db, Table extends keyof Db, Row>(
  query: SelectQueryBuilder<Db, Table, Row>,
): Promise<number> {
  const counting = query.clearSelect().select(sql`count(*)`.as('count'));
  return (await counting.$castTo<{ count: number }>().executeTakeFirstOrThrow()).count;
}
