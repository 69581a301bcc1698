// The TLS settings of a database URL, on a real Postgres with a private certificate.

import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { locateHome } from '../../../src/config/home.ts';
import { checkPostgres } from '../../../src/ops/doctor/database.ts';
import { openMigrated } from '../../../src/store/postgres/open.ts';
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

const doctorOn = (url) => checkPostgres(locateHome({ GARYX_HOME: scratchDir() }), url, 'test');

test.each([
  ['sslmode=require&sslrootcert=OURS', '127.0.0.1', 'ok'],
  ['sslmode=verify-full&sslrootcert=OURS', '127.0.0.1', 'ok'],
  ['uselibpqcompat=true&sslmode=verify-ca&sslrootcert=OURS', 'localhost', 'ok'],
  ['sslmode=no-verify', 'localhost', 'warning'],
  ['uselibpqcompat=true&sslmode=require', 'localhost', 'warning'],
  ['uselibpqcompat=true&sslmode=prefer&sslrootcert=ANOTHER', 'localhost', 'warning'],
])('%s connects to %s over TLS, and doctor says %s', async (query, host, status) => {
  const pool = await openMigrated(urlWith(query, host), 'test');
  const statement = 'select ssl from pg_stat_ssl where pid = pg_backend_pid()';
  const { rows } = await pool.withConnection((ask) => ask(statement)).finally(() => pool.end());
  expect(rows).toEqual([{ ssl: true }]);
  expect(await doctorOn(urlWith(query, host))).toMatchObject({ status });
});

test.each([
  ['sslmode=allow', 'set sslrootcert'],
  ['sslmode=prefer', 'set sslrootcert'],
  ['sslmode=require', 'or sslmode=no-verify'],
  ['sslmode=verify-full', 'set sslrootcert'],
  ['sslmode=verify-ca', 'set sslrootcert'],
  ['sslrootcert=system', 'set sslrootcert'],
  ['sslmode=require&sslrootcert=ANOTHER', 'set sslrootcert'],
  ['sslmode=require&sslrootcert=OURS', 'certificate is for another name'],
  ['sslmode=verify-ca&sslrootcert=OURS', 'certificate is for another name'],
  ['sslmode=verify-full&sslrootcert=OURS', 'certificate is for another name'],
  ['sslmode=verify-full&sslrootcert=/missing.pem', 'certificate file cannot be read'],
])('%s is refused with the advice "%s"', async (query, advice) => {
  const url = urlWith(query, 'localhost');
  await expect(openMigrated(url, 'test')).rejects.toThrow(advice);
  expect((await doctorOn(url)).fix).toContain(advice);
});

test('a gateway and its job queue run on a private certificate', async () => {
  const config = { gateway: { database_url: urlWith('sslmode=require&sslrootcert=OURS') } };
  const gateway = await startTestGateway({ config });
  expect(await gateway.ask(await gateway.newThread(), 'hello')).toMatchObject({ error: null });
  await gateway.stop();
});

test('a server without TLS is refused under every mode but disable, which the error names', async () => {
  const plain = await new Postgres().create();
  onTestFinished(() => plain.destroy());
  const url = await plain.newDatabase();
  for (const mode of ['allow', 'prefer', 'require']) {
    await expect(openMigrated(`${url}?sslmode=${mode}`, 'test')).rejects.toThrow('sslmode=disable');
  }
  expect(await doctorOn(`${url}?sslmode=disable`)).toMatchObject({ status: 'ok' });
});
