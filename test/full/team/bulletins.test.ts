import pg from 'pg';
import { expect, test } from 'vitest';
import { Bulletins, CHANNEL } from '../../../src/team/bulletins.ts';
import { Lease } from '../../../src/team/lease.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { openStore, usePostgres } from './support.ts';

const postgres = usePostgres();

const delta = (offset, text) => ({ type: 'text_delta', thread_id: 'a', offset, text });
const message = (thread_id, text) => ({ type: 'text', thread_id, text });

/** One node that sends, and one that hears only when the test says so. */
async function openLine() {
  const url = await postgres.newDatabase();
  const store = await openStore(url);
  cleanUpLater(() => store.close());
  const [sender, reader] = await Promise.all(
    ['sender', 'reader'].map(async (node_id) => {
      const lease = new Lease(node_id, 60_000);
      await store.nodes.save({ node_id, term: lease.term });
      const bulletins = new Bulletins(store, lease);
      bulletins.readAfter(0);
      return bulletins;
    }),
  );

  const payloads = [];
  const listener = new pg.Client(url).on('notification', ({ payload }) => payloads.push(payload));
  await listener.connect();
  cleanUpLater(() => listener.end());
  await listener.query(`listen ${CHANNEL}`);

  return {
    stream: (...deltas) => sender.stream(deltas),
    commit: (...news) => store.transaction((tables) => sender.send(tables, news)),
    readPages: () => Array.fromAsync(reader.receive(store)),
    readAhead: async () => (await Array.fromAsync(reader.receive(store))).flat(),
    async hearAll() {
      await listener.query(`notify ${CHANNEL}, 'end'`);
      await expect.poll(() => payloads.at(-1)).toBe('end');
      const news = [];
      for (const payload of payloads.splice(0).slice(0, -1)) {
        for await (const page of reader.hear(payload)) news.push(...page);
      }
      return news;
    },
  };
}

test('deltas keep their order for a node that reads ahead of its notifications', async () => {
  const line = await openLine();
  await line.stream(delta(0, 'one'));
  await line.commit(delta(3, 'two'), message('b', 'of another thread'));
  expect(await line.readAhead()).toEqual([message('b', 'of another thread')]);
  expect(await line.hearAll()).toEqual([delta(0, 'one'), delta(3, 'two')]);

  await line.stream(delta(6, 'three'));
  await line.commit(delta(11, '.'), message('a', 'onetwothree.'), delta(0, 'next'));
  expect(await line.readAhead()).toEqual([message('a', 'onetwothree.')]);
  expect(await line.hearAll()).toEqual([delta(0, 'next')]);
});

test('a delta too long for a notification comes in pieces', async () => {
  const line = await openLine();
  const text = `${'\0'.repeat(3001)}${'😀'.repeat(3000)}\n"'\\`;
  await line.stream(delta(0, text));
  let preview = '';
  for (const piece of await line.hearAll()) {
    expect([piece.offset, piece.text.isWellFormed()]).toEqual([preview.length, true]);
    preview += piece.text;
  }
  expect(preview).toBe(text);
});

test('a node that is far behind reads the news in pages of bounded size, and all in order', async () => {
  const line = await openLine();
  const news = [5, 3, 3, 0].map((size, n) => message(`t${n}`, 'x'.repeat(size * 2 ** 20)));
  for (const item of news) await line.commit(item);
  const pages = await line.readPages();
  expect(pages.map((page) => page.map((item) => item.thread_id))).toEqual([
    ['t0'],
    ['t1', 't2'],
    ['t3'],
  ]);
  expect(await line.readAhead()).toEqual([]);
});
