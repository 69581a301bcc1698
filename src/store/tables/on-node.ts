// Which rows a node has. With null for a node, which is a gateway on its own, they are all its own.
import { type SqlBool, sql } from 'kysely';

/** For a table that has a `thread_id`. */
export function threadIsOn(table: string, nodeId: string | null) {
  if (nodeId === null) return sql<SqlBool>`true`;
  return sql<SqlBool>`exists (select 1 from threads
    where threads.thread_id = ${sql.ref(`${table}.thread_id`)} and threads.node_id = ${nodeId})`;
}

/** For a table that has a `node_id`. A row from before its gateway joined the team is every node's. */
export function rowIsOn(nodeId: string | null) {
  if (nodeId === null) return sql<SqlBool>`true`;
  return sql<SqlBool>`coalesce(node_id, ${nodeId}) = ${nodeId}`;
}
