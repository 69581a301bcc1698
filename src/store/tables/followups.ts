import type { NotNull, Selectable } from 'kysely';
import { stringifyJson } from '../../base/raw-json.ts';
import type { FollowupTable, StoredFollowup } from '../../core/journal/tables/followups.ts';
import type { Followup } from '../../protocol/followups.ts';
import { type Database, fromJson, type Schema } from '../schema.ts';
import { isNotDeleted } from './deletion.ts';
import { threadIsOn } from './on-node.ts';
import { countOf, readPage, startsWith } from './paging.ts';

export function followupTable(db: Database): FollowupTable {
  const select = () => db.selectFrom('followups').selectAll().where(isNotDeleted('followups'));
  const pending = () => select().where('woken_run_id', 'is', null);
  const update = (scheduleId: string) =>
    db.updateTable('followups').where('schedule_id', '=', scheduleId);
  const first = async (query: ReturnType<typeof select>) => {
    const row = await query.executeTakeFirst();
    return row && toFollowup(row);
  };

  return {
    async insert(followup, kind) {
      const { schedule_id, thread_id, run_id, scheduled_for } = followup;
      await db
        .insertInto('followups')
        .values({
          schedule_id,
          thread_id,
          run_id,
          kind,
          scheduled_for,
          followup: stringifyJson(followup),
        })
        .execute();
    },

    get: (scheduleId) => first(select().where('schedule_id', '=', scheduleId)),

    scheduledBy: (run_id) => first(select().where((row) => row.and({ run_id, kind: 'scheduled' }))),

    continuationOf: (runId) =>
      first(select().where('run_id', '=', runId).where('kind', '<>', 'scheduled')),

    thatWoke: ({ thread_id, run_id }) =>
      first(select().where('thread_id', '=', thread_id).where('woken_run_id', '=', run_id)),

    async listPending({ thread_id, id_prefix, ...paging }) {
      let query = pending();
      if (thread_id) query = query.where('thread_id', '=', thread_id);
      if (id_prefix) query = query.where(startsWith('schedule_id', id_prefix));
      const page = await readPage(query, {
        ...paging,
        key: 'position',
        order: 'oldest',
        weigh: ['followup'],
      });
      return { followups: page.rows.map(toFollowup), next_cursor: page.next_cursor };
    },

    countPending: (threadId) => countOf(pending().where('thread_id', '=', threadId)),

    async soonest(limit) {
      const query = pending().orderBy('scheduled_for').orderBy('position').limit(limit);
      return (await query.execute()).map(toFollowup);
    },

    nextToPoll: (limit, nodeId) =>
      db
        .selectFrom('followups')
        .select(['schedule_id', 'poll_at'])
        .where('poll_at', 'is not', null)
        .where(threadIsOn('followups', nodeId))
        .orderBy('poll_at')
        .limit(limit)
        .$narrowType<{ poll_at: NotNull }>()
        .execute(),

    async setWatchState(scheduleId, state, poll_at) {
      await update(scheduleId)
        .set({ watch_state: JSON.stringify(state), poll_at })
        .execute();
    },

    async markFired(scheduleId, woken_run_id) {
      await update(scheduleId).set({ woken_run_id, poll_at: null }).execute();
    },

    async delete(scheduleId) {
      await db.deleteFrom('followups').where('schedule_id', '=', scheduleId).execute();
    },
  };
}

function toFollowup(row: Selectable<Schema['followups']>): StoredFollowup {
  const { followup, kind, woken_run_id, watch_state, poll_at } = row;
  return {
    ...fromJson<Followup>(followup),
    kind,
    woken_run_id,
    poll_at,
    watch_state: fromJson(watch_state ?? 'null'),
  };
}
