import { sql } from 'kysely';
import { KiB } from '../../base/bytes.ts';
import { stringifyJson } from '../../base/raw-json.ts';
import type { EventTable } from '../../core/journal/tables/events.ts';
import type { EventQuery } from '../../protocol/events.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import type { Database, Engine, Schema } from '../schema.ts';
import { readEvent } from './damaged-events.ts';
import { insertRows } from './insert.ts';
import { intakeOf } from './intake.ts';
import { bytesOf, readPage } from './paging.ts';
import { isQueued } from './runs.ts';
import { indexMessages, searchMessages } from './search.ts';

type Row = Schema['events'];

/** An intake is filed in one step, which must stay short. */
const LONGEST_UNFILED = 8 * KiB;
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
      const [later, now]: [Row[], Row[]] = [[], []];
      for (const event of events) {
        const row = { thread_id: event.thread_id, seq: event.seq, event: stringifyJson(event) };
        // Search has no need of these, and joins only what is filed.
        const isOfCall = event.type === 'tool_started' || event.type === 'tool_ended';
        (isOfCall && row.event.length <= LONGEST_UNFILED ? later : now).push(row);
      }
      await intake.insert(later);
      await insertRows(db, 'events', now);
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
