// Stopping a long queue and deleting a thread are each a mark, and then slices of work.
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun } from '../../support/held-run.ts';
import { cleanUpLater } from '../../support/scratch.ts';

async function withQueue(length) {
  const gateway = await startTestGateway();
  const { threadId, runId } = await holdRun(gateway);
  const send = (_, n) => gateway.client.threads.send(threadId, { text: `message ${n}` });
  const sent = await Promise.all(Array.from({ length }, send));
  return { gateway, threadId, runId, queued: sent.sort((a, b) => a.queued_seq - b.queued_seq) };
}

async function whileStopped(gateway, work) {
  await gateway.stop();
  const store = await openSqliteStore(gateway.home.database);
  await work(store).finally(() => store.close());
  await gateway.start();
}

test('a queue of several slices is stopped whole and in order, and none of it starts', async () => {
  const { gateway, threadId, runId, queued } = await withQueue(250);
  const ids = queued.map((run) => run.run_id);
  const { run_ids } = await gateway.client.threads.interrupt(threadId, { all: true });
  expect(run_ids).toEqual([runId, ...ids]);

  const ended = (await gateway.events(threadId, 'run_ended')).map((event) => event.run_id);
  expect(ended.filter((id) => id !== runId)).toEqual(ids);
  const rest = (await gateway.runs(threadId)).slice(1);
  expect(rest).toMatchObject(ids.map(() => ({ status: 'interrupted', started_at: null })));
});

test('a stop that was cut off after its mark is finished by the next start, and later messages run', async () => {
  const { gateway, threadId, queued } = await withQueue(3);
  const stopped_seq = queued[1].queued_seq;
  await whileStopped(gateway, (store) => store.threads.update(threadId, { stopped_seq }));

  await heldRun(gateway, queued[2]);
  const statuses = (await gateway.runs(threadId)).slice(1).map((run) => run.status);
  expect(statuses).toEqual(['interrupted', 'interrupted', 'running']);
});

test('a deletion that was cut off after its mark is finished by the next start', async () => {
  const gateway = await startTestGateway();
  const { threadId, finish } = await holdRun(gateway);
  await finish();
  await whileStopped(gateway, (store) => store.threads.delete(threadId, '2027-01-01T00:00:00Z'));
  await expect(gateway.client.threads.get(threadId)).rejects.toMatchObject({ code: 'not_found' });

  const db = new DatabaseSync(gateway.home.database, { readOnly: true, timeout: 30_000 });
  cleanUpLater(() => db.close());
  await expect.poll(() => db.prepare('select thread_id from threads').all()).toEqual([]);
});
