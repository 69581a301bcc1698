import { join } from 'node:path';
import { expect, test } from 'vitest';
import { systemClock as clock } from '../../../src/base/clock.ts';
import { Redactor } from '../../../src/base/redactor/redactor.ts';
import { privateWorkspace } from '../../../src/core/files/places.ts';
import { Journal } from '../../../src/core/journal/journal.ts';
import { submit } from '../../../src/core/runs/queue.ts';
import { runRecovery } from '../../../src/core/runs/recovery.ts';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';

const thread_id = 'thread::a';

/** A store with one run that a crash has left running. */
async function crashed(onRecord = []) {
  const store = await openSqliteStore(join(scratchDir(), 'garyx.db'));
  cleanUpLater(() => store.close());
  const journal = new Journal({ store, redactor: new Redactor(), clock, log: console, onRecord });
  const runId = await journal.commit(async (tx) => {
    const thread = { thread_id, title: null, agent_id: 'probe', node_id: null, created_at: tx.now };
    await tx.threads.insert({ ...thread, ...privateWorkspace('/threads', thread_id) });
    const message = { origin: 'message', channel: 'api', sender: null, prompt: 'hello' };
    const { run } = await submit(tx, thread_id, { ...message, attachments: [] }, null);
    await tx.runs.start(run.run_id, 'probe', tx.now);
    return run.run_id;
  });
  return { store, journal, runId };
}

test('every stage settles a run that a crash cut off, in order', async () => {
  const { journal, runId } = await crashed();
  const settled = [];
  const stage = (name) => ({
    settle: async (_tx, run, ending) => void settled.push([name, run.run_id, ending.error.code]),
  });

  await journal.commit((tx) => runRecovery([stage('first'), {}, stage('second')])(tx, null));
  expect(settled).toEqual([
    ['first', runId, 'gateway_crashed'],
    ['second', runId, 'gateway_crashed'],
  ]);
});

test("a run's end is not stored without the work that is hooked to its event", async () => {
  const refuseEnds = async (_tx, { type }) => {
    if (type === 'run_ended') throw new Error('No room in the outbox.');
  };
  const { store, journal, runId } = await crashed([refuseEnds]);

  await expect(journal.commit((tx) => runRecovery([])(tx, null))).rejects.toThrow('No room');
  expect((await store.runs.get(runId)).status).toBe('running');
});
