import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { systemClock } from '../../../src/base/clock.ts';
import { deferred } from '../../../src/base/deferred.ts';
import { Redactor } from '../../../src/base/redactor/redactor.ts';
import { Journal } from '../../../src/core/journal/journal.ts';
import { storageFailed } from '../../../src/protocol/errors.ts';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';

const notice = (message) => ({ type: 'notice', thread_id: 'a', run_id: null, code: 'x', message });

async function setUp() {
  const store = await openSqliteStore(join(scratchDir(), 'garyx.db'));
  cleanUpLater(() => store.close());
  const thread = { title: null, agent_id: 'probe', workspace_dir: '/', workspace_kind: 'folder' };
  await store.threads.insert({ ...thread, thread_id: 'a', created_at: 'now' });
  const transactions = vi.spyOn(store, 'transaction');
  const redactor = new Redactor();
  const journal = new Journal({ store, redactor, clock: systemClock, log: { error() {} } });

  const heard = [];
  journal.broadcast.onAny(({ message }) => heard.push(message));
  const say = (message) => journal.commitTogether((tx) => tx.record(notice(message)));
  const stored = async () =>
    (await store.events.list('a', { order: 'oldest', limit: 100 })).events.map((it) => it.message);
  return { store, journal, transactions, heard, say, stored };
}

test('work that waits together shares a transaction, up to a limit', async () => {
  const { transactions, heard, say, stored } = await setUp();
  const messages = Array.from({ length: 20 }, (_, index) => `message ${index}`);
  expect(await Promise.all(messages.map(say))).toEqual(messages.map((_, index) => index + 1));
  expect([await stored(), heard]).toEqual([messages, messages]);
  expect(transactions).toHaveBeenCalledTimes(2);
});

test('work joins a transaction under way, and nobody is answered before its commit', async () => {
  const { journal, transactions, heard, say } = await setUp();
  const [begun, allowed] = [deferred(), deferred()];
  const heardByThen = say('first').then(() => [...heard]);
  void journal.commitTogether(() => {
    begun.resolve();
    return allowed.promise;
  });
  await begun.promise;
  const late = say('late');
  allowed.resolve();
  expect([await heardByThen, await late]).toEqual([['first', 'late'], 2]);
  expect(transactions).toHaveBeenCalledTimes(1);
});

test('a member that fails stores nothing, and the others are stored and heard once', async () => {
  const { journal, heard, say, stored } = await setUp();
  const fail = async (tx) => {
    await tx.record(notice('refused'));
    throw new Error('No room.');
  };
  const outcomes = await Promise.allSettled([say('one'), journal.commitTogether(fail), say('two')]);
  expect(outcomes.map((it) => it.value ?? it.reason.message)).toEqual([1, 'No room.', 2]);
  expect(await stored()).toEqual(['one', 'two']);
  expect(heard).toEqual(['one', 'two']);
});

test('a listener that throws does not have what was committed stored again', async () => {
  const { journal, heard, say, stored } = await setUp();
  const stopListening = journal.broadcast.onAny(() => {
    stopListening();
    throw new Error('A fault of the listener.');
  });
  expect(await Promise.all([say('one'), say('two')])).toEqual([1, 2]);
  expect(await stored()).toEqual(['one', 'two']);
  expect(heard).toEqual(['one', 'two']);
});

test('writes of all three kinds keep the order in which they were asked for', async () => {
  const { journal, say, stored } = await setUp();
  const ways = {
    together: say,
    append: (message) => journal.append(notice(message)),
    alone: (message) => journal.commit((tx) => tx.record(notice(message))),
  };
  const order = 'together append together alone together append alone append'.split(' ');
  await Promise.all(order.map((way, index) => ways[way](String(index))));
  expect(await stored()).toEqual([...order.keys()].map(String));
});

test('a stream of events that never pauses is still stored', async () => {
  const { journal, heard } = await setUp();
  while (heard.length === 0) {
    void journal.append(notice('more'));
    await new Promise(setImmediate);
  }
  await journal.drain();
  expect(heard.length).toBeLessThan(20);
});

test('after a fault of the store, which may hide a commit, nothing is stored again', async () => {
  const { store, transactions, say, stored } = await setUp();
  transactions.mockImplementationOnce(async (work) => {
    await store.transaction(work);
    throw storageFailed(new Error('The disk is full.'));
  });
  const outcomes = await Promise.allSettled([say('one'), say('two')]);
  expect(outcomes.map(({ reason }) => reason?.code)).toEqual(['storage_failed', 'storage_failed']);
  expect(await stored()).toEqual(['one', 'two']);
});
