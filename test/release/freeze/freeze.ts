// Writes frozen/$RELEASE from the code that is checked out. It runs under Vitest because the
// stand-ins and test gateways clean up through it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { Postgres } from '../../full/support/postgres.mjs';
import { FROZEN } from '../releases.ts';
import { readSurface } from '../surface.ts';
import { startSurroundings } from '../surroundings.ts';
import { liveThrough } from './story.ts';

/** The database is dumped, and the rest is git's or is written afresh at each start. */
const LEFT_OUT = /^\.garyx\/(garyx\.db|garyx\.schema|logs\/|run\/)|(^|\/)\.git(\/|$)/;

const { RELEASE } = process.env;
if (!RELEASE) throw new Error("Set RELEASE to the short name of the release's commit.");

test('the surface', async () => {
  save('surface.txt', (await readSurface()).join('\n'));
});

test('a home with SQLite', async () => {
  await freeze('sqlite', await startSurroundings(), ({ env }) => dumpSqlite(env.GARYX_HOME));
});

test('a home with Postgres', async () => {
  const postgres = await new Postgres().create();
  onTestFinished(() => postgres.destroy());
  const url = await postgres.newDatabase();
  await freeze('postgres', await startSurroundings(url), () => dumpPostgres(url));
});

async function freeze(engine, around, dump) {
  const { facts, replies } = await liveThrough(around);
  const json = (value) => JSON.stringify(value, null, 2);
  const texts = {
    'database.sql': dump(around),
    'home.json': json(filesIn(around.values.home)),
    'facts.json': json(facts),
    'replies.json': json(replies),
  };
  for (const [name, text] of Object.entries(texts)) {
    save(join(engine, name), withPlaceholders(text, around.values));
  }
}

function withPlaceholders(text, values) {
  const general = Object.entries(values)
    .reduce((result, [name, value]) => result.replaceAll(value, `{{${name}}}`), text)
    .replaceAll(`"${hostname()}:`, '"{{host}}:')
    .replaceAll(`'${hostname()}'`, "'{{host}}'");
  expect.soft(general.match(/.*(garyx-test-|127\.0\.0\.1:\d\d).*/g), 'of this machine').toBeNull();
  return general;
}

function filesIn(home) {
  const paths = readdirSync(home, { recursive: true }).filter((path) => !LEFT_OUT.test(path));
  const entries = paths.sort().map((path) => {
    const stat = statSync(join(home, path));
    const mode = (stat.mode & 0o777).toString(8);
    if (stat.isDirectory()) return [path, { mode }];
    const content = readFileSync(join(home, path));
    if (content.includes(0)) return [path, { mode, hex: content.toString('hex') }];
    return [path, { mode, lines: String(content).split('\n') }];
  });
  return Object.fromEntries(entries);
}

/** The search index is left to the dumped triggers, which fill it as the rows are loaded. */
function dumpSqlite(root) {
  const db = new DatabaseSync(join(root, 'garyx.db'));
  const column = (query) =>
    db
      .prepare(query)
      .all()
      .map((row) => Object.values(row)[0]);
  const schema = column(`select sql from sqlite_schema where sql is not null and name not in
    (select name from pragma_table_list where type = 'shadow') order by rowid`);
  const tables = column(`select name from sqlite_schema where name in
    (select name from pragma_table_list where type = 'table') order by rowid`);
  const rows = tables.flatMap((table) => {
    const quoted = column(`select 'quote("' || name || '")' from pragma_table_info('${table}')`);
    const values = column(`select concat_ws(', ', ${quoted}) from "${table}" order by rowid`);
    return values.map((row) => `INSERT INTO ${table} VALUES (${row})`);
  });
  db.close();
  return ['PRAGMA journal_mode = wal', 'BEGIN', ...schema, ...rows, 'COMMIT;'].join(';\n');
}

/** Without what only psql reads, or only a server as new as this one. */
function dumpPostgres(url) {
  const flags = ['--inserts', '--no-owner', '--no-privileges', '--no-comments'];
  return execFileSync('pg_dump', [...flags, url], { encoding: 'utf8', maxBuffer: 2 ** 26 })
    .replace(
      /^(--|-- (Name|Data for|Dumped|PostgreSQL).*|\\(un)?restrict .*|SET \w+_timeout.*)$/gm,
      '',
    )
    .replace(/\n{3,}/g, '\n\n');
}

function save(name, text) {
  const path = join(FROZEN, RELEASE, name);
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, `${text.trim()}\n`);
}
