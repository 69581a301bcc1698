// Full-text search of messages. Both engines index trigrams, which find a part of a word, and so
// work for code and for languages that are written without spaces.

import { type SqlBool, sql } from 'kysely';
import { oneLine } from '../base/text.ts';
import type { ThreadEvent } from '../protocol/events.ts';
import type { SearchMatch, SearchQuery, SearchResults } from '../protocol/search.ts';
import { insertBatches, readPage } from './paging.ts';
import { type Database, type Engine, fromJson } from './schema.ts';

/** The index takes several times the room of its text, so a longer message is cut here. */
const MAX_INDEXED_LENGTH = 100_000;
const TRIGRAM = 3;
const SNIPPET_LEAD = 60;
const SNIPPET_LENGTH = 200;

export async function indexMessages(db: Database, events: readonly ThreadEvent[]): Promise<void> {
  const rows = events.flatMap((event) => {
    const text = fold(searchableText(event));
    return text ? { thread_id: event.thread_id, seq: event.seq, text } : [];
  });
  for (const batch of insertBatches(rows)) await db.insertInto('passages').values(batch).execute();
}

export async function searchMessages(
  db: Database,
  engine: Engine,
  { q, ...paging }: SearchQuery,
): Promise<SearchResults> {
  const words = fold(q).split(/\s+/);
  let query = db
    .selectFrom('passages')
    .innerJoin('threads', 'threads.thread_id', 'passages.thread_id')
    .innerJoin('events', (join) =>
      join
        .onRef('events.thread_id', '=', 'passages.thread_id')
        .onRef('events.seq', '=', 'passages.seq'),
    )
    .where('threads.deleted_at', 'is', null)
    .select(['passages.passage_id', 'threads.title', 'events.event']);
  for (const word of words) query = query.where(contains(word, engine));

  const page = await readPage(query, {
    ...paging,
    key: 'passage_id',
    order: 'newest',
    weigh: ['events.event'],
  });
  const matches = page.rows.map((row): SearchMatch => {
    const event = fromJson<ThreadEvent>(row.event);
    const { thread_id, seq, run_id, at } = event;
    const role = event.type === 'text' ? 'agent' : 'user';
    const snippet = around(searchableText(event), words[0] ?? '');
    return { thread_id, title: fromJson(row.title), seq, run_id, role, at, snippet };
  });
  return { matches, next_cursor: page.next_cursor };
}

function contains(word: string, engine: Engine) {
  if (engine === 'sqlite' && [...word].length >= TRIGRAM) {
    const phrase = `"${word.replaceAll('"', '""')}"`;
    return sql<SqlBool>`passage_id in (select rowid from passage_index(${phrase}))`;
  }
  const pattern = `%${word.replace(/[%_!]/g, '!$&')}%`;
  return sql<SqlBool>`passages.text like ${pattern} escape '!'`;
}

function searchableText(event: ThreadEvent): string {
  if (event.type !== 'text' && event.type !== 'run_queued') return '';
  return (event.type === 'text' ? event.text : event.prompt).slice(0, MAX_INDEXED_LENGTH);
}

/** Case is folded here, since the engines agree on it for ASCII alone. */
function fold(text: string): string {
  return text.normalize().toLowerCase().replaceAll('\0', ' ');
}

function around(text: string, word: string): string {
  const start = fold(text).indexOf(word) - SNIPPET_LEAD;
  if (start <= 0) return oneLine(text, SNIPPET_LENGTH);
  const rest = text.normalize().slice(start);
  return oneLine(`…${rest.replace(/^[\udc00-\udfff]/, '')}`, SNIPPET_LENGTH);
}
