import { messageOf, systemCodeOf } from '../../base/errors.ts';
import type { Home } from '../../config/home.ts';
import { findLoss, sizeOf } from '../../store/loss/inspect.ts';
import { waysOut } from '../../store/loss/loss.ts';
import { skipsCertificate, tlsAdvice } from '../../store/postgres/tls.ts';
import { databaseFault } from '../../store/sqlite/files.ts';
import { about, type Check } from './check.ts';

const CONNECT_MS = 10_000;

export function checkSqlite(home: Home): Check {
  const { database } = home;
  const verdict = about('database');
  const loss = findLoss(home);
  if (loss) return verdict.failed(loss.detail, loss.fix);
  if (!sizeOf(database)) return verdict.ok('It will be made at the first start');
  const fault = databaseFault(database);
  if (!fault) return verdict.ok(`${database} passes its integrity check`);
  const fix = fault.kind === 'newer' ? 'Upgrade Garyx.' : waysOut(home);
  return verdict.failed(`${database} ${fault.message}.`, fix);
}

export async function askPostgres<Row extends object>(url: string, query: string): Promise<Row[]> {
  const { Client } = await import('pg');
  const { connectionTo } = await import('../../store/postgres/pool.ts');
  const client = new Client({
    ...connectionTo(url, '(doctor)'),
    connectionTimeoutMillis: CONNECT_MS,
  });
  await client.connect();
  const { rows } = await client.query(query).finally(() => client.end());
  return rows;
}

export async function checkPostgres(home: Home, url: string, nodeId: string): Promise<Check> {
  const verdict = about('database');
  try {
    const rows = await askPostgres<{ server_version: string }>(url, 'show server_version');
    const { findPostgresLoss } = await import('../../store/loss/postgres.ts');
    const loss = await findPostgresLoss(home, url, nodeId);
    if (loss) return verdict.failed(loss.detail, loss.fix);
    const version = `Postgres ${rows[0]?.server_version}`;
    if (!skipsCertificate(url)) return verdict.ok(version);
    return verdict.warning(
      `${version} answers, but gateway.database_url turns off the check of its certificate.`,
      'Set sslmode=verify-full there, with sslrootcert if its authority is private.',
    );
  } catch (error) {
    return verdict.failed(
      `Postgres cannot be reached: ${messageOf(error) || systemCodeOf(error)}`,
      tlsAdvice(error) ?? 'Start it, or correct gateway.database_url in the config.',
    );
  }
}
