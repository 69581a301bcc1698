import { type SqlBool, sql } from 'kysely';
import type { Snapshot, SnapshotTable } from '../../core/journal/tables/snapshots.ts';
import { type Database, fromJson } from '../schema.ts';
import { rowIsOn } from './on-node.ts';

// Literals, not parameters, so that the planner can use the partial indexes.
const isOpen = sql<SqlBool>`is_open = 1`;
const isUntold = sql<SqlBool>`is_untold = 1`;
const hasChanges = sql<SqlBool>`before_tree <> after_tree and is_open = 0`;
const hasNoThread = sql<SqlBool>`not exists (select 1 from threads
  where threads.thread_id = snapshots.thread_id and deleted_at is null)`;

export function snapshotTable(db: Database): SnapshotTable {
  const select = () => db.selectFrom('snapshots').select('snapshot');
  const parsed = (rows: { snapshot: string }[]) =>
    rows.map((row) => fromJson<Snapshot>(row.snapshot));

  return {
    async save(snapshot) {
      const { run_id, thread_id, node_id, folder, taken_at } = snapshot;
      const changing = {
        before_tree: snapshot.before,
        after_tree: snapshot.after,
        is_open: Number(snapshot.is_open),
        is_untold: Number(snapshot.untold_files !== undefined),
        snapshot: JSON.stringify(snapshot),
      };
      await db
        .insertInto('snapshots')
        .values({ run_id, thread_id, node_id, folder, taken_at, ...changing })
        .onConflict((conflict) => conflict.column('run_id').doUpdateSet(changing))
        .execute();
    },

    get: async (runId) => parsed(await select().where('run_id', '=', runId).execute())[0],

    open: async (nodeId) => parsed(await select().where(isOpen).where(rowIsOn(nodeId)).execute()),

    async changing(threadId, limit) {
      const query = select().where('thread_id', '=', threadId).where(hasChanges);
      return parsed(await query.orderBy('position', 'desc').limit(limit).execute()).reverse();
    },

    async untold(threadId) {
      const query = select().where('thread_id', '=', threadId).where(isUntold);
      return parsed(await query.orderBy('position').execute());
    },

    async treesIn(nodeId, folder) {
      const rows = await db
        .selectFrom('snapshots')
        .select(['run_id', 'before_tree as before', 'after_tree as after', 'is_open'])
        .where('folder', '=', folder)
        .where(rowIsOn(nodeId))
        .execute();
      return rows.map((row) => ({ ...row, is_open: row.is_open === 1 }));
    },

    async folders(nodeId) {
      const query = db.selectFrom('snapshots').select('folder').distinct().where(rowIsOn(nodeId));
      return (await query.execute()).map((row) => row.folder);
    },

    expired: (nodeId, before, limit) =>
      db
        .selectFrom('snapshots')
        .select(['run_id', 'folder'])
        .where(rowIsOn(nodeId))
        .where(sql<SqlBool>`(taken_at < ${before} and is_open = 0 or ${hasNoThread})`)
        .limit(limit)
        .execute(),

    async delete(runIds) {
      await db.deleteFrom('snapshots').where('run_id', 'in', runIds).execute();
    },
  };
}
