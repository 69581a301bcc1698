import type { AutomationTable, StoredAutomation } from '../../core/journal/tables/automations.ts';
import type { Activity } from '../../protocol/automations.ts';
import { type Database, fromJson } from '../schema.ts';
import { countOf, readPage, startsWith } from './paging.ts';

/** The fields that an older automation lacks. */
const SINCE_FORMAT_1 = { last_outcome: null, failures_in_a_row: 0 };

export function automationTable(db: Database): AutomationTable {
  const select = () => db.selectFrom('automations').select(['position', 'automation']);
  const toAutomation = (row: { automation: string }): StoredAutomation => ({
    ...SINCE_FORMAT_1,
    ...fromJson<StoredAutomation>(row.automation),
  });
  const activityOf = (automationId: string) =>
    db.selectFrom('activity').where('activity.automation_id', '=', automationId);

  return {
    async save(automation) {
      const { automation_id, next_run_at } = automation;
      const poll_at = automation.watching?.poll_at ?? null;
      const changing = { next_run_at, poll_at, automation: JSON.stringify(automation) };
      await db
        .insertInto('automations')
        .values({ automation_id, ...changing })
        .onConflict((conflict) => conflict.column('automation_id').doUpdateSet(changing))
        .execute();
    },

    async get(automationId) {
      const row = await select().where('automation_id', '=', automationId).executeTakeFirst();
      return row && toAutomation(row);
    },

    async list({ id_prefix, ...paging }) {
      const query = id_prefix ? select().where(startsWith('automation_id', id_prefix)) : select();
      const page = await readPage(query, {
        ...paging,
        key: 'position',
        order: 'oldest',
        weigh: ['automation'],
      });
      return { automations: page.rows.map(toAutomation), next_cursor: page.next_cursor };
    },

    count: () => countOf(select()),

    async soonest() {
      const due = select().where('next_run_at', 'is not', null).orderBy('next_run_at');
      const row = await due.limit(1).executeTakeFirst();
      return row && toAutomation(row);
    },

    watching: () =>
      db
        .selectFrom('automations')
        .select(['automation_id', 'poll_at'])
        .where('poll_at', 'is not', null)
        .$narrowType<{ poll_at: string }>()
        .orderBy('poll_at')
        .execute(),

    countQueued(automationId) {
      const runs = activityOf(automationId).innerJoin('runs', 'runs.run_id', 'activity.run_id');
      return countOf(runs.where('runs.status', '=', 'queued'));
    },

    async delete(automationId) {
      await db.deleteFrom('automations').where('automation_id', '=', automationId).execute();
    },

    async addActivity(entry, kept) {
      const { automation_id, run_id } = entry;
      await db
        .insertInto('activity')
        .values({ automation_id, run_id, entry: JSON.stringify(entry) })
        .execute();
      const newestFirst = activityOf(automation_id).select('position').orderBy('position', 'desc');
      await db
        .deleteFrom('activity')
        .where('automation_id', '=', automation_id)
        .where('position', '<=', newestFirst.limit(1).offset(kept))
        .execute();
    },

    async activity(automationId, paging) {
      const query = activityOf(automationId).select((eb) => [
        'position',
        'entry',
        eb
          .selectFrom('runs')
          .select('status')
          .whereRef('run_id', '=', 'activity.run_id')
          .as('run_status'),
      ]);
      const page = await readPage(query, {
        ...paging,
        key: 'position',
        order: 'newest',
        weigh: ['entry'],
      });
      const activity = page.rows.map(({ entry, run_status }) => ({
        ...fromJson<Activity>(entry),
        run_status,
      }));
      return { activity, next_cursor: page.next_cursor };
    },
  };
}
