import { setTimeout as sleep } from 'node:timers/promises';
import { Postgres } from '../../test/full/support/postgres.mjs';
import { startGateway } from '../support/gateway.mjs';
import { cleanUpLater } from '../support/processes.mjs';
import { buildFirstRelease, FIRST_RELEASE } from '../support/released.mjs';
import { countingRoundTrips } from '../support/round-trips.mjs';
import { interleave, spread } from '../support/rounds.mjs';

export const description = 'what one Postgres node spends under the lock, beside the first release';

const BURST = 100;
/** The machine's speed drifts within seconds, so the nodes take several short turns in a round. */
const BURSTS_A_ROUND = 5;
const WARM_UP_ROUNDS = 3;
const SENDERS = 3;
const IDLE_SECONDS = 10;
const echo = { provider_type: 'command', command: 'cat', snapshots: false };

export async function run({ rounds }) {
  const postgres = new Postgres();
  cleanUpLater(() => postgres.destroy());
  await postgres.create();
  const programs = { now: undefined, [FIRST_RELEASE]: buildFirstRelease() };

  const [table, nodes] = [{}, {}];
  for (const [name, program] of Object.entries(programs)) {
    table[name] = await countTrips(await postgres.newDatabase(), program);
  }
  for (const [name, program] of Object.entries(programs)) {
    nodes[name] = await startNode(await postgres.newDatabase(), program);
  }
  const samples = [];
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    const rates = await measureRates(nodes);
    if (round >= 0) samples.push(rates);
  }
  for (const name of Object.keys(programs)) {
    table[name]['messages a second'] = spread(samples.map((it) => it[name]));
    table[name][`÷ ${FIRST_RELEASE}`] = spread(
      samples.map((it) => it[name] / it[FIRST_RELEASE]),
      1,
    );
  }
  return table;
}

async function startNode(database_url, program) {
  const gateway = { database_url, node_id: 'node', node_timeout_seconds: 120 };
  const node = await startGateway({ gateway, agents: { echo } }, { program });
  // A node listens before it has joined, and answers only after.
  await node.client.status();
  return node;
}

/** A thread whose run never ends, so that each message is one transaction and starts nothing. */
async function busyThread(client) {
  const { thread_id } = await client.threads.create({ agent_id: 'idle' });
  const { run_id } = await client.threads.send(thread_id, { text: 'hold' });
  while ((await client.runs.get(run_id)).status === 'queued') await sleep(50);
  return thread_id;
}

/** How many messages each node queues in a second. */
async function measureRates(nodes) {
  for (const node of Object.values(nodes)) node.threadId = await busyThread(node.client);
  const bursts = await interleave(nodes, BURSTS_A_ROUND, timeBurst);
  for (const { client, threadId } of Object.values(nodes)) await client.threads.delete(threadId);
  const secondsOf = (name) => bursts.reduce((sum, it) => sum + it[name], 0);
  return Object.fromEntries(
    Object.keys(nodes).map((name) => [name, (BURST * BURSTS_A_ROUND) / secondsOf(name)]),
  );
}

async function timeBurst({ client, threadId }) {
  let left = BURST;
  const startedAt = performance.now();
  const send = async () => {
    while (left-- > 0) await client.threads.send(threadId, { text: 'queued' });
  };
  await Promise.all(Array.from({ length: SENDERS }, send));
  return (performance.now() - startedAt) / 1000;
}

async function countTrips(database, program) {
  const { url, transactions } = await countingRoundTrips(database);
  const { client, stop } = await startNode(url, program);
  const busy = await busyThread(client);
  const { thread_id } = await client.threads.create({ agent_id: 'echo' });
  const runOnce = async () => {
    const { run_id } = await client.threads.send(thread_id, { text: 'hello' });
    await client.runs.get(run_id, { wait: 120 });
  };
  await runOnce();

  const during = async (work) => {
    transactions.length = 0;
    await work();
    return transactions.splice(0);
  };
  // The first release also takes the lock for its timers, in transactions that store no event.
  const trips = (list) => {
    const storing = list.filter((it) => it.join().includes('into "events"'));
    if (storing.length === 0) throw new Error('The proxy saw no event stored.');
    return storing.flat().length;
  };
  const idle = await during(() => sleep(IDLE_SECONDS * 1000));
  const counts = {
    'trips to queue': trips(await during(() => client.threads.send(busy, { text: 'queued' }))),
    'trips for a run': trips(await during(runOnce)),
    [`locks in ${IDLE_SECONDS} idle s`]: idle.length,
  };
  await stop();
  return counts;
}
