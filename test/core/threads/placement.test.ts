import { join } from 'node:path';
import { expect, test } from 'vitest';
import { systemClock } from '../../../src/base/clock.ts';
import { Redactor } from '../../../src/base/redactor/redactor.ts';
import { privateWorkspace } from '../../../src/core/files/places.ts';
import { Journal } from '../../../src/core/journal/journal.ts';
import { submit } from '../../../src/core/runs/queue.ts';
import { Placement } from '../../../src/core/threads/nodes/placement.ts';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';

test('the nodes with room take turns at the threads of one that is gone', async () => {
  const store = await openSqliteStore(join(scratchDir(), 'garyx.db'));
  cleanUpLater(() => store.close());
  const journal = new Journal({
    store,
    redactor: new Redactor(),
    clock: systemClock,
    log: console,
  });
  const offer = { state: 'up', agents: ['probe'], max_concurrent_runs: 8, workspaces_dir: '/work' };
  for (const node_id of ['east', 'west']) await store.nodes.save({ ...offer, node_id, term: 't' });

  const message = { origin: 'message', channel: 'api', prompt: 'hello', attachments: [] };
  for (const thread_id of ['thread::a', 'thread::b', 'thread::c', 'thread::d']) {
    const site = { node_id: 'gone', ...privateWorkspace('/work', thread_id) };
    await journal.commit(async (tx) => {
      const thread = { thread_id, title: null, agent_id: 'probe', created_at: tx.now };
      await tx.threads.insert({ ...thread, ...site });
      await submit(tx, thread_id, message, null);
    });
  }

  await new Placement({ store, journal }).rescueStranded();
  expect((await store.nodes.list()).map((node) => node.waiting)).toEqual([2, 2]);
});
