// Postgres looks after its own commits, but a server that has lost its disk comes back empty. A
// node's witness says which database the node has written to, and that one must still know it.
import { hash } from 'node:crypto';
import type { Home } from '../../config/home.ts';
import { addressOf, Pool } from '../postgres/pool.ts';
import { ACCEPT_LOSS, DataLoss } from './loss.ts';
import { readWitness, writeWitness } from './witness.ts';

/** Call it once the node has committed something. */
export function witnessPostgres(home: Home, url: string, nodeId: string): void {
  writeWitness(home.teamWitness, placeOf(url, nodeId));
}

/** It makes no table, so a dump can still be restored into the database. */
export async function findPostgresLoss(home: Home, url: string, nodeId: string) {
  const witnessed = readWitness(home.teamWitness);
  if (!witnessed || witnessed !== placeOf(url, nodeId)) return undefined;
  const pool = new Pool(url, nodeId);
  const isKnown = await pool
    .withConnection(async (query) => {
      if (!(await query(`select to_regclass('writers') as name`)).rows[0].name) return false;
      return (await query('select 1 from writers where writer = $1', [nodeId])).rowCount === 1;
    })
    .finally(() => pool.end());
  if (isKnown) return undefined;
  return new DataLoss(
    `Data has been lost: the Postgres database has no trace of the node ${nodeId}, which has written to it. It was emptied or replaced.`,
    `Check gateway.database_url, or restore your newest dump with pg_restore. To go on without what was lost, run ${ACCEPT_LOSS} on each node.`,
  );
}

/** Another address or name is a choice of the user's. Another password is the same database. */
function placeOf(url: string, nodeId: string): string {
  return hash('sha256', `${nodeId} ${addressOf(url)}`);
}
