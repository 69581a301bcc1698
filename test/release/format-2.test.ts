import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';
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
  const traces = () => ['a secret', 'ᚠᚢᚦ'].filter((text) => readFileSync(path).includes(text));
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
