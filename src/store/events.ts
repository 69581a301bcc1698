import { stringifyJson } from '../base/raw-json.ts';
import type { EventTable } from '../core/journal/store.ts';
import { readEvent } from './damaged-events.ts';
import { insertBatches, readPage } from './paging.ts';
import type { Database, Engine } from './schema.ts';
import { indexMessages, searchMessages } from './search.ts';

export function eventTable(db: Database, engine: Engine): EventTable {
  return {
    async insert(events) {
      const rows = events.map((event) => ({
        thread_id: event.thread_id,
        seq: event.seq,
        event: stringifyJson(event),
      }));
      for (const batch of insertBatches(rows)) {
        await db.insertInto('events').values(batch).execute();
      }
      await indexMessages(db, events);
    },

    search: (query) => searchMessages(db, engine, query),

    async list(threadId, { after_seq, before_seq, ...paging }) {
      let query = db
        .selectFrom('events')
        .select(['thread_id', 'seq', 'event'])
        .where('thread_id', '=', threadId);
      if (after_seq !== undefined) query = query.where('seq', '>', after_seq);
      if (before_seq !== undefined) query = query.where('seq', '<', before_seq);
      const { rows, next_cursor } = await readPage(query, { ...paging, key: 'seq' });
      return { events: await Promise.all(rows.map((row) => readEvent(db, row))), next_cursor };
    },
  };
}
