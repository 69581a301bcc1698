import type { Repeat, RepeatTable } from '../../core/journal/tables/alerts.ts';
import { type Database, fromJson } from '../schema.ts';

export function repeatTable(db: Database): RepeatTable {
  const select = () => db.selectFrom('repeats').select('repeat');
  const toRepeat = (row: { repeat: string }) => fromJson<Repeat>(row.repeat);

  return {
    async save(repeat) {
      const { key, subject, folded_until } = repeat;
      const changing = { folded_until, repeat: JSON.stringify(repeat) };
      await db
        .insertInto('repeats')
        .values({ key, subject, ...changing })
        .onConflict((conflict) => conflict.column('key').doUpdateSet(changing))
        .execute();
    },

    async get(key) {
      const row = await select().where('key', '=', key).executeTakeFirst();
      return row && toRepeat(row);
    },

    async soonest(limit) {
      return (await select().orderBy('folded_until').limit(limit).execute()).map(toRepeat);
    },

    async delete(key) {
      await db.deleteFrom('repeats').where('key', '=', key).execute();
    },

    async deleteAbout(subject) {
      await db.deleteFrom('repeats').where('subject', '=', subject).execute();
    },
  };
}
