import * as fs from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test, vi } from 'vitest';
import { locateHome } from '../../src/config/home.ts';
import { openGuardedStore } from '../../src/store/loss/guard.ts';
import { findLoss } from '../../src/store/loss/inspect.ts';
import { runCli } from '../cli/harness.ts';
import { FORMAT_1 } from '../release/format-2.ts';
import { readFrozen } from '../release/releases.ts';
import { spawnTestGateway, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { isAlive } from '../support/processes.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';
import { doctor } from './support.ts';

const logOf = (home) => `${home.database}-wal`;
const shorten = (path, bytes) => fs.truncateSync(path, fs.statSync(path).size - bytes);
const contentsOf = (home) =>
  [home.database, logOf(home)].map((path) => fs.existsSync(path) && fs.readFileSync(path, 'hex'));
const threadsOf = async ({ client }) =>
  (await client.threads.list()).threads.map((thread) => thread.thread_id);

async function garyx({ env }, ...args) {
  const { code, stdout, stderr } = await runCli(env, [...args, '--json']);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** It has a thread in the database's file, and then one that is only in the log. */
async function usedGateway() {
  const gateway = await spawnTestGateway();
  const older = await gateway.newThread();
  await gateway.stop();
  const writtenAt = () => fs.statSync(gateway.home.database).mtimeMs;
  const stoppedAt = writtenAt();
  await gateway.start();
  // Housekeeping moves the log into the database soon after a start. What follows stays in the log.
  await expect.poll(writtenAt).not.toBe(stoppedAt);
  return { gateway, home: gateway.home, older, newer: await gateway.newThread() };
}

function damageLog(home) {
  const log = fs.readFileSync(logOf(home));
  log[100] ^= 0xff;
  fs.writeFileSync(logOf(home), log);
}

describe('a start is refused, and the remains are not touched', () => {
  test.each([
    ['is emptied', 'kill', ({ database }) => fs.truncateSync(database), /is empty/],
    ['is deleted', 'stop', ({ database }) => fs.rmSync(database), /is gone/],
    ['loses its end', 'stop', ({ database }) => shorten(database, 8192), /cut short/],
    ['loses its end', 'kill', ({ database }) => shorten(database, 40_960), /cut short/],
    ['has its log damaged', 'kill', damageLog, /lacks the last \d+ of its \d+ commits/],
  ])('if the database %s after a %s', async (_harm, ending, harm, reason) => {
    const { gateway, home } = await usedGateway();
    await gateway[ending]();
    harm(home);
    const remains = contentsOf(home);

    await expect(gateway.start()).rejects.toThrow(reason);
    const { code, checks } = await doctor(gateway.env);
    expect([code, checks.database.detail]).toEqual([1, expect.stringMatching(reason)]);
    expect(contentsOf(home)).toEqual(remains);
  });

  test('if the database of a home that has no witness yet is emptied', async () => {
    const gateway = await startTestGateway();
    await gateway.newThread();
    await gateway.stop();
    fs.rmSync(gateway.home.witness);
    fs.truncateSync(gateway.home.database);
    await expect(gateway.start()).rejects.toThrow(/is empty.*\nNo backup was found/);
  });
});

describe('after a loss', () => {
  test('the newest backup is named wherever it is, and starts once it is restored', async () => {
    const gateway = await spawnTestGateway();
    await garyx(gateway, 'backup');
    const saved = await gateway.newThread();
    const { path } = await garyx(gateway, 'backup', scratchDir());
    await gateway.newThread();
    await gateway.kill();
    damageLog(gateway.home);

    await expect(gateway.start()).rejects.toThrow(`backup restore "${path}" --force`);
    await garyx(gateway, 'backup', 'restore', path, '--force');
    await gateway.start();
    expect(await threadsOf(gateway)).toEqual([saved]);
  });

  test('what is left cannot be made the newest backup', async () => {
    const gateway = await spawnTestGateway();
    await gateway.newThread();
    await gateway.kill();
    damageLog(gateway.home);
    expect(await runCli(gateway.env, ['backup'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Data has been lost'),
    });
  });

  test('accepting it starts with what is left, and keeps the files as they were', async () => {
    const { gateway, home, older } = await usedGateway();
    await gateway.kill();
    damageLog(home);
    const found = contentsOf(home);
    const { starts_with, remains } = await garyx(gateway, 'gateway', 'accept-loss');
    await gateway.start();
    expect([starts_with, await threadsOf(gateway)]).toEqual(['what_is_left', [older]]);
    expect(contentsOf({ database: join(remains, 'garyx.db') })).toEqual(found);
  });

  test('accepting it starts anew if what is left is not sound', async () => {
    const gateway = await spawnTestGateway();
    await gateway.newThread();
    await gateway.stop();
    shorten(gateway.home.database, 8192);
    expect((await garyx(gateway, 'gateway', 'accept-loss')).starts_with).toBe('nothing');
    await gateway.start();
    expect(await threadsOf(gateway)).toEqual([]);
  });
});

describe('under a running gateway', () => {
  test.each([
    ['database', (home) => fs.rmSync(home.database)],
    ['log', (home) => fs.rmSync(logOf(home))],
  ])('a deleted %s takes no more messages, and is rescued whole', async (_file, harm) => {
    const gateway = await spawnTestGateway();
    const threadId = await gateway.newThread();
    harm(gateway.home);
    await expect(gateway.client.threads.send(threadId, { text: 'status' })).rejects.toThrow();
    await expect.poll(() => isAlive(gateway.pid)).toBe(false);
    expect(await gateway.stop()).toBe(1);

    await expect.poll(() => gateway.stderr).toContain('backup restore');
    const [, rescued] = /backup restore "(.*rescued.*)" --force/.exec(gateway.stderr);
    await garyx(gateway, 'backup', 'restore', rescued, '--force');
    await gateway.start();
    expect([await threadsOf(gateway), await gateway.runs(threadId)]).toEqual([[threadId], []]);
  });

  test.each([
    ['database', (home) => shorten(home.database, 40_960)],
    ['log', (home) => fs.truncateSync(logOf(home))],
  ])('a %s that is cut takes no more writes, and is kept as it was', async (_file, harm) => {
    const { gateway, home } = await usedGateway();
    process.kill(gateway.pid, 'SIGSTOP');
    harm(home);
    const found = contentsOf(home);
    process.kill(gateway.pid, 'SIGCONT');
    await expect(gateway.newThread()).rejects.toThrow();
    await expect.poll(() => isAlive(gateway.pid)).toBe(false);

    // The process can be gone before its last words have been read.
    const setAside = /\S+garyx\.db\.cut-\w+/;
    await expect.poll(() => gateway.stderr).toMatch(setAside);
    const [aside] = setAside.exec(gateway.stderr);
    expect(contentsOf({ database: aside })).toEqual(found);
    await expect(gateway.start()).rejects.toThrow(aside);
  });

  test('a database that is cut while space is given back is not filled up with zeros', async () => {
    const home = locateHome({ GARYX_HOME: scratchDir() });
    const onLoss = vi.fn();
    const store = await openGuardedStore({ home, log: console, onLoss });
    cleanUpLater(() => store.close());
    await store.execute('create table filler as select zeroblob(200000)');
    await store.reclaim(new AbortController().signal);
    await store.execute('drop table filler');

    const reclaiming = store.reclaim(new AbortController().signal).catch(() => {});
    await setImmediate();
    fs.truncateSync(home.database, 8192);
    const found = contentsOf(home);
    await reclaiming;

    expect(onLoss).toHaveBeenCalledOnce();
    const [aside] = /\S+garyx\.db\.cut-\w+/.exec(onLoss.mock.lastCall[0].detail);
    expect(contentsOf({ database: aside })).toEqual(found);
  });

  test('a loss is noticed with no request to find it, and ends the agents', async () => {
    const gateway = await spawnTestGateway();
    await holdRun(gateway);
    const [record] = fs.readdirSync(gateway.home.children);
    const agent = Number.parseInt(fs.readFileSync(join(gateway.home.children, record), 'utf8'), 10);
    fs.truncateSync(gateway.home.database);
    await expect.poll(() => [isAlive(gateway.pid), isAlive(agent)]).toEqual([false, false]);
    expect(fs.readFileSync(join(gateway.home.logs, 'gateway.log'), 'utf8')).toContain('been lost');
  });

  test('the request that finds a loss is told of it', async () => {
    const gateway = await startTestGateway();
    fs.rmSync(gateway.home.database);
    await expect(gateway.newThread()).rejects.toMatchObject({
      code: 'storage_failed',
      message: expect.stringContaining('Data has been lost'),
    });
  });
});

describe('there is no alarm', () => {
  test.each([
    ['old', (old) => old],
    ['torn', (old) => `9${old.slice(1)}`],
    ['empty', () => ''],
  ])('if a power loss leaves the witness %s', async (_state, left) => {
    const gateway = await startTestGateway();
    const old = fs.readFileSync(gateway.home.witness, 'utf8');
    const threadId = await gateway.newThread();
    await gateway.stop();
    fs.writeFileSync(gateway.home.witness, left(old));
    await gateway.start();
    expect(await threadsOf(gateway)).toEqual([threadId]);
  });

  test('for a home that was copied whole after a kill', async () => {
    const gateway = await spawnTestGateway();
    const threadId = await gateway.newThread();
    await gateway.kill();
    const GARYX_HOME = join(scratchDir(), 'copy');
    fs.cpSync(gateway.home.root, GARYX_HOME, { recursive: true });
    expect(await threadsOf(await startTestGateway({ env: { GARYX_HOME } }))).toEqual([threadId]);
  });

  test('at a second upgrade, after the first release has restored its own backup', async () => {
    const gateway = await startTestGateway();
    const { home } = gateway;
    await gateway.stop();
    // That release knows of no witness, and leaves it in place.
    for (const end of ['', '-wal', '-shm']) fs.rmSync(home.database + end, { force: true });
    const db = new DatabaseSync(home.database);
    db.exec(`${readFrozen(FORMAT_1, 'sqlite/database.sql')};
      delete from runs; delete from followups; delete from automations; delete from outbox`);
    const restored = db.prepare('select thread_id from threads order by position desc').all();
    db.close();

    expect(findLoss(home)).toBeUndefined();
    await gateway.start();
    expect(await threadsOf(gateway)).toEqual(restored.map((row) => row.thread_id));
  });

  test('when the database shrinks, or another program empties its log', async () => {
    const gateway = await spawnTestGateway();
    const { home, client } = gateway;
    const threadId = await gateway.newThread();
    const attachments = [{ name: 'large', data: Buffer.alloc(2 ** 21, 1).toString('base64') }];
    const { run_id } = await client.threads.send(threadId, { text: 'status', attachments });
    await gateway.ended(run_id);
    const other = new DatabaseSync(home.database, { timeout: 30_000 });
    other.exec('pragma wal_checkpoint(truncate)');
    other.close();
    expect(fs.statSync(home.database).size).toBeGreaterThan(2 ** 21);

    await client.threads.delete(threadId);
    await expect.poll(() => fs.statSync(home.database).size).toBeLessThan(2 ** 20);
    await gateway.newThread();
    await gateway.kill();
    expect(findLoss(home)).toBeUndefined();
  });

  test('and so nothing to accept, on a sound home', async () => {
    const gateway = await startTestGateway();
    const threadId = await gateway.newThread();
    await gateway.stop();
    const accepted = await garyx(gateway, 'gateway', 'accept-loss');
    expect(accepted).toEqual({ starts_with: 'everything', remains: null });
    await gateway.start();
    expect(await threadsOf(gateway)).toEqual([threadId]);
  });
});

test.each([1, 42])('an admin token that is cut to %i characters is refused', async (length) => {
  const gateway = await startTestGateway();
  await gateway.stop();
  fs.truncateSync(gateway.home.adminToken, length);
  await expect(gateway.start()).rejects.toThrow(/admin-token has been cut short/);
  expect((await doctor(gateway.env)).checks['admin token'].status).toBe('failed');
});
