// Full-text search of messages. Both engines index trigrams, which find a part of a word, and so
// work for code and for languages that are written without spaces.

import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { type Expression, type SqlBool, sql } from 'kysely';
import { oneLine } from '../../base/text.ts';
import { fold, placesOf, termsOf } from '../../base/words.ts';
import type { PageQuery } from '../../protocol/common.ts';
import type { ThreadEvent } from '../../protocol/events.ts';
import type { SearchMatch, SearchQuery, SearchResults } from '../../protocol/search.ts';
import { type Database, type Engine, fromJson } from '../schema.ts';
import { isNotDeleted } from './deletion.ts';
import { insertRows } from './insert.ts';
import { readPage } from './paging.ts';

/** The index takes several times the room of its text, so a longer message is cut here. */
const MAX_INDEXED_LENGTH = 100_000;
const TRIGRAM = 3;
const PASSAGES_PER_STEP = 250;
const SNIPPET_LEAD = 60;
const SNIPPET_LENGTH = 200;

export async function indexMessages(db: Database, events: readonly ThreadEvent[]): Promise<void> {
  const rows = events.flatMap((event) =>
    [messageOf(event), fileNamesOf(event)].flatMap((written, is_of_files) => {
      const text = written && fold(written);
      return text ? { thread_id: event.thread_id, seq: event.seq, text, is_of_files } : [];
    }),
  );
  await insertRows(db, 'passages', rows);
}

export async function searchMessages(
  db: Database,
  engine: Engine,
  { q, files, ...paging }: SearchQuery,
): Promise<SearchResults> {
  const words = termsOf(q);
  if (words.length === 0) return { matches: [], next_cursor: null };
  const isWanted = sql<SqlBool>`is_of_files <= ${files === 'true' ? 1 : 0}`;
  const isMatch =
    engine === 'sqlite' ? await findInSteps(db, words, isWanted, paging) : containsAll(words);
  const query = db
    .selectFrom('passages')
    .innerJoin('threads', 'threads.thread_id', 'passages.thread_id')
    .innerJoin('events', (join) =>
      join
        .onRef('events.thread_id', '=', 'passages.thread_id')
        .onRef('events.seq', '=', 'passages.seq'),
    )
    .where('threads.deleted_at', 'is', null)
    .where(isMatch)
    .where(isWanted)
    .select(['passages.passage_id', 'passages.is_of_files', 'threads.title', 'events.event']);

  const page = await readPage(query, {
    ...paging,
    key: 'passage_id',
    order: 'newest',
    weigh: ['events.event'],
  });
  const matches = page.rows.map((row): SearchMatch => {
    const event = fromJson<ThreadEvent>(row.event);
    const { thread_id, seq, run_id, at } = event;
    const role = event.type === 'run_queued' ? 'user' : 'agent';
    const snippet = around(
      row.is_of_files ? fileNamesOf(event) : messageOf(event),
      words.slice(0, 1),
    );
    return { thread_id, title: fromJson(row.title), seq, run_id, role, at, snippet };
  });
  return { matches, next_cursor: page.next_cursor };
}

/**
 * SQLite works on the event loop, and a word that is shorter than a trigram has no index. So the
 * passages are gone through a few at a time, until there is one match more than the page takes.
 */
async function findInSteps(
  db: Database,
  words: string[],
  isWanted: Expression<SqlBool>,
  { cursor, limit }: PageQuery,
) {
  const isShort = (word: string) => [...word].length < TRIGRAM;
  const phrases = words.flatMap((word) => (isShort(word) ? [] : `"${word.replaceAll('"', '""')}"`));
  const [candidates, key] = phrases.length
    ? [
        sql`passage_index(${phrases.join(' ')}) as hits cross join passages on passage_id = hits.rowid`,
        sql`hits.rowid`,
      ]
    : [sql`passages`, sql`passage_id`];
  const fits = sql`${containsAll(words.filter(isShort))} and ${isWanted} and ${isNotDeleted('passages')}`;

  const found: number[] = [];
  for (let before = Number(cursor ?? Number.MAX_SAFE_INTEGER); found.length <= limit; ) {
    const { rows } = await sql<{ id: number; fits: number }>`
      select passage_id as id, case when ${fits} then 1 end as fits from ${candidates}
      where ${key} < cast(${before} as integer) order by ${key} desc limit ${PASSAGES_PER_STEP}`.execute(
      db,
    );
    found.push(...rows.flatMap((row) => (row.fits ? row.id : [])));
    const last = rows[PASSAGES_PER_STEP - 1];
    if (!last) break;
    before = last.id;
    await nextLoopTurn();
  }
  return sql<SqlBool>`passage_id in (select value from json_each(${JSON.stringify(found)}))`;
}

/** Whether a column of folded text has every word. */
export function containsAll(words: string[], column = 'passages.text') {
  const patterns = words.map((word) => `%${word.replace(/[%_!]/g, '!$&')}%`);
  const tests = patterns.map((pattern) => sql`${sql.ref(column)} like ${pattern} escape '!'`);
  return sql<SqlBool>`${sql.join([sql`true`, ...tests], sql` and `)}`;
}

function messageOf(event: ThreadEvent): string {
  if (event.type !== 'text' && event.type !== 'run_queued') return '';
  return (event.type === 'text' ? event.text : event.prompt).slice(0, MAX_INDEXED_LENGTH);
}

function fileNamesOf(event: ThreadEvent): string {
  if (event.type === 'file') return event.name;
  return event.type === 'run_queued' ? event.attachments.map(({ name }) => name).join(', ') : '';
}

function around(text: string, words: string[]): string {
  const [[from] = [0]] = placesOf(text, words);
  if (from <= SNIPPET_LEAD) return oneLine(text, SNIPPET_LENGTH);
  const rest = text.slice(from - SNIPPET_LEAD);
  return oneLine(`…${rest.replace(/^[\udc00-\udfff]/, '')}`, SNIPPET_LENGTH);
}
