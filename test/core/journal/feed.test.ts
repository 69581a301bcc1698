import { join } from 'node:path';
import { expect, test } from 'vitest';
import { systemClock } from '../../../src/base/clock.ts';
import { Redactor } from '../../../src/base/redactor/redactor.ts';
import { followThread } from '../../../src/core/journal/feed.ts';
import { Journal } from '../../../src/core/journal/journal.ts';
import { openSqliteStore } from '../../../src/store/sqlite.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';

const ids = { thread_id: 'a', run_id: 'r' };

async function setUp() {
  const store = await openSqliteStore(join(scratchDir(), 'garyx.db'));
  cleanUpLater(() => store.close());
  const thread = { title: null, agent_id: 'probe', workspace_dir: '/', workspace_kind: 'folder' };
  await store.threads.insert({ ...thread, thread_id: 'a', created_at: 'now' });
  const journal = new Journal({
    store,
    redactor: new Redactor(),
    clock: systemClock,
    log: console,
  });
  const source = { store, broadcast: journal.broadcast };
  return { journal, feed: followThread(source, 'a', 0, new AbortController().signal) };
}

async function take(feed, count) {
  const events = [];
  while (events.length < count) events.push((await feed.next()).value);
  return events;
}

test('deltas, grouped events and transactions are broadcast in the order they were made', async () => {
  const { journal, feed } = await setUp();
  const taking = take(feed, 5);
  await journal.append({ type: 'text', ...ids, text: '0' });
  void journal.append({ type: 'text', ...ids, text: '1' });
  void journal.append({ type: 'text_delta', ...ids, text: '2' });
  void journal.commit((tx) => tx.record({ type: 'text', ...ids, text: '3' }));
  void journal.append({ type: 'text_delta', ...ids, text: '4' });
  expect((await taking).map((event) => event.text).join('')).toBe('01234');
});

test('a reader that falls far behind loses deltas, and no stored event', async () => {
  const { journal, feed } = await setUp();
  await journal.append({ type: 'text', ...ids, text: 'first' });
  await take(feed, 1);

  for (let count = 0; count < 3000; count++) {
    void journal.append({ type: 'text_delta', ...ids, text: 'part' });
    void journal.append({ type: 'text', ...ids, text: 'whole' });
  }
  await journal.drain();
  const seqs = (await take(feed, 3000)).map((event) => event.seq);
  expect(seqs).toEqual(seqs.map((_, index) => index + 2));

  void journal.append({ type: 'text_delta', ...ids, text: 'live again' });
  expect(await take(feed, 1)).toMatchObject([{ text: 'live again' }]);
});

test('the events of a transaction that fails are never broadcast', async () => {
  const { journal, feed } = await setUp();
  const taking = take(feed, 1);
  const failing = journal.commit(async (tx) => {
    await tx.record({ type: 'text', ...ids, text: 'undone' });
    throw new Error('stop');
  });
  await expect(failing).rejects.toThrow('stop');
  await journal.append({ type: 'text', ...ids, text: 'kept' });
  expect(await taking).toMatchObject([{ seq: 1, text: 'kept' }]);
});
