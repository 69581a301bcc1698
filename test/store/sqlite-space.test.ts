import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite/open.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';
import { tracesIn } from '../support/storage.ts';

const AT = '2027-01-01T00:00:00.000Z';
/** Each thread's word is one trigram, which no other shares a first byte with, so it is stored whole. */
const WORDS = { a: 'ᚠᚢᚦ', b: 'ԱԲԳ', c: '한국말', d: '𐌰𐌱𐌲' };

/** Threads whose messages, of many sizes, share the pages of every table. */
async function interleaved(rounds) {
  const path = join(scratchDir(), 'garyx.db');
  const store = await openSqliteStore(path);
  cleanUpLater(() => store.close());
  const place = { agent_id: 'probe', workspace_dir: '/', workspace_kind: 'folder', node_id: null };
  for (const thread_id of Object.keys(WORDS)) {
    await store.threads.insert({ thread_id, title: null, ...place, created_at: AT });
  }
  let seq = 0;
  const talk = (threadIds) => {
    seq++;
    const events = threadIds.map((thread_id) => {
      const noise = createHash('shake256', { outputLength: 3000 })
        .update(`${thread_id}${seq}`)
        .digest();
      const filler = noise.toString('hex', 0, Math.ceil((noise[0] / 255) ** 4 * 3000));
      const text = `${WORDS[thread_id]} ${filler} ${WORDS[thread_id]}`;
      return { type: 'text', thread_id, run_id: 'r', seq, at: AT, text };
    });
    return store.transaction((tables) => tables.events.insert(events));
  };
  for (let round = 0; round < rounds; round++) await talk(Object.keys(WORDS));
  const reclaim = () => store.reclaim(new AbortController().signal);
  return { path, store, talk, reclaim };
}

async function remove({ threads }, threadId) {
  await threads.delete(threadId, AT);
  while (await threads.removeSlice(threadId));
}

test('in a small database, each of several interleaved threads leaves no trace, and the others are still found', async () => {
  const { path, store, reclaim } = await interleaved(200);
  const left = Object.keys(WORDS);
  for (const threadId of Object.keys(WORDS)) {
    await remove(store, left.shift());
    await reclaim();
    expect(tracesIn(path, Object.values(WORDS)), threadId).toEqual(left.map((id) => WORDS[id]));
    for (const id of left) {
      expect((await store.events.search({ q: WORDS[id], limit: 1000 })).matches).toHaveLength(200);
    }
  }
});

test("a deleted thread's last tool results leave no trace either", async () => {
  const { path, store, reclaim } = await interleaved(1);
  const ended = (thread_id, seq) => ({
    type: 'tool_ended',
    thread_id,
    seq,
    result: `of ${thread_id}`.repeat(90),
  });
  for (let seq = 2; seq < 100; seq++) await store.events.insert([ended('a', seq), ended('b', seq)]);
  await remove(store, 'a');
  await reclaim();
  expect(tracesIn(path, ['of aof a', 'of bof b'])).toEqual(['of bof b']);
});

test('a large database is cleared in steps, between which writes go on', async () => {
  const { path, store, talk, reclaim } = await interleaved(200);
  await store.execute('create table ballast as select zeroblob(9000000)');
  await reclaim();
  const sizeBefore = statSync(path).size;
  await remove(store, 'a');
  let isDone = false;
  const reclaiming = reclaim().finally(() => {
    isDone = true;
  });
  let written = 0;
  for (; !isDone; written++) {
    await talk(['b']);
    await new Promise(setImmediate);
  }
  await reclaiming;
  expect(written).toBeGreaterThan(1);
  expect(tracesIn(path, [WORDS.a])).toEqual([]);
  expect(statSync(path).size).toBeLessThan(sizeBefore);
  await store.execute(
    "insert into passage_index (passage_index, rank) values ('integrity-check', 1)",
  );
});

test('a reader does not hold reclaiming up, and the log is emptied once it has gone', async () => {
  const { path, store, reclaim } = await interleaved(5);
  const reader = new DatabaseSync(path, { readOnly: true });
  reader.exec('begin; select count(*) from events');
  await remove(store, 'a');
  await reclaim();
  expect(tracesIn(path, [WORDS.a])).toEqual([WORDS.a]);
  reader.exec('commit');
  reader.close();
  await reclaim();
  expect([tracesIn(path, [WORDS.a]), statSync(`${path}-wal`).size]).toEqual([[], 0]);
});
