import { sql } from 'kysely';
import type { LoadedNode, NodeTable, StoredNode } from '../core/store.ts';
import { isQueued, isRunning } from './runs.ts';
import { type Database, fromJson } from './schema.ts';

export function nodeTable(db: Database): NodeTable {
  const threadsWith = (condition: typeof isQueued) => sql<number>`(
    select count(distinct thread_id) from runs join threads using (thread_id)
    where ${condition} and threads.node_id = nodes.node_id)`;
  const select = () =>
    db
      .selectFrom('nodes')
      .select(['node', threadsWith(isRunning).as('running'), threadsWith(isQueued).as('waiting')]);
  const toNode = ({ node, ...load }: { node: string; running: number; waiting: number }) =>
    ({ ...fromJson<StoredNode>(node), ...load }) satisfies LoadedNode;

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
      const row = await select().where('node_id', '=', nodeId).executeTakeFirst();
      return row && toNode(row);
    },

    async list() {
      return (await select().orderBy('node_id').execute()).map(toNode);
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
        .execute();
      return rows.map((row) => row.thread_id);
    },
  };
}
