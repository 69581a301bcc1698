import { setTimeout as sleep } from 'node:timers/promises';
import { startGateway } from '../support/gateway.mjs';
import { connectCallers } from '../support/load.mjs';
import { footprint } from '../support/processes.mjs';
import { addThreads, copyRows, threadIdOf, withDatabase } from '../support/seed.mjs';

export const description = 'follow-ups falling due at 100 a second, with few or many still pending';

const FIRED = 2000;
const GAP_MS = 10;
const THREADS = 1000;
const LEAD_MS = 8000;

export async function run() {
  return { '2,000 pending': await measure(FIRED), '100,000 pending': await measure(100_000) };
}

async function measure(pending) {
  // One run holds the only slot, so the woken ones stay queued and start no process.
  const gateway = await startGateway({ gateway: { max_concurrent_runs: 1 } });
  const [call] = await connectCallers([(await gateway.startRun()).garyx], 'legacy', 1);
  const schedule = (delay_seconds) =>
    call('schedule_followup', { delay_seconds, prompt: 'wake' }, (text) =>
      text.includes('schedule'),
    );
  await schedule(3600);

  const firstAt = Date.now() + LEAD_MS;
  withDatabase(gateway, (db) => {
    addThreads(db, THREADS);
    const thread_id = threadIdOf(`1 + n % ${THREADS}`);
    const schedule_id = `'followup::' || n`;
    const scheduled_for = `strftime('%Y-%m-%dT%H:%M:%fZ', (${firstAt} + n * ${GAP_MS}) / 1000.0, 'unixepoch')`;
    const followup = `json_set(followup, '$.thread_id', ${thread_id}, '$.schedule_id', ${schedule_id},
      '$.scheduled_for', ${scheduled_for})`;
    const changes = { thread_id, schedule_id, scheduled_for, followup, run_id: `'run::' || n` };
    copyRows(db, 'followups', pending, changes);
  });
  // This makes the scheduler look at the store.
  await schedule(1);
  await sleep(firstAt + FIRED * GAP_MS + 1000 - Date.now());

  const { residentMb } = footprint(gateway.pid);
  const late = withDatabase(gateway, (db) =>
    db
      .prepare(`select scheduled_for, created_at from followups join runs on runs.run_id = woken_run_id
        where followups.thread_id like 'thread::0000000000%' order by scheduled_for limit ${FIRED}`)
      .all()
      .map((row) => Date.parse(row.created_at) - Date.parse(row.scheduled_for))
      .sort((a, b) => a - b),
  );
  await gateway.stop();
  if (late.length < FIRED || late[0] < 0) throw new Error('Some fired early, or not at all.');
  return {
    'p50 late, ms': late[FIRED / 2],
    'p99 late, ms': late[FIRED * 0.99],
    'worst, ms': late.at(-1),
    'resident MB': residentMb,
  };
}
