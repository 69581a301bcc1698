import { type SqlBool, sql } from 'kysely';
import type { Inbound } from '../../core/chat/channel.ts';
import type { InboxTable } from '../../core/journal/tables/chats.ts';
import { type Database, fromJson } from '../schema.ts';

const isWaiting = sql<SqlBool>`waiting is not null`;

export function inboxTable(db: Database): InboxTable {
  const waitingFor = (account: string) =>
    db.selectFrom('inbox').where('account', '=', account).where(isWaiting);
  const cursorsOf = (account: string) =>
    db.selectFrom('cursors').select(['name', 'value']).where('account', '=', account);

  return {
    async add(account, inbound, received_at) {
      const waiting = JSON.stringify(inbound);
      const row = await db
        .insertInto('inbox')
        .values({ account, message_key: inbound.key, chat: inbound.chat, waiting, received_at })
        .onConflict((conflict) => conflict.columns(['account', 'message_key']).doNothing())
        .returning('position')
        .executeTakeFirst();
      return row !== undefined;
    },

    async waitingChats(account) {
      const rows = await waitingFor(account).select('chat').distinct().execute();
      return rows.map((row) => row.chat);
    },

    async waiting({ account, chat }, limit) {
      const query = waitingFor(account).select('waiting').where('chat', '=', chat);
      const rows = await query.orderBy('position').limit(limit).execute();
      return rows.flatMap((row) => (row.waiting ? fromJson<Inbound>(row.waiting) : []));
    },

    async finish(account, keys) {
      await db
        .updateTable('inbox')
        .set({ waiting: null })
        .where('account', '=', account)
        .where('message_key', 'in', keys)
        .execute();
    },

    async prune(time) {
      const finished = db.deleteFrom('inbox').where('waiting', 'is', null);
      await finished.where('received_at', '<', time).execute();
    },

    async cursors(account, limit) {
      const rows = await cursorsOf(account).orderBy('moved_at', 'desc').limit(limit).execute();
      return new Map(rows.map(({ name, value }) => [name, value]));
    },

    async cursor(account, name) {
      return (await cursorsOf(account).where('name', '=', name).executeTakeFirst())?.value;
    },

    async setCursor(account, name, value, moved_at) {
      await db
        .insertInto('cursors')
        .values({ account, name, value, moved_at })
        .onConflict((conflict) =>
          conflict.columns(['account', 'name']).doUpdateSet({ value, moved_at }),
        )
        .execute();
    },
  };
}
