import { type SqlBool, sql } from 'kysely';
import type { NodeTable, StoredNode } from '../../core/journal/tables/nodes.ts';
import { type Database, fromJson } from '../schema.ts';
import { isQueued, isRunning } from './runs.ts';

const canBeHelped = sql<SqlBool>`(workspace_kind = 'private' or exists (select 1 from runs
  where runs.thread_id = threads.thread_id and ${isQueued} and queued_seq > told_to_wait_seq))`;

export function nodeTable(db: Database): NodeTable {
  const threadsWith = (condition: typeof isQueued) => sql<number>`(
    select count(distinct thread_id) from runs join threads using (thread_id)
    where ${condition} and threads.node_id = nodes.node_id)`;

  return {
    async save(node) {
      const holds_threads = Number(node.state !== 'down' && !node.draining);
      const changing = { term: node.term, holds_threads, node: JSON.stringify(node) };
      await db
        .insertInto('nodes')
        .values({ node_id: node.node_id, ...changing })
        .onConflict((conflict) => conflict.column('node_id').doUpdateSet(changing))
        .execute();
    },

    async get(nodeId) {
      const query = db.selectFrom('nodes').select('node').where('node_id', '=', nodeId);
      const row = await query.executeTakeFirst();
      return row && fromJson<StoredNode>(row.node);
    },

    async list() {
      const load = [
        threadsWith(isRunning).as('running'),
        threadsWith(isQueued).as('waiting'),
      ] as const;
      const rows = await db
        .selectFrom('nodes')
        .select(['node', ...load])
        .orderBy('node_id')
        .execute();
      return rows.map(({ node, ...counts }) => ({ ...fromJson<StoredNode>(node), ...counts }));
    },

    async delete(nodeId) {
      await db.deleteFrom('nodes').where('node_id', '=', nodeId).execute();
    },

    async strandedThreads() {
      const withWork = db
        .selectFrom('runs')
        .select('thread_id')
        .where(isQueued)
        .union(db.selectFrom('followups').select('thread_id').where('poll_at', 'is not', null));
      const able = db.selectFrom('nodes').select('node_id').where('holds_threads', '=', 1);
      const rows = await db
        .selectFrom('threads')
        .select('thread_id')
        .where('thread_id', 'in', withWork)
        .where('node_id', 'not in', able)
        .where(canBeHelped)
        .execute();
      return rows.map((row) => row.thread_id);
    },
  };
}
