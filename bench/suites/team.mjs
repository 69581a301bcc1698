import { Postgres, query } from '../../test/full/support/postgres.mjs';
import { startGateway } from '../support/gateway.mjs';
import { cleanUpLater } from '../support/processes.mjs';
import { interleave, spread } from '../support/rounds.mjs';

export const description = 'a team on one Postgres: runs that wait 2 s, 8 at once on each node';

const SLOTS = 8;
const RUNS_A_THREAD = 5;
const waiting = { provider_type: 'command', command: 'sh', args: ['-c', 'sleep 2; cat'] };

export async function run({ rounds }) {
  const postgres = new Postgres();
  cleanUpLater(() => postgres.destroy());
  await postgres.create();
  const teams = {};
  for (const size of [1, 2, 3]) teams[`${size} node(s)`] = await startTeam(postgres, size);

  const samples = await interleave(teams, rounds, measureRuns);
  const rowOf = (name) =>
    Object.fromEntries(
      Object.keys(samples[0][name]).map((key) => [
        key,
        spread(
          samples.map((it) => it[name][key]),
          1,
        ),
      ]),
    );
  return Object.fromEntries(Object.keys(teams).map((name) => [name, rowOf(name)]));
}

async function startTeam(postgres, size) {
  const database_url = await postgres.newDatabase();
  const clients = [];
  for (let node = 0; node < size; node++) {
    const gateway = { database_url, node_id: `node${node}`, max_concurrent_runs: SLOTS };
    clients.push((await startGateway({ gateway, agents: { waiting } })).client);
  }
  // A node listens before it has joined, and answers only after.
  await Promise.all(clients.map((client) => client.status()));
  const threads = [];
  while (threads.length < size * SLOTS) {
    threads.push((await clients[0].threads.create({ agent_id: 'waiting' })).thread_id);
  }
  return { database_url, clients, threads };
}

/** Each message goes to the next node, whichever one holds its thread. */
async function measureRuns({ database_url, clients, threads }) {
  const newest = async () =>
    (await query(database_url, 'select last_value from bulletins_position_seq'))[0].last_value;
  const [bulletinsBefore, startedAt] = [await newest(), performance.now()];
  await Promise.all(
    threads.map(async (threadId, index) => {
      const sent = [];
      for (let n = 0; n < RUNS_A_THREAD; n++) {
        const client = clients[(index + n) % clients.length];
        sent.push([client, await client.threads.send(threadId, { text: `message ${n}` })]);
      }
      for (const [client, { run_id, prompt }] of sent) {
        const { text } = await client.runs.get(run_id, { wait: 120 });
        if (text !== prompt) throw new Error(`A wrong reply: ${text}`);
      }
    }),
  );
  const runs = threads.length * RUNS_A_THREAD;
  return {
    'runs/s': runs / ((performance.now() - startedAt) / 1000),
    'commits with events, a run': ((await newest()) - bulletinsBefore) / runs,
  };
}
