import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { startCli } from '../../cli/harness.ts';
import { checkPromises, survivors } from '../../faults/crash/checker.ts';
import { configForLoad, Load } from '../../faults/crash/load.ts';
import { IS_LONG, SEED, seededRandom, TIMEOUT_MS } from '../../faults/settings.ts';
import { spawnTestGateway } from '../../support/gateway.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';
import { waitUntil } from '../../support/wait.ts';

const KILLS = IS_LONG ? 200 : 8;

function checkSqlite(path) {
  const db = new DatabaseSync(path, { readOnly: true });
  const faults = ['integrity_check', 'foreign_key_check']
    .flatMap((check) => db.prepare(`pragma ${check}`).all())
    .filter((row) => row.integrity_check !== 'ok');
  db.close();
  return faults.map((row) => `The database says ${JSON.stringify(row)}.`);
}

test(`${KILLS} kills under load break no promise`, { timeout: TIMEOUT_MS }, async () => {
  const ledger = join(scratchDir(), 'ledger');
  const gateway = await spawnTestGateway({ config: configForLoad(ledger) });
  const access = { urls: [gateway.url], token: gateway.token };
  const load = new Load({ ...access, seed: SEED });
  cleanUpLater(() => load.abandon());
  const random = seededRandom(SEED);
  let startMs = 0;

  for (let kill = 1; kill <= KILLS; kill++) {
    const target = load.progress + 10 + random.below(80);
    await waitUntil(() => load.progress >= target, { interval: 5 });
    await sleep(random.below(30));
    await gateway.kill();
    const orphans = survivors(ledger);

    // Some starts are killed too, in the half of their time in which recovery falls.
    if (kill % 4 === 0) {
      const starting = startCli(gateway.env, [
        'gateway',
        'run',
        '--port',
        new URL(gateway.url).port,
      ]);
      await sleep(startMs / 2 + random.below(startMs / 2));
      starting.child.kill('SIGKILL');
      await starting.ended;
    }
    const startedAt = performance.now();
    await gateway.start();
    startMs = performance.now() - startedAt;
    await expect.poll(() => survivors(ledger).filter((one) => orphans.includes(one))).toEqual([]);
  }

  await load.finish();
  const checkDatabase = () => checkSqlite(gateway.home.database);
  const { record } = load;
  const { broken, counts } = await checkPromises({ ...access, record, ledger, checkDatabase });
  if (IS_LONG) console.log(counts);
  expect(broken).toEqual([]);
  for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(0);

  await gateway.stop();
  await expect.poll(() => survivors(ledger)).toEqual([]);
});
