import type { ConnectionTable, StoredConnection } from '../../core/journal/tables/connections.ts';
import { type Database, fromJson } from '../schema.ts';
import { isNotDeleted } from './deletion.ts';
import { rowIsOn } from './on-node.ts';

export function connectionTable(db: Database): ConnectionTable {
  return {
    async insert(connection, node_id) {
      const row = {
        connection_id: connection.run_id,
        node_id,
        connection: JSON.stringify(connection),
      };
      await db.insertInto('connections').values(row).execute();
    },

    async delete(connectionId) {
      await db.deleteFrom('connections').where('connection_id', '=', connectionId).execute();
    },

    async takeAll(nodeId) {
      const rows = await db
        .deleteFrom('connections')
        .where(rowIsOn(nodeId))
        .returning('connection')
        .execute();
      return rows.map((row) => fromJson<StoredConnection>(row.connection));
    },

    async threadOf(key) {
      const query = db.selectFrom('client_threads').select('thread_id').where('key', '=', key);
      return (await query.where(isNotDeleted('client_threads')).executeTakeFirst())?.thread_id;
    },

    async setThread(key, thread_id) {
      await db
        .insertInto('client_threads')
        .values({ key, thread_id })
        .onConflict((conflict) => conflict.column('key').doUpdateSet({ thread_id }))
        .execute();
    },
  };
}
