import { join } from 'node:path';
import { Kysely, SqliteDialect } from 'kysely';
import { expect, test } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite/open.ts';
import { MAX_UNFILED } from '../../src/store/tables/intake.ts';
import { tablesOn } from '../../src/store/tables/tables.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';

const PAGE = { limit: 10, order: 'newest' };
const CALL = { thread_id: 'a', run_id: 'r', server: 's', tool: 't', outcome: 'ok', started_at: '' };

async function open() {
  const store = await openSqliteStore(join(scratchDir(), 'garyx.db'));
  cleanUpLater(() => store.close());
  return store;
}

test('an intake is filed when it is full, and is read where nothing can be written', async () => {
  const store = await open();
  const unfiled = async () => (await store.execute('select 1 from tool_calls_intake')).length;
  await store.toolCalls.insert(Array(MAX_UNFILED - 1).fill(CALL));
  expect(await unfiled()).toBe(MAX_UNFILED - 1);
  await store.toolCalls.insert([CALL]);
  expect(await unfiled()).toBe(0);

  await store.toolCalls.insert([{ ...CALL, tool: 'last' }]);
  await store.execute('pragma query_only = on');
  const { tool_calls } = await store.toolCalls.list({ ...PAGE, limit: 2 });
  expect(tool_calls.map(({ tool }) => tool)).toEqual(['last', 't']);
});

test('a long event is filed at once, so that an intake is bounded in bytes too', async () => {
  const store = await open();
  const place = { agent_id: 'probe', workspace_dir: '/', workspace_kind: 'folder', created_at: '' };
  await store.threads.insert({ thread_id: 'a', title: null, ...place });
  const started = (seq, tool) => ({ type: 'tool_started', thread_id: 'a', seq, tool });
  await store.events.insert([started(1, 'ls'), started(2, 'x'.repeat(9000))]);
  expect(await store.execute('select seq from events_intake')).toEqual([{ seq: 1 }]);
  expect(await store.execute('select seq from events')).toEqual([{ seq: 2 }]);
});

test.each([
  ['a history', ({ events }) => events.list('a', { ...PAGE, cursor: '9' })],
  ['a stream', ({ events }) => events.nextShort('a', 1, 100)],
  ['a recovery', ({ events }) => events.pastTheQueue('a', 1)],
  ['the audit', ({ toolCalls }) => toolCalls.list(PAGE)],
  ["a run's audit", ({ toolCalls }) => toolCalls.list({ ...PAGE, run_id: 'r', outcome: 'ok' })],
])('%s is merged from the table and its intake, and never sorts the table', async (_, read) => {
  const store = await open();
  const asked = [];
  // It finds one row to weigh, so that the statement which reads a page is made too.
  const prepare = (text) => ({
    reader: true,
    all: (values) => (asked.push([text, values]) === 1 ? [{ key: 1, bytes: 1 }] : []),
  });
  const db = new Kysely({ dialect: new SqliteDialect({ database: { prepare } }) });
  await read(tablesOn(db, 'sqlite'));

  expect(asked).toHaveLength(2);
  for (const [text, values] of asked) {
    const steps = await store.execute(`explain query plan ${text}`, values);
    const plan = steps.map(({ detail }) => detail).join('\n');
    const [, ofTable] = /^MERGE \(UNION ALL\)\nLEFT\n(.*)\nRIGHT/s.exec(plan) ?? [];
    expect(ofTable, plan).toMatch(/^(SEARCH|SCAN tool_calls$)/);
    expect(ofTable, plan).not.toContain('TEMP B-TREE');
  }
});
