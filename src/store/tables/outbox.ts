import { type SqlBool, sql } from 'kysely';
import type { Content, OutboxTable, Outgoing } from '../../core/journal/tables/chats.ts';
import { type Database, fromJson } from '../schema.ts';
import { countOf, readPage, startsWith } from './paging.ts';

const isUnsent = sql<SqlBool>`status in ('pending', 'sending')`;

export function outboxTable(db: Database): OutboxTable {
  const select = () => db.selectFrom('outbox').select(['position', 'outgoing', 'progress']);
  const unsentOf = (account: string) =>
    db.selectFrom('outbox').where('account', '=', account).where(isUnsent);
  const toOutgoing = (row: { outgoing: string; progress: string }): Outgoing => ({
    ...fromJson<Outgoing>(row.outgoing),
    ...fromJson<object>(row.progress),
  });
  const first = async (query: ReturnType<typeof select>) => {
    const row = await query.limit(1).executeTakeFirst();
    return row && toOutgoing(row);
  };

  const notePost = async (deliveryId: string, messageId: string | null) => {
    if (!messageId) return;
    // Another bot on the same account numbers its messages afresh.
    await sql`insert into posts select account, ${messageId}, room, delivery_id from outbox
      where delivery_id = ${deliveryId} on conflict (account, message_id, room)
      do update set delivery_id = excluded.delivery_id`.execute(db);
  };

  return {
    async add(outgoing, content) {
      const { delivery_id, account, room, thread_id, ref, status, created_at } = outgoing;
      await db
        .insertInto('outbox')
        .values({
          delivery_id,
          account,
          room,
          thread_id,
          ref,
          status,
          created_at,
          is_listed: content?.kind === 'text' || content?.kind === 'file' ? 1 : 0,
          outgoing: JSON.stringify(outgoing),
          progress: '{}',
          content: content && JSON.stringify(content),
        })
        .execute();
      await notePost(delivery_id, outgoing.message_id);
    },

    get: (deliveryId) => first(select().where('delivery_id', '=', deliveryId)),

    async content(deliveryId) {
      const query = db.selectFrom('outbox').select('content');
      const row = await query.where('delivery_id', '=', deliveryId).executeTakeFirst();
      return row?.content ? fromJson<Content>(row.content) : undefined;
    },

    find(account, ref) {
      const query = select().where((row) => row.and({ account, ref }));
      return first(query.orderBy('position', 'desc'));
    },

    async findAll(threadId, refPrefix) {
      const query = select().where('thread_id', '=', threadId).where(startsWith('ref', refPrefix));
      return (await query.orderBy('position').execute()).map(toOutgoing);
    },

    findPosted(account, room, message_id) {
      const place = room === null ? { account, message_id } : { account, message_id, room };
      const posts = db.selectFrom('posts').select('delivery_id');
      return first(
        select().where(
          'delivery_id',
          'in',
          posts.where((row) => row.and(place)),
        ),
      );
    },

    async readdress({ account, chat }, to) {
      const unsent = unsentOf(account).where('room', '=', chat);
      for (const { position, outgoing } of await unsent
        .select(['position', 'outgoing'])
        .execute()) {
        const moved = JSON.stringify({ ...fromJson<Outgoing>(outgoing), chat: to, room: to });
        const row = db.updateTable('outbox').where('position', '=', position);
        await row.set({ room: to, outgoing: moved }).execute();
      }
    },

    next(account, room) {
      const query = select().where((row) => row.and({ account, room }));
      return first(query.where(isUnsent).orderBy('position'));
    },

    async waitingRooms(account) {
      const rows = await unsentOf(account).select('room').distinct().execute();
      return rows.map((row) => row.room);
    },

    countUnsent: (account) => countOf(unsentOf(account).where('is_listed', '=', 1)),

    async update(deliveryId, progress) {
      const { status } = progress;
      const isFinal = status !== 'pending' && status !== 'sending';
      await db
        .updateTable('outbox')
        .set({ status, progress: JSON.stringify(progress), ...(isFinal && { content: null }) })
        .where('delivery_id', '=', deliveryId)
        .execute();
      await notePost(deliveryId, progress.message_id);
      if (isFinal) await db.deleteFrom('files').where('delivery_id', '=', deliveryId).execute();
    },

    async list({ account, thread_id, status, ...paging }) {
      let query = select().where('is_listed', '=', 1);
      if (account) query = query.where('account', '=', account);
      if (thread_id) query = query.where('thread_id', '=', thread_id);
      if (status) query = query.where('status', '=', status);
      const page = await readPage(query, {
        ...paging,
        key: 'position',
        order: 'newest',
        weigh: ['outgoing', 'progress'],
      });
      return { deliveries: page.rows.map(toOutgoing), next_cursor: page.next_cursor };
    },

    async prune(time) {
      await db.deleteFrom('outbox').where('created_at', '<', time).execute();
    },

    async pruneOrphans(limit) {
      // An unsent entry may be to amend a sent one, so a thread's entries go together.
      const orphans = sql<number>`(select position from outbox as entry where thread_id is not null
        and not exists (select 1 from threads where threads.thread_id = entry.thread_id)
        and not exists (select 1 from outbox where outbox.thread_id = entry.thread_id and ${isUnsent})
        limit ${limit})`;
      const deletion = db.deleteFrom('outbox').where('position', 'in', orphans);
      return (await deletion.returning('position').execute()).length;
    },
  };
}
