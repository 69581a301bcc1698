import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { openPostgresStore } from '../../../src/store/postgres.ts';
import { storeContract } from '../../store/contract.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { query } from '../support/postgres.mjs';
import { usePostgres } from './support.ts';

const postgres = usePostgres();
const open = (url, writer = 'test') =>
  openPostgresStore(url, { writer, givenUp: new AbortController().signal });

describe('the store contract', () => storeContract(async () => open(await postgres.newDatabase())));

test('stores that open at once migrate once, and a newer format is refused', async () => {
  const url = await postgres.newDatabase();
  const stores = await Promise.all(['a', 'b', 'c'].map((writer) => open(url, writer)));
  await Promise.all(stores.map((store) => store.close()));
  expect(await query(url, 'select version from migrations')).toEqual([{ version: 1 }]);

  await query(url, 'insert into migrations values (99)');
  await expect(open(url)).rejects.toThrow('A newer Garyx wrote it');
});

/** A way to Postgres that breaks once, at the first commit after `arm`. */
async function breakingAtCommit(url, { delivered }) {
  const line = { isArmed: false };
  const proxy = createServer((client) => {
    const server = connect(postgres.port, '127.0.0.1');
    for (const socket of [client, server]) socket.on('error', () => {});
    server.pipe(client);
    client.on('close', () => server.end());
    client.on('data', (data) => {
      const breaks = line.isArmed && data.includes('commit\0');
      if (!breaks || delivered) server.write(data);
      if (!breaks) return;
      line.isArmed = false;
      client.destroy();
    });
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  cleanUpLater(() => proxy.close());
  return Object.assign(line, {
    url: url.replace(`:${postgres.port}/`, `:${proxy.address().port}/`),
  });
}

test.each([
  { delivered: true, attempts: 1 },
  { delivered: false, attempts: 2 },
])('a commit with no answer takes effect once: %o', async ({ delivered, attempts }) => {
  const line = await breakingAtCommit(await postgres.newDatabase(), { delivered });
  const store = await open(line.url);
  cleanUpLater(() => store.close());

  line.isArmed = true;
  let attempt = 0;
  const result = await store.transaction(async (tables) => {
    await tables.execute('update totals set total = total + 1');
    return ++attempt;
  });
  expect([line.isArmed, result, (await store.threads.count()).total]).toEqual([false, attempts, 1]);
});
