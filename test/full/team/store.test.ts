import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { systemClock } from '../../../src/base/clock.ts';
import { Redactor } from '../../../src/base/redactor/redactor.ts';
import { tellChat } from '../../../src/core/chat/outbox/run-news.ts';
import { Journal } from '../../../src/core/journal/journal.ts';
import { endStopped, stopQueue, submit } from '../../../src/core/runs/queue.ts';
import { storeContract } from '../../store/contract.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { query } from '../support/postgres.mjs';
import { openStore as open, proxied, usePostgres } from './support.ts';

const postgres = usePostgres();

describe('the store contract', () => storeContract(async () => open(await postgres.newDatabase())));

test('stores that open at once migrate once, and a newer format is refused', async () => {
  const url = await postgres.newDatabase();
  const stores = await Promise.all(['a', 'b', 'c'].map((writer) => open(url, writer)));
  await Promise.all(stores.map((store) => store.close()));
  const versions = await query(url, 'select version from migrations order by version');
  expect(versions).toEqual([{ version: 1 }, { version: 2 }]);

  await query(url, 'insert into migrations values (99)');
  await expect(open(url)).rejects.toThrow('A newer Garyx wrote it');
});

/** A way to Postgres that breaks once, at the first commit after `arm`. */
async function breakingAtCommit(url, { delivered }) {
  const line = { isArmed: false };
  line.url = await proxied(url, (client, server) => {
    client.on('close', () => server.end());
    client.on('data', (data) => {
      const breaks = line.isArmed && data.includes('commit\0');
      if (!breaks || delivered) server.write(data);
      if (!breaks) return;
      line.isArmed = false;
      client.destroy();
    });
  });
  return line;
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

test('work that fails in any way as its connection breaks is tried again', async () => {
  const store = await open(await postgres.newDatabase());
  cleanUpLater(() => store.close());
  let attempt = 0;
  const result = await store.transaction(async (tables) => {
    if (++attempt > 1) return attempt;
    await tables.execute('select pg_terminate_backend(pg_backend_pid())').catch(() => {});
    throw new Error("One of pg-boss's own connections broke too.");
  });
  expect(result).toBe(2);
});

test('a store that is given up fails its work with the reason', async () => {
  const standing = new AbortController();
  const store = await open(await postgres.newDatabase(), 'test', standing.signal);
  const work = store.transaction(async (tables) => {
    standing.abort(new Error('This node is out.'));
    await tables.execute('update totals set total = total + 1');
  });
  await expect(work).rejects.toThrow('This node is out.');
  await expect(store.threads.count()).rejects.toThrow('This node is out.');
});

test("a writer sees the last one's work, whatever the database's default isolation", async () => {
  const url = await postgres.newDatabase();
  await query(url, "alter role current_user set default_transaction_isolation = 'serializable'");
  const stores = await Promise.all(['a', 'b', 'c'].map((writer) => open(url, writer)));
  cleanUpLater(() => Promise.all(stores.map((store) => store.close())));
  const add = (tables) => tables.execute('update totals set total = total + 1');
  await Promise.all(stores.map((store) => store.transaction(add)));
  expect((await stores[0].threads.count()).total).toBe(3);
});

test('in a transaction, each end probes whether the other is still there', async () => {
  const store = await open(await postgres.newDatabase());
  cleanUpLater(() => store.close());
  const [{ port, seconds }] = await store.transaction((tables) =>
    tables.execute(`select inet_client_port() as port,
      current_setting('tcp_keepalives_idle')::int as seconds`),
  );
  expect(seconds).toBe(5);

  // Linux gives a socket's ports in hex, then its state, its queues, and its timer: 2 is keep-alive.
  const hex = (number) => number.toString(16).padStart(4, '0');
  const socket = new RegExp(`:${hex(port)} \\w+:${hex(postgres.port)} \\w+ \\S+ (\\d+)`, 'i');
  await expect.poll(() => socket.exec(readFileSync('/proc/net/tcp', 'utf8'))[1]).toBe('02');
});

test('stopping a queue takes round trips for each slice, and none for each run', async () => {
  let trips = 0;
  const url = await proxied(await postgres.newDatabase(), (client, server) => {
    client.on('data', () => trips++).pipe(server);
  });
  const store = await open(url);
  cleanUpLater(() => store.close());
  const parts = { store, redactor: new Redactor(), clock: systemClock, log: console };
  const journal = new Journal({ ...parts, onRecord: [tellChat] });
  await journal.commit(async (tx) => {
    const place = { agent_id: 'probe', workspace_dir: '/', workspace_kind: 'folder' };
    await tx.threads.insert({ ...place, thread_id: 'a', title: null, created_at: tx.now });
    const request = { origin: 'message', channel: 'api', prompt: 'hello', attachments: [] };
    for (let count = 0; count < 456; count++) await submit(tx, 'a', request, null);
  });

  trips = 0;
  await journal.commit((tx) => stopQueue(tx, 'a'));
  await journal.inSlices((tx) => endStopped(tx, 'a'));
  expect(trips).toBeLessThan(100);
  expect(await store.runs.countQueued('a')).toBe(0);
});

test('a write that nobody waited for fails its transaction with its own error, and nothing is kept', async () => {
  const store = await open(await postgres.newDatabase());
  cleanUpLater(() => store.close());
  const write = async (tables) => {
    await tables.execute('update totals set total = total + 1');
    await tables.execute('update totals set total = total / 0');
  };
  const thenRead = (tables) => write(tables).then(() => tables.threads.count());
  for (const work of [write, thenRead]) {
    await expect(store.transaction(work)).rejects.toThrow('division by zero');
  }
  expect((await store.threads.count()).total).toBe(0);
});
