import { readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite/open.ts';
import { scratchDir } from '../support/scratch.ts';
import { storeContract } from './contract.ts';

const newPath = () => join(scratchDir(), 'garyx.db');

describe('the store contract', () => storeContract(() => openSqliteStore(newPath())));

test('one file has one gateway, under any name, until that one closes', async () => {
  const [path, alias] = [newPath(), newPath()];
  const first = await openSqliteStore(path);
  symlinkSync(path, alias);
  await expect(openSqliteStore(alias)).rejects.toThrow(/Another gateway is already running/);
  await first.close();
  await (await openSqliteStore(alias)).close();
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('a database from a newer release is refused, and left as it is', async () => {
  const path = newPath();
  await (await openSqliteStore(path)).close();
  const database = new DatabaseSync(path);
  database.exec('insert into migrations values (999)');
  database.close();

  const before = readFileSync(path);
  await expect(openSqliteStore(path)).rejects.toThrow(
    /format 999.*A newer Garyx wrote it: upgrade/,
  );
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a file that is no database is named, and left as it is', async () => {
  const path = newPath();
  const text = 'These are my notes. '.repeat(100);
  writeFileSync(path, text);
  await expect(openSqliteStore(path)).rejects.toThrow(`The database ${path} could not be opened`);
  expect(readFileSync(path, 'utf8')).toBe(text);
});
