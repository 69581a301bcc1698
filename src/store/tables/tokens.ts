import type { TokenTable } from '../../core/journal/tables/tokens.ts';
import type { Token } from '../../protocol/tokens.ts';
import type { Database } from '../schema.ts';
import { countOf, readPage } from './paging.ts';

export function tokenTable(db: Database): TokenTable {
  const select = () =>
    db.selectFrom('tokens').select(['token_id', 'kind', 'name', 'created_at', 'expires_at']);

  return {
    async insert(token, hash) {
      await db
        .insertInto('tokens')
        .values({ ...token, hash })
        .execute();
    },

    get: (tokenId) => select().where('token_id', '=', tokenId).executeTakeFirst(),

    withHash: (hash) => select().where('hash', '=', hash).executeTakeFirst(),

    named: (name) => select().where('name', '=', name).execute(),

    async list(query) {
      const lasting = select()
        .select('position')
        .where('kind', '!=', 'link')
        .$narrowType<Pick<Token, 'kind'>>();
      const page = await readPage(lasting, {
        ...query,
        key: 'position',
        order: 'oldest',
        weigh: ['name'],
      });
      return { tokens: page.rows, next_cursor: page.next_cursor };
    },

    count: () => countOf(select()),

    async delete(tokenId) {
      await db.deleteFrom('tokens').where('token_id', '=', tokenId).execute();
    },

    async deleteExpired(now) {
      await db.deleteFrom('tokens').where('expires_at', '<=', now).execute();
    },
  };
}
