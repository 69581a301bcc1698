import type { ReceiptTable } from '../../core/journal/tables/receipts.ts';
import { type Database, fromJson } from '../schema.ts';

export function receiptTable(db: Database): ReceiptTable {
  return {
    async save(key, { request_sha256, reply }, saved_at) {
      const changing = { request_sha256, reply: JSON.stringify(reply), saved_at };
      await db
        .insertInto('receipts')
        .values({ key, ...changing })
        .onConflict((conflict) => conflict.column('key').doUpdateSet(changing))
        .execute();
    },

    async get(key) {
      const query = db
        .selectFrom('receipts')
        .select(['request_sha256', 'reply'])
        .where('key', '=', key);
      const row = await query.executeTakeFirst();
      return row && { ...row, reply: fromJson(row.reply) };
    },

    async prune(time) {
      await db.deleteFrom('receipts').where('saved_at', '<', time).execute();
    },
  };
}
