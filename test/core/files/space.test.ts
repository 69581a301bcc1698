import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { TestClock } from '../../support/clock.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun } from '../../support/held-run.ts';
import { SMALL_AGENT, tracesIn, upload } from '../../support/storage.ts';

const HOUR = 3_600_000;

async function setUp() {
  const clock = new TestClock();
  const agents = {
    echo,
    patient: { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit: 'wait' },
  };
  const gateway = await startTestGateway({ clock, config: { agents } });
  /** Resolves to the thread, and the paths of its files, once the message has been answered. */
  const attach = async (contents, { agent = 'echo', text = 'Look.' } = {}) => {
    const threadId = await gateway.newThread(agent);
    const attachments = contents.map((content) => upload('file.bin', content));
    const { run_id } = await gateway.client.threads.send(threadId, { text, attachments });
    const paths = (await gateway.ended(run_id)).attachments.map(({ path }) => path);
    return { threadId, paths };
  };
  const wait = (milliseconds) => {
    clock.jump(milliseconds);
    clock.advance(5000);
  };
  const untilGone = (path) => expect.poll(() => fs.existsSync(path)).toBe(false);
  return { gateway, attach, wait, untilGone };
}

function bytesUnder(folder) {
  const sizeOf = (name) => fs.statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return fs.readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + sizeOf(name), 0);
}

test("an idle thread's files take their size on disk once, and nothing after its deletion", async () => {
  const { gateway, attach, wait } = await setUp();
  const { threadId } = await attach([randomBytes(4 * MiB), randomBytes(4 * MiB)]);
  const size = () => bytesUnder(gateway.home.root);
  expect(size()).toBeGreaterThan(16 * MiB);
  wait(HOUR);
  await expect.poll(size).toBeLessThan(9 * MiB);
  await gateway.client.threads.delete(threadId);
  await expect.poll(size).toBeLessThan(MiB);
});

test('a later turn finds the files of earlier ones, after their copies were removed', async () => {
  const { gateway, attach, wait, untilGone } = await setUp();
  const { threadId, paths } = await attach(['first']);
  await gateway.client.threads.update(threadId, { agent_id: 'held' });
  wait(HOUR);
  await untilGone(dirname(paths[0]));
  await gateway.restart();
  const run = await holdRun(gateway, { threadId });
  expect(fs.readFileSync(paths[0], 'utf8')).toBe('first');
  await run.finish();
});

test('a continuation after a usage limit finds the file that its prompt names', async () => {
  const { gateway, attach, wait } = await setUp();
  const { threadId, paths } = await attach(['first'], { agent: 'patient', text: 'limit' });
  fs.rmSync(gateway.home.attachments, { recursive: true });
  wait(HOUR);
  await expect.poll(async () => (await gateway.runs(threadId))[1]?.status).toBe('completed');
  expect((await gateway.runs(threadId))[1].prompt).toContain(paths[0]);
  expect(fs.readFileSync(paths[0], 'utf8')).toBe('first');
});

test('what an agent changed or added among the copies is neither removed nor written over', async () => {
  const { gateway, attach, wait, untilGone } = await setUp();
  const { threadId, paths } = await attach(['edit me', 'leave me']);
  const added = join(dirname(paths[1]), 'notes.txt');
  fs.writeFileSync(paths[0], 'EDITED!');
  fs.writeFileSync(added, 'mine');
  wait(HOUR);
  await untilGone(paths[1]);
  await gateway.ask(threadId, 'Again.');
  const texts = [...paths, added].map((path) => fs.readFileSync(path, 'utf8'));
  expect(texts).toEqual(['EDITED!', 'leave me', 'mine']);
});

/** A round has ended once the next has done its work, which shows in a thread that is swept. */
async function afterSweeps({ attach, wait, untilGone }) {
  for (const _ of [1, 2]) {
    const { paths } = await attach(['idle']);
    wait(HOUR);
    await untilGone(paths[0]);
  }
}

test('a run keeps its files however long it is silent', async () => {
  const scene = await setUp();
  const { gateway } = scene;
  const message = { text: 'Look.', attachments: [upload('a.txt', 'busy')] };
  const sent = await gateway.client.threads.send(await gateway.newThread('held'), message);
  await heldRun(gateway, sent);
  await afterSweeps(scene);
  expect(fs.readFileSync(sent.attachments[0].path, 'utf8')).toBe('busy');
});

test("a queued message's file is not written out for an earlier run", async () => {
  const { gateway } = await setUp();
  const { threadId, finish } = await holdRun(gateway);
  const second = await gateway.client.threads.send(threadId, { text: 'Second.' });
  const message = { text: 'Third.', attachments: [upload('a.txt', 'later')] };
  const third = await gateway.client.threads.send(threadId, message);
  await finish();
  await heldRun(gateway, second);
  expect(fs.existsSync(third.attachments[0].path)).toBe(false);
});

test('a deletion that a crash cut short is finished at the next start', async () => {
  const { gateway, attach, untilGone } = await setUp();
  const { paths } = await attach(['a canary in a file']);
  await gateway.stop();
  const db = new DatabaseSync(gateway.home.database);
  db.exec('delete from threads');
  db.close();
  await gateway.start();
  await untilGone(paths[0]);
  await expect.poll(() => tracesIn(gateway.home.database, ['a canary in a file'])).toEqual([]);
});

test('copies of a thread that this database never had are left alone', async () => {
  const scene = await setUp();
  const remains = join(scene.gateway.home.attachments, crypto.randomUUID(), 'only-copy.txt');
  fs.mkdirSync(dirname(remains), { recursive: true });
  fs.writeFileSync(remains, 'precious');
  await afterSweeps(scene);
  expect(fs.readFileSync(remains, 'utf8')).toBe('precious');
});

test("a deleted thread's text is gone from the database, its log and its search index", async () => {
  const { gateway, attach } = await setUp();
  await attach(['another file'], { text: 'Quinces are kept.' });
  // The second round meets an index that the first has merged.
  for (const runes of ['ᚠᚢᚦ', 'ᚨᚱᚲ']) {
    const secrets = ['The Canary Sings', 'the canary sings', runes, 'a canary in a file'];
    const { threadId } = await attach([secrets[3]], { text: `${secrets[0]} ${runes}` });
    const traces = () => tracesIn(gateway.home.database, secrets);
    expect(traces()).toEqual(secrets);
    await gateway.client.threads.delete(threadId);
    await expect.poll(traces).toEqual([]);
  }
  expect((await gateway.client.search({ q: 'quince' })).matches).toHaveLength(2);
});

test('a session that is opened in a terminal has its files for the day', async () => {
  const scene = await setUp();
  const { gateway, attach, wait, untilGone } = scene;
  const { threadId, paths } = await attach(['first']);
  await gateway.client.threads.update(threadId, { agent_id: 'claude' });
  await gateway.stop();
  const session = { agent_id: 'claude', provider_type: 'claude_code', token: 'a-session' };
  const db = new DatabaseSync(gateway.home.database);
  db.prepare('update threads set session = ?').run(JSON.stringify(session));
  db.close();
  fs.rmSync(gateway.home.attachments, { recursive: true });
  await gateway.start();

  await gateway.client.threads.terminal(threadId);
  await afterSweeps(scene);
  expect(fs.readFileSync(paths[0], 'utf8')).toBe('first');
  wait(24 * HOUR);
  await untilGone(paths[0]);
});
