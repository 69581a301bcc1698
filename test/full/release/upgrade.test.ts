// The migration to format 2 under strain: killed, with large data, and beside running nodes.
import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { locateHome } from '../../../src/config/home.ts';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { runCli } from '../../cli/harness.ts';
import { FORMAT_1, migratesToFormat2 } from '../../release/format-2.ts';
import { readFrozen } from '../../release/releases.ts';
import { BIN, scratchEnvironment, spawnTestGateway } from '../../support/gateway.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { query } from '../support/postgres.mjs';
import { nodeConfig, openStore, usePostgres } from '../team/support.ts';

const server = usePostgres();
const FILE_BYTES = 20 * MiB;
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=160' };

async function releasedPostgres(statements = '') {
  const url = await server.newDatabase();
  await query(url, readFrozen(FORMAT_1, 'postgres/database.sql'));
  await query(url, statements);
  return url;
}

async function connect(url, application_name?) {
  const client = new pg.Client({ connectionString: url, application_name }).on('error', () => {});
  await client.connect();
  cleanUpLater(() => client.end());
  return client;
}

/** Each gives a database of format 1, and a way to hold its migration up at the last step. */
const ENGINES = {
  async sqlite({ database }) {
    const use = (work) => {
      const db = new DatabaseSync(database, { timeout: 30_000 });
      try {
        return work(db);
      } finally {
        db.close();
      }
    };
    use((db) => db.exec(readFrozen(FORMAT_1, 'sqlite/database.sql')));
    const run = (statement) => use((db) => db.prepare(statement).all());
    return {
      config: {},
      run,
      zeros: `zeroblob(${FILE_BYTES})`,
      open: () => openSqliteStore(database),
      obstruct() {
        run(`create trigger endless after update on tool_calls begin
          select count(*) from events a, events b, events c, events d, events e, events f; end`);
        run('pragma wal_checkpoint(truncate)');
        return {
          isReached: () =>
            statSync(`${database}-wal`, { throwIfNoEntry: false })?.size > FILE_BYTES,
          remove: () => run('drop trigger endless'),
        };
      },
    };
  },

  async postgres() {
    const url = await releasedPostgres('delete from pgboss.instance');
    const run = (statement) => query(url, statement);
    return {
      config: nodeConfig(url, 'upgraded', { gateway: { node_timeout_seconds: 120 } }),
      run,
      zeros: `decode(repeat('00', ${FILE_BYTES}), 'hex')`,
      open: () => openStore(url),
      async obstruct() {
        const holder = await connect(url);
        await holder.query('begin; lock table tool_calls');
        return {
          isReached: async () => (await run('select 1 from pg_locks where not granted')).length > 0,
          remove: () => holder.query('rollback'),
        };
      },
    };
  },
};

/** A home whose database has `count` more messages, each with a file of the largest size. */
async function releasedHome(engineName, count) {
  const env = scratchEnvironment();
  const home = locateHome(env);
  mkdirSync(home.root);
  const engine = await ENGINES[engineName](home);
  writeFileSync(home.config, JSON.stringify(engine.config));
  const ids = Array.from({ length: count }, (_, index) => `attachment::large-${index}`);
  const [{ thread_id }] = await engine.run('select thread_id from threads limit 1');
  for (const attachment_id of ids) {
    const attachments = [{ attachment_id, name: 'large', media_type: 'application/pdf' }];
    await engine.run(`insert into runs (run_id, thread_id, status, request, result, created_at,
      queued_seq) values ('for ${attachment_id}', '${thread_id}', 'completed',
      '${JSON.stringify({ attachments })}', '{}', '2026-01-01T00:00:00.000Z', 1)`);
    await engine.run(
      `insert into attachments values ('${attachment_id}', '${thread_id}', ${engine.zeros})`,
    );
  }
  return { ...engine, env, ids };
}

async function expectWhole(store, ids) {
  const content = Buffer.alloc(FILE_BYTES);
  const sha256 = hash('sha256', content);
  try {
    for (const id of ids) {
      expect(await store.files.get(id)).toMatchObject({ bytes: FILE_BYTES, sha256 });
      expect((await store.files.contentOf(id)).equals(content)).toBe(true);
    }
  } finally {
    await store.close();
  }
}

describe('on Postgres', () =>
  migratesToFormat2('postgres', async (statements) => {
    const store = await openStore(await releasedPostgres(statements));
    cleanUpLater(() => store.close());
    return store;
  }));

describe.each(['sqlite', 'postgres'])('on %s', (engineName) => {
  test('a migration that is killed half way changes nothing, and the next one is whole', async () => {
    const { env, ids, run, obstruct, open } = await releasedHome(engineName, 2);
    const state = async () => [
      await run('select version from migrations'),
      await run('select attachment_id, length(content) from attachments order by 1'),
      await run('select * from outbox order by position'),
      await run('select * from followups order by position'),
    ];
    const before = await state();
    const obstacle = await obstruct();
    const child = spawn(process.execPath, [BIN, 'gateway', 'run', '--port', '0'], { env });
    cleanUpLater(() => void child.kill('SIGKILL'));
    await expect.poll(obstacle.isReached, { timeout: 180_000 }).toBe(true);
    child.kill('SIGKILL');
    await once(child, 'exit');
    await obstacle.remove();

    expect(await state()).toEqual(before);
    await expectWhole(await open(), ids);
  });

  test('a gateway converts 400 MiB of files with less memory than that', async () => {
    const { env, ids, config, open } = await releasedHome(engineName, 20);
    const gateway = await spawnTestGateway({ env: { ...env, ...SMALL_HEAP }, config });
    const peakKiB = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${gateway.pid}/status`, 'utf8'))[1];
    await gateway.stop();
    expect(peakKiB / 1024).toBeLessThan(400);
    await expectWhole(await open(), ids);
  });
});

test("`garyx migrate` takes a released home's large files to Postgres under a small heap", async () => {
  const { env, ids } = await releasedHome('sqlite', 10);
  const url = await server.newDatabase();
  writeFileSync(locateHome(env).config, JSON.stringify(nodeConfig(url, 'first')));
  expect(await runCli({ ...env, ...SMALL_HEAP }, ['migrate'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/files +13\n/),
  });
  await expectWhole(await openStore(url), ids);
});

test('the database is not converted under a node that still runs, and is once that stops', async () => {
  const url = await releasedPostgres();
  const oldNode = [await connect(url, 'garyx west'), await connect(url, 'garyx west')];
  await expect(openStore(url)).rejects.toThrow(/an older one is using on: west\. Stop every node/);
  expect(await query(url, 'select version from migrations')).toEqual([{ version: 1 }]);

  await Promise.all(oldNode.map((client) => client.end()));
  const others = "select 1 from pg_stat_activity where application_name like 'garyx %'";
  await expect.poll(() => query(url, others)).toEqual([]);
  const stores = await Promise.all(['east', 'west'].map((node) => openStore(url, node)));
  await Promise.all(stores.map((store) => store.close()));
  expect(await query(url, 'select max(version) from migrations')).toEqual([{ max: 2 }]);
});
