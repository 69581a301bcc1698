import { sql } from 'kysely';
import type { UsageFilter, UsageTable } from '../../core/journal/tables/usage.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import { UsageTotals } from '../../protocol/usage.ts';
import type { Database } from '../schema.ts';

const AMOUNTS = UsageTotals.keyof().options;
const GROUPS = { day: 'day', agent: 'agent_id', thread: 'thread_id' } as const;

const sums = AMOUNTS.map((name) => sql<number>`coalesce(sum(${sql.ref(name)}), 0)`.as(name));
const tokens = sql`sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens)`;
const increments = Object.fromEntries(
  AMOUNTS.map((name) => [name, sql`${sql.ref(`usage.${name}`)} + ${sql.ref(`excluded.${name}`)}`]),
);

export function usageTable(db: Database): UsageTable {
  const summed = ({ from, to, agent_id, thread_id }: UsageFilter) => {
    let query = db.selectFrom('usage').select(sums).where('day', '>=', from).where('day', '<=', to);
    if (agent_id) query = query.where('agent_id', '=', agent_id);
    if (thread_id) query = query.where('thread_id', '=', thread_id);
    return query;
  };

  return {
    async add(key, amounts) {
      await db
        .insertInto('usage')
        .values({ ...key, ...amounts })
        .onConflict((conflict) => conflict.columns(Object.values(GROUPS)).doUpdateSet(increments))
        .execute();
    },

    total: (filter) => summed(filter).executeTakeFirstOrThrow(),

    grouped(filter, by) {
      const column = GROUPS[by];
      const query = summed(filter).select(sql.ref<string>(column).as('key')).groupBy(column);
      const ranked = by === 'day' ? query : query.orderBy(tokens, 'desc');
      return ranked.orderBy(column).limit(MAX_PAGE_SIZE).execute();
    },
  };
}
