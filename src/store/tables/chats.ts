import type {
  AccountState,
  AccountTable,
  BindingTable,
  ChatTable,
  PairingTable,
} from '../../core/journal/tables/chats.ts';
import type { Pairing } from '../../protocol/channels.ts';
import { type Database, fromJson } from '../schema.ts';
import { readPage } from './paging.ts';

export function accountTable(db: Database): AccountTable {
  return {
    async save(account) {
      const state = JSON.stringify(account);
      await db
        .insertInto('accounts')
        .values({ account: account.name, state })
        .onConflict((conflict) => conflict.column('account').doUpdateSet({ state }))
        .execute();
    },

    async list() {
      const rows = await db.selectFrom('accounts').select('state').orderBy('account').execute();
      return rows.map((row) => fromJson<AccountState>(row.state));
    },

    async delete(account) {
      await db.deleteFrom('accounts').where('account', '=', account).execute();
    },
  };
}

export function chatTable(db: Database): ChatTable {
  return {
    get({ account, chat }) {
      const query = db.selectFrom('chats').select(['seen', 'seen_by', 'moved_to']);
      return query.where((row) => row.and({ account, chat })).executeTakeFirst();
    },

    async save({ account, chat }, changes) {
      await db
        .insertInto('chats')
        .values({ account, chat, ...changes })
        .onConflict((conflict) => conflict.columns(['account', 'chat']).doUpdateSet(changes))
        .execute();
    },
  };
}

export function bindingTable(db: Database): BindingTable {
  const select = () => db.selectFrom('bindings');

  return {
    async bind({ account, chat }, thread_id, creator) {
      await db
        .updateTable('bindings')
        .set({ is_current: 0 })
        .where((row) => row.and({ account, chat }))
        .execute();
      // A new row, so that the order of the rows is the order of binding.
      const earlier = await db
        .deleteFrom('bindings')
        .where((row) => row.and({ account, chat, thread_id }))
        .returning('creator')
        .executeTakeFirst();
      await db
        .insertInto('bindings')
        .values({ account, chat, thread_id, is_current: 1, creator: earlier?.creator ?? creator })
        .execute();
    },

    async move({ account, chat }, to) {
      const there = select()
        .select('thread_id')
        .where((row) => row.and({ account, chat: to }));
      const isInUse = await there.where('is_current', '=', 1).executeTakeFirst();
      await db
        .updateTable('bindings')
        .set({ chat: to, ...(isInUse && { is_current: 0 }) })
        .where((row) => row.and({ account, chat }))
        .where('thread_id', 'not in', there)
        .execute();
      await db
        .deleteFrom('bindings')
        .where((row) => row.and({ account, chat }))
        .execute();
    },

    async threadOf({ account, chat }) {
      const query = select().where((row) => row.and({ account, chat, is_current: 1 }));
      return (await query.select('thread_id').executeTakeFirst())?.thread_id;
    },

    chatOf(threadId) {
      const query = select().select(['account', 'chat']).where('thread_id', '=', threadId);
      return query.orderBy('position', 'desc').limit(1).executeTakeFirst();
    },

    async createdBy(account, creator, limit) {
      const query = select().where((row) => row.and({ account, creator }));
      const newest = query.select('thread_id').orderBy('position', 'desc').limit(limit);
      return (await newest.execute()).map((row) => row.thread_id);
    },

    async list({ account, ...paging }) {
      let query = select()
        .select(['position', 'account', 'chat', 'thread_id'])
        .where('is_current', '=', 1);
      if (account) query = query.where('account', '=', account);
      const page = await readPage(query, {
        ...paging,
        key: 'position',
        order: 'newest',
        weigh: ['chat'],
      });
      const bindings = page.rows.map(({ position: _position, ...binding }) => binding);
      return { bindings, next_cursor: page.next_cursor };
    },
  };
}

export function pairingTable(db: Database): PairingTable {
  const select = () => db.selectFrom('pairings').select('pairing');
  const remove = () => db.deleteFrom('pairings');

  return {
    async save(pairing) {
      const { account, sender, expires_at } = pairing;
      const changing = { expires_at, pairing: JSON.stringify(pairing) };
      await db
        .insertInto('pairings')
        .values({ account, sender, ...changing })
        .onConflict((conflict) => conflict.columns(['account', 'sender']).doUpdateSet(changing))
        .execute();
    },

    async get(account, sender) {
      const query = select().where((row) => row.and({ account, sender }));
      const row = await query.executeTakeFirst();
      return row && fromJson<Pairing>(row.pairing);
    },

    async list(now) {
      const rows = await select()
        .where((row) => row('expires_at', 'is', null).or('expires_at', '>', now))
        .orderBy('position')
        .execute();
      return rows.map((row) => fromJson<Pairing>(row.pairing));
    },

    async delete(account, sender) {
      await remove()
        .where((row) => row.and({ account, sender }))
        .execute();
    },

    async prune(now) {
      await remove().where('expires_at', '<=', now).execute();
    },
  };
}
