import { expect, test } from 'vitest';
import { cleanUpLater } from '../../support/scratch.ts';
import { openStore, usePostgres } from './support.ts';

const postgres = usePostgres();
const LOOK_UP = 'select id from growing where id = $1';

test('a plan that was made for a small table does not outlast its growth', async () => {
  const store = await openStore(await postgres.newDatabase());
  cleanUpLater(() => store.close());
  await store.execute('create table growing (id int primary key) with (autovacuum_enabled = off)');
  await store.execute('insert into growing values (1)');
  await store.execute('vacuum analyze growing');

  async function planAfter(uses) {
    for (let use = 0; use < uses; use++) await store.transaction((tx) => tx.execute(LOOK_UP, [1]));
    return store.transaction(async (tx) => {
      const named = 'select name from pg_prepared_statements where statement = $1';
      const [{ name }] = await tx.execute(named, [LOOK_UP]);
      return JSON.stringify(await tx.execute(`explain execute "${name}" (1)`));
    });
  }
  expect(await planAfter(10)).toContain('Seq Scan');
  await store.execute('insert into growing select generate_series(2, 20000)');
  expect(await planAfter(100)).toContain('Index');
});
