import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { checkPromises, survivors } from '../../faults/crash/checker.ts';
import { configForLoad, Load } from '../../faults/crash/load.ts';
import { IS_LONG, SEED, seededRandom, TIMEOUT_MS } from '../../faults/settings.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';
import { waitUntil } from '../../support/wait.ts';
import { query } from '../support/postgres.mjs';
import { startTeam, untilNodeIs, usePostgres } from './support.ts';

const ROUNDS = IS_LONG ? 10 : 1;

const postgres = usePostgres();

const FAULTS = {
  async killAndRestart({ node }) {
    await node.kill();
    await node.start();
  },
  async freezeUntilDown({ name, node, witness }) {
    process.kill(node.pid, 'SIGSTOP');
    await untilNodeIs('down', name, witness).finally(() => process.kill(node.pid, 'SIGCONT'));
    await untilNodeIs('up', name, witness);
  },
  async restartPostgres({ random }) {
    await postgres.stop(random.pick(['SIGINT', 'SIGQUIT']));
    await postgres.start();
  },
  async killUntilDown({ name, node, witness }) {
    await node.kill();
    await untilNodeIs('down', name, witness);
    await node.start();
  },
};

async function checkPostgres(url) {
  const [{ counted, stored }] = await query(
    url,
    'select (select count(*) from threads) as stored, (select total from totals) as counted',
  );
  return counted === stored ? [] : [`${stored} threads are stored, and ${counted} counted.`];
}

test('three nodes under faults break no promise', { timeout: TIMEOUT_MS }, async () => {
  const ledger = join(scratchDir(), 'ledger');
  const url = await postgres.newDatabase();
  const config = configForLoad(ledger);
  const team = await startTeam(url, { a: config, b: config, c: config });
  const nodes = Object.values(team);
  const access = { urls: nodes.map((node) => node.url), token: team.a.token };
  const load = new Load({ ...access, seed: SEED, threads: 6 });
  cleanUpLater(() => load.abandon());
  const random = seededRandom(SEED);

  const letWorkHappen = async () => {
    const target = load.progress + 20 + random.below(60);
    await waitUntil(() => load.progress >= target, { interval: 5 });
    await sleep(random.below(30));
  };
  for (let round = 0; round < ROUNDS; round++) {
    for (const inflict of Object.values(FAULTS)) {
      await letWorkHappen();
      // Threads gather on the nodes that survive, so a thread picks the victim.
      const threadId = random.pick(load.record.threads);
      const { node_id: name } = await load.call(({ threads }) => threads.get(threadId));
      const witness = nodes.find((node) => node !== team[name]);
      await inflict({ name, node: team[name], witness, random });
    }
  }

  await load.finish();
  const checkDatabase = () => checkPostgres(url);
  const { record } = load;
  const { broken, counts } = await checkPromises({ ...access, record, ledger, checkDatabase });
  if (IS_LONG) console.log(counts);
  expect(broken).toEqual([]);
  for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(0);

  await Promise.all(nodes.map((node) => node.stop()));
  await expect.poll(() => survivors(ledger)).toEqual([]);
});
