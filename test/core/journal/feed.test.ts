import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { systemClock } from '../../../src/base/clock.ts';
import { Redactor } from '../../../src/base/redactor/redactor.ts';
import { Feed } from '../../../src/core/journal/feed.ts';
import { Journal } from '../../../src/core/journal/journal.ts';
import { LongEvents } from '../../../src/core/journal/long-events.ts';
import { UnfinishedTexts } from '../../../src/core/journal/unfinished-texts.ts';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';

const ids = { thread_id: 'a', run_id: 'r' };

async function setUp() {
  const store = await openSqliteStore(join(scratchDir(), 'garyx.db'));
  cleanUpLater(() => store.close());
  const thread = { title: null, agent_id: 'probe', workspace_dir: '/', workspace_kind: 'folder' };
  for (const thread_id of 'ab')
    await store.threads.insert({ ...thread, thread_id, created_at: 'now' });
  const journal = new Journal({
    store,
    redactor: new Redactor(),
    clock: systemClock,
    log: console,
  });
  const spell = JSON.stringify;
  const longEvents = new LongEvents(store, spell);
  const unfinishedTexts = new UnfinishedTexts(journal.broadcast);
  const open = (afterSeq, threadIds = 'a', wantsTextSoFar = false) => {
    const source = { store, broadcast: journal.broadcast, longEvents, unfinishedTexts, spell };
    const feed = new Feed(source, new AbortController().signal);
    for (const threadId of threadIds) feed.follow(threadId, afterSeq, wantsTextSoFar);
    return feed.events();
  };
  return { store, journal, open, feed: open(0) };
}

async function take(feed, count) {
  const events = [];
  while (events.length < count) {
    const { json } = (await feed.next()).value;
    events.push(JSON.parse(typeof json === 'string' ? json : await buffer(json)));
  }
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

test('a reader who asks for it gets the text so far, of an unfinished message alone', async () => {
  const { journal, open } = await setUp();
  const write = (offset, text) => journal.append({ type: 'text_delta', ...ids, offset, text });
  const texts = async (feed, count) => (await take(feed, count)).map((event) => event.text);
  await write(0, 'Do');
  await journal.append({ type: 'text', ...ids, text: 'Done' });
  await write(0, 'one ');
  await write(4, 'two ');
  const [asking, plain] = [open(0, 'a', true), open(0)];
  expect([await texts(asking, 2), await texts(plain, 1)]).toEqual([['Done', 'one two '], ['Done']]);
  await write(8, 'three');
  expect([await texts(asking, 1), await texts(plain, 1)]).toEqual([['three'], ['three']]);

  await journal.append({ type: 'text', ...ids, text: 'one two three' });
  const late = open(1, 'a', true);
  expect(await texts(late, 1)).toEqual(['one two three']);
  const next = texts(late, 1);
  await journal.append({ type: 'text', ...ids, text: 'next' });
  expect(await next).toEqual(['next']);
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

test('the backlog is bounded in bytes, so a few long deltas are lost as many short ones are', async () => {
  const { journal, feed } = await setUp();
  await journal.append({ type: 'text', ...ids, text: 'first' });
  await take(feed, 1);
  for (let count = 0; count < 5; count++) {
    void journal.append({ type: 'text_delta', ...ids, text: 'x'.repeat(MiB / 8) });
  }
  await journal.append({ type: 'text', ...ids, text: 'whole' });
  expect(await take(feed, 1)).toMatchObject([{ text: 'whole' }]);
});

test('threads that share a feed each keep their order, with long events among the short', async () => {
  const { journal, open } = await setUp();
  const feed = open(0, 'ab');
  const texts = Array.from({ length: 60 }, (_, n) => `${n}é`.repeat(n % 7 ? 5000 : 30_000));
  const taking = take(feed, 2 * texts.length);
  for (const [index, text] of texts.entries()) {
    for (const thread_id of 'ab') void journal.append({ type: 'text', ...ids, thread_id, text });
    if (index % 20 === 0) await journal.drain();
  }
  const events = await taking;
  for (const id of 'ab') {
    expect(events.filter((it) => it.thread_id === id).map((it) => it.text)).toEqual(texts);
  }
});

test('stalled readers share a long event, and one that is let go meanwhile still arrives whole', async () => {
  const { store, journal, open } = await setUp();
  const texts = ['a', 'b', 'c'].map((letter) => letter.repeat(6 * MiB));
  for (const text of texts) await journal.append({ type: 'text', ...ids, text });
  const loads = vi.spyOn(store.events, 'list');
  const stallAfter = async (seq) => {
    const pieces = (await open(seq).next()).value.json;
    return { pieces, first: (await pieces.next()).value };
  };

  const [{ first, pieces }] = await Promise.all([0, 0, 0].map(stallAfter));
  expect([loads.mock.calls.length, first.buffer.byteLength]).toEqual([1, MiB / 16]);
  await Promise.all([1, 2].map(stallAfter));
  expect(JSON.parse(first + (await buffer(pieces))).text).toBe(texts[0]);
  expect(loads).toHaveBeenCalledTimes(4);
});
