import { setTimeout as sleep } from 'node:timers/promises';
import { garyx } from '../support/brokers.mjs';
import { connectCallers, measureCalls } from '../support/load.mjs';
import { footprint } from '../support/processes.mjs';

export const description = 'what the gateway holds as it serves a million calls in 5,000 runs';

const STAGES = 5;
const RUNS_A_STAGE = 1000;
const CALLS_A_RUN = 200;
const RUNS_AT_ONCE = 8;
const CONNECTIONS_A_RUN = 4;
/** For the last agents to be reaped. */
const PAUSE_MS = 1000;

export async function run() {
  const gateway = await garyx({ slots: RUNS_AT_ONCE + 1 });
  const table = {};
  for (let stage = 1; stage <= STAGES; stage++) {
    let left = RUNS_A_STAGE;
    const work = async () => {
      while (left-- > 0) await oneRun(gateway, left % 2 ? 'legacy' : 'modern');
    };
    await Promise.all(Array.from({ length: RUNS_AT_ONCE }, work));
    await sleep(PAUSE_MS);

    const { residentMb, descriptors, children } = footprint(gateway.pid);
    const runs = stage * RUNS_A_STAGE;
    table[`${runs} runs, ${(runs * CALLS_A_RUN).toLocaleString('en')} calls`] = {
      'resident MB': residentMb,
      descriptors,
      children,
    };
  }
  return table;
}

async function oneRun(gateway, era) {
  const { up } = await gateway.startRun();
  const callers = await connectCallers([up], era, CONNECTIONS_A_RUN);
  const text = up.headers['X-Run-Id'];
  await measureCalls({ ...gateway, callers }, CALLS_A_RUN, (call) => call('echo', { text }, text));
  await Promise.all(callers.map((caller) => caller.hangUp()));
  await gateway.client.threads.interrupt(up.headers['X-Thread-Id']);
}
