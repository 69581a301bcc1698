import { sql } from 'kysely';
import { stringifyJson } from '../../base/raw-json.ts';
import type { EventTable } from '../../core/journal/tables/events.ts';
import type { EventQuery, ThreadEvent } from '../../protocol/events.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import type { Database, Engine } from '../schema.ts';
import { readEvent } from './damaged-events.ts';
import { insertRows } from './insert.ts';
import { intakeOf } from './intake.ts';
import { bytesOf, readPage } from './paging.ts';
import { isQueued } from './runs.ts';
import { indexMessages, searchMessages } from './search.ts';

const PAGING = { key: 'seq', weigh: ['event'] } as const;

export function eventTable(db: Database, engine: Engine): EventTable {
  const intake = intakeOf('events', db, engine);
  const ofThread = (threadId: string) =>
    db.selectFrom(intake.allRows()).select(['thread_id', 'seq']).where('thread_id', '=', threadId);
  const pageOf = async (
    query: ReturnType<typeof ofThread>,
    paging: Pick<EventQuery, 'order' | 'limit' | 'cursor'>,
  ) => {
    const { rows, next_cursor } = await readPage(query.select('event'), { ...paging, ...PAGING });
    return { events: await Promise.all(rows.map((row) => readEvent(db, row))), next_cursor };
  };

  return {
    async insert(events) {
      await intake.insert(events.filter(isOfCall).map(toRow));
      await insertRows(db, 'events', events.filter((event) => !isOfCall(event)).map(toRow));
      await indexMessages(db, events);
    },

    search: (query) => searchMessages(db, engine, query),

    async nextShort(threadId, afterSeq, maxBytes) {
      const event = sql<string | null>`case when ${bytesOf('event')} <= ${maxBytes} then event end`;
      const query = ofThread(threadId).select(event.as('event')).where('seq', '>', afterSeq);
      const page = await readPage(query, { ...PAGING, order: 'oldest', limit: 200, maxBytes });
      const events = page.rows.map(({ event, ...row }) =>
        event === null ? { seq: row.seq } : readEvent(db, { ...row, event }),
      );
      return { events: await Promise.all(events), hasMore: page.next_cursor !== null };
    },

    pastTheQueue(threadId, afterSeq) {
      const queued = db
        .selectFrom('runs')
        .select('queued_seq')
        .where('thread_id', '=', threadId)
        .where(isQueued);
      const query = ofThread(threadId).where('seq', '>', afterSeq).where('seq', 'not in', queued);
      return pageOf(query, { order: 'oldest', limit: MAX_PAGE_SIZE });
    },

    list(threadId, { after_seq, before_seq, ...paging }) {
      let query = ofThread(threadId);
      if (after_seq !== undefined) query = query.where('seq', '>', after_seq);
      if (before_seq !== undefined) query = query.where('seq', '<', before_seq);
      return pageOf(query, paging);
    },
  };
}

/** These are many and short, and search has no need of them. */
function isOfCall({ type }: ThreadEvent): boolean {
  return type === 'tool_started' || type === 'tool_ended';
}

function toRow(event: ThreadEvent) {
  return { thread_id: event.thread_id, seq: event.seq, event: stringifyJson(event) };
}
