import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { locateHome } from '../../src/config/home.ts';
import { checkSpace } from '../../src/ops/doctor/space.ts';
import { openSqliteStore } from '../../src/store/sqlite/open.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';
import { tracesIn } from '../support/storage.ts';
import { FORMAT_1, migratesToFormat2 } from './format-2.ts';
import { readFrozen } from './releases.ts';

function released(statements = '') {
  const path = join(scratchDir(), 'garyx.db');
  const db = new DatabaseSync(path);
  db.exec(`${readFrozen(FORMAT_1, 'sqlite/database.sql')}; ${statements}`);
  db.exec('pragma wal_checkpoint(truncate)');
  db.close();
  return path;
}

async function open(path) {
  const store = await openSqliteStore(path);
  cleanUpLater(() => store.close());
  return store;
}

const reclaim = (store) => store.reclaim(new AbortController().signal);

migratesToFormat2('sqlite', (statements) => open(released(statements)));

test('what the release deleted leaves the file and its search index at the upgrade', async () => {
  const path = released(`
    insert into passages (thread_id, seq, text) select thread_id, 99, 'ᚠᚢᚦ a secret' from threads;
    delete from passages where seq = 99`);
  const traces = () => tracesIn(path, ['a secret', 'ᚠᚢᚦ']);
  expect(traces()).toHaveLength(2);
  await reclaim(await open(path));
  expect(traces()).toEqual([]);
});

test('a database that the release made shrinks when its files are deleted', async () => {
  const path = released('update attachments set content = randomblob(2000000)');
  const store = await open(path);
  expect(statSync(path).size).toBeGreaterThan(4e6);
  await store.execute('delete from files');
  await reclaim(store);
  expect(statSync(path).size + statSync(`${path}-wal`).size).toBeLessThan(1e6);
});

test('a database that cannot be rewritten still opens, with a warning, and is tried again', async () => {
  const path = released();
  // Only a rewrite has to build this index, and it lacks the function.
  const db = new DatabaseSync(path);
  db.function('foreign_function', { deterministic: true }, (value) => value);
  db.exec('create table extra (value); create index obstacle on extra (foreign_function(value))');
  db.close();
  const verdict = async () => (await checkSpace(locateHome({ GARYX_HOME: dirname(path) })))[0];

  const warnings = [];
  const store = await openSqliteStore(path, { warn: (_, message) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining('could not be rewritten')]);
  expect(await verdict()).toMatchObject({ status: 'warning' });
  await store.execute('drop table extra');
  await store.close();
  await open(path);
  expect(await verdict()).toMatchObject({ status: 'ok' });
});
