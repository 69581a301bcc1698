import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kysely } from 'kysely';
import { messageOf } from '../../base/errors.ts';
import type { Store, Tables } from '../../core/journal/store.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { migrate, TAKE_WRITE_LOCK } from '../formats/migrations.ts';
import { tablesOn } from '../tables/tables.ts';
import { pipelined } from './pipeline.ts';
import { Disconnected, kyselyOn, Pool, type Query } from './pool.ts';

const RETRY_MS = 200;
/** Gives no row if this transaction has been committed before. */
const MARK_TRANSACTION = `insert into writers (writer, last_transaction) values ($1, $2)
  on conflict (writer) do update set last_transaction = $2 where writers.last_transaction <> $2
  returning writer`;

interface Options {
  /** Names the one user of this store, whose transactions must not overlap. */
  writer: string;
  /** A lost connection is waited for until this aborts, which also ends all work under way. */
  givenUp: AbortSignal;
}

export async function openPostgresStore(url: string, { writer, givenUp }: Options): Promise<Store> {
  const pool = await openMigrated(url, writer);
  let isClosed = false;
  const close = () => {
    isClosed = true;
    return pool.end();
  };
  givenUp.addEventListener('abort', () => void close());

  async function persistently<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await pool.withConnection(work);
      } catch (error) {
        givenUp.throwIfAborted();
        if (!(error instanceof Disconnected) || isClosed) throw error;
        await sleep(RETRY_MS);
      }
    }
  }

  function transaction<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result> {
    const id = randomUUID();
    let attempts = 0;
    let result: Result;
    return persistently(async (connection) => {
      const query = pipelined(connection);
      // A failure of either comes out at the next statement that is awaited.
      query(`begin; ${TAKE_WRITE_LOCK}`).catch(() => {});
      const marking = query(MARK_TRANSACTION, [writer, id]);
      marking.catch(() => {});
      // The connection may have broken with only the answer to the commit missing.
      const isNew = attempts++ === 0 || (await marking).rows.length > 0;
      if (isNew) result = await work(tablesOn(kyselyOn(query), 'postgres'));
      await query('commit');
      return result;
    });
  }

  const reads = kyselyOn((text, parameters) => persistently((query) => query(text, parameters)));
  return { ...tablesOn(reads, 'postgres'), transaction, close };
}

export async function openMigrated(url: string, nodeId: string): Promise<Pool> {
  const pool = new Pool(url, nodeId);
  try {
    await pool.withConnection(async (query) => {
      const { rows } = await query('show server_encoding');
      if (rows[0]?.server_encoding !== 'UTF8') throw new Error('its encoding is not UTF8');
      await migrate(kyselyOn(query) as Kysely<unknown>, 'postgres');
    });
    return pool;
  } catch (error) {
    await pool.end();
    if (error instanceof GaryxError) throw error;
    throw new GaryxError(
      'unavailable',
      `The Postgres database cannot be used (${messageOf(error)}). Garyx needs a UTF8 database ` +
        'that its user owns, on a server that has the pg_trgm extension.',
    );
  }
}
