// The only file that knows the Postgres driver.

import { Kysely, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { messageOf } from '../../base/errors.ts';
import { connectPatiently } from '../../net/patience.ts';
import { GaryxError, storageFailed } from '../../protocol/errors.ts';
import { sendTogether } from '../../system/send-together.ts';
import type { Database, Schema } from '../schema.ts';
import { tlsAdvice, withCertificateCheck } from './tls.ts';

const MAX_CONNECTIONS = 8;
const CONNECT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_MS = 5000;
const LOANS_BETWEEN_PLANS = 64;
const DISK_FULL = '53100';
/** Connection failures, a server that is stopping, starting or full, and a dropped session. */
const PASSING_FAULT = /^(080|57P0|53300|25P03)/;
const WHOLE_NUMBERS: number[] = [pg.types.builtins.INT8, pg.types.builtins.NUMERIC];

/** A statement that is given a `name` keeps its plan on each connection, from one use to the next. */
export type Query = (
  text: string,
  parameters?: readonly unknown[],
  name?: string,
) => Promise<pg.QueryResult>;

/** Trying again may work. Whether the statement took effect is unknown. */
export class Disconnected extends GaryxError {
  constructor(cause: unknown) {
    const reason = cause instanceof AggregateError ? cause.errors[0] : cause;
    const fix = tlsAdvice(reason) ?? 'Check that it is running, and gateway.database_url.';
    super(
      'unavailable',
      `Postgres cannot be reached (${messageOf(reason)}). ${fix} What was confirmed before is safe.`,
      { cause },
    );
  }
}

export function connectionTo(url: string, nodeId: string) {
  connectPatiently();
  return {
    connectionString: withCertificateCheck(url),
    application_name: `garyx ${nodeId}`,
    // Or a query would wait for ever on a connection that the server dropped while out of reach.
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
  };
}

/** Which database the URL leads to, whoever logs in to it. */
export function addressOf(url: string): string {
  try {
    const { host, port, database } = new pg.Client(withCertificateCheck(url));
    return `${host}:${port}/${database}`;
  } catch (error) {
    // It reads the certificates' files at once.
    throw new Disconnected(error);
  }
}

export class Pool {
  readonly #pool: pg.Pool;
  readonly #lent = new Set<pg.PoolClient>();
  readonly #loans = new WeakMap<pg.PoolClient, number>();
  #ended: Promise<void> | undefined;

  constructor(url: string, nodeId: string) {
    this.#pool = new pg.Pool({
      ...connectionTo(url, nodeId),
      max: MAX_CONNECTIONS,
      pipeline: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      types: {
        getTypeParser: (id: number) =>
          WHOLE_NUMBERS.includes(id) ? Number : pg.types.getTypeParser(id),
      },
    });
    // A broken connection is dropped, and whoever is using it hears of that from their query.
    this.#pool.on('error', () => {});
    this.#pool.on('connect', (client) => client.on('error', () => {}));
  }

  /** Lends `work` one connection. A transaction that it leaves open is rolled back. */
  async withConnection<Result>(work: (query: Query) => Promise<Result>): Promise<Result> {
    const client = await this.#connect();
    this.#lent.add(client);
    this.#keepPlansFresh(client);
    let isBroken = false;
    try {
      return await work((text, parameters = [], name) => {
        sendTogether(client.connection.stream);
        return client.query({ text, values: parameters.map(withoutNul), name }).catch(explainFault);
      });
    } catch (error) {
      isBroken = await client.query('rollback').then(
        () => false,
        () => true,
      );
      const cause = error instanceof Disconnected ? error.cause : error;
      // On a connection that still works, the fault was the statement's, and would only recur.
      throw isBroken ? new Disconnected(cause) : cause;
    } finally {
      this.#lent.delete(client);
      client.release(isBroken);
    }
  }

  /** Cuts off the queries under way too, since a server that is out of reach would never answer. */
  end(): Promise<void> {
    for (const client of this.#lent) void client.end();
    this.#ended ??= this.#pool.end();
    return this.#ended;
  }

  /** A small table is read whole, and Postgres keeps that plan until the table is next analysed. */
  #keepPlansFresh(client: pg.PoolClient): void {
    const loans = (this.#loans.get(client) ?? 0) + 1;
    this.#loans.set(client, loans);
    if (loans % LOANS_BETWEEN_PLANS === 0) client.query('discard plans').catch(() => {});
  }

  async #connect(): Promise<pg.PoolClient> {
    try {
      // It throws, rather than rejects, if a certificate's file cannot be read.
      return await this.#pool.connect();
    } catch (error) {
      throw new Disconnected(error);
    }
  }
}

export function kyselyOn(query: Query): Database {
  const client = { query, release() {} } as unknown as PostgresPoolClient;
  const pool = { connect: async () => client, end: async () => {} };
  return new Kysely<Schema>({ dialect: new PostgresDialect({ pool }) });
}

/** Postgres refuses NUL. Stored text is JSON, so only an id from a request can hold one. */
function withoutNul(value: unknown): unknown {
  return typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value;
}

function explainFault(error: unknown): never {
  if (!(error instanceof pg.DatabaseError) || PASSING_FAULT.test(error.code ?? '')) {
    throw new Disconnected(error);
  }
  throw error.code === DISK_FULL ? storageFailed(error) : error;
}
