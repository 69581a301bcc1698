// A database URL means what it does to psql, on a real Postgres with a private certificate.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { checkPostgres } from '../../../src/ops/doctor/machine.ts';
import { openMigrated } from '../../../src/store/postgres.ts';
import { issueCertificate } from '../../support/certificates.mjs';
import { startTestGateway } from '../../support/gateway.ts';
import { scratchDir } from '../../support/scratch.ts';
import { Postgres } from '../support/postgres.mjs';

const postgres = new Postgres();
let database;
let files;
beforeAll(async () => {
  const { authority, ...certificate } = issueCertificate(scratchDir(), ['127.0.0.1']);
  files = { OURS: authority, ANOTHER: issueCertificate(scratchDir(), ['db.test']).authority };
  database = await (await postgres.create({ certificate })).newDatabase();
});
afterAll(() => postgres.destroy());

const urlWith = (query, host = '127.0.0.1') =>
  `${database.replace('127.0.0.1', host)}?${query.replace(/OURS|ANOTHER/, (name) => files[name])}`;

test.each([
  ['sslmode=require', '127.0.0.1', 'warning'],
  ['sslmode=prefer', '127.0.0.1', 'warning'],
  ['sslmode=require&sslrootcert=OURS', 'localhost', 'ok'],
  ['sslmode=verify-ca&sslrootcert=OURS', 'localhost', 'ok'],
  ['sslmode=verify-full&sslrootcert=OURS', '127.0.0.1', 'ok'],
])('%s connects to %s over TLS, and doctor says %s', async (query, host, status) => {
  const pool = await openMigrated(urlWith(query, host), 'test');
  const statement = 'select ssl from pg_stat_ssl where pid = pg_backend_pid()';
  const { rows } = await pool.withConnection((ask) => ask(statement)).finally(() => pool.end());
  expect(rows).toEqual([{ ssl: true }]);
  expect(await checkPostgres(urlWith(query, host))).toMatchObject({ status });
});

test.each([
  ['sslmode=verify-full', 'set sslrootcert'],
  ['sslmode=verify-ca', 'set sslrootcert'],
  ['sslrootcert=system', 'set sslrootcert'],
  ['sslmode=require&sslrootcert=ANOTHER', 'set sslrootcert'],
  ['sslmode=verify-full&sslrootcert=OURS', 'certificate is for another name'],
  ['sslmode=verify-full&sslrootcert=/missing.pem', 'certificate file cannot be read'],
])('%s is refused with the advice "%s"', async (query, advice) => {
  const url = urlWith(query, 'localhost');
  await expect(openMigrated(url, 'test')).rejects.toThrow(advice);
  expect((await checkPostgres(url)).fix).toContain(advice);
});

test('a gateway and its job queue run on sslmode=require', async () => {
  const config = { gateway: { database_url: urlWith('sslmode=require') } };
  const gateway = await startTestGateway({ config });
  expect(await gateway.ask(await gateway.newThread(), 'hello')).toMatchObject({ error: null });
  await gateway.stop();
});

test('a server without TLS takes sslmode=allow, and the error under require names the fix', async () => {
  const plain = await new Postgres().create();
  onTestFinished(() => plain.destroy());
  const url = await plain.newDatabase();
  expect(await checkPostgres(`${url}?sslmode=allow`)).toMatchObject({ status: 'ok' });
  await expect(openMigrated(`${url}?sslmode=require`, 'test')).rejects.toThrow('sslmode=disable');
});
