import { startGateway } from '../support/gateway.mjs';
import { connectCallers } from '../support/load.mjs';
import { interleave, median } from '../support/rounds.mjs';
import { addThreads, copyRows, threadIdOf, withDatabase } from '../support/seed.mjs';

export const description = 'ms a request, with that many threads, events and audit rows each';

const SIZES = [10, 100_000, 1_000_000];
const PAGE = 100;
const REQUESTS = 200;
const AUDITED_THREADS = 500;

export async function run({ rounds }) {
  const stores = {};
  for (const size of SIZES) stores[size.toLocaleString('en')] = await filled(size);

  const table = {};
  for (const [name, request] of Object.entries(REQUEST_KINDS)) {
    const measure = async (store) => {
      const startedAt = performance.now();
      for (let n = 0; n < REQUESTS; n++) await request(store, Math.random());
      return (performance.now() - startedAt) / REQUESTS;
    };
    // Ten rows do not fill a page.
    const { 10: _tiny, ...large } = stores;
    const subjects = name.startsWith('status') ? stores : large;
    await interleave(subjects, 3, measure);
    const samples = await interleave(subjects, rounds, measure);
    const timeOf = (size) => [
      size,
      median(
        samples.map((it) => it[size]),
        2,
      ),
    ];
    table[name] = Object.fromEntries(Object.keys(subjects).map(timeOf));
  }
  return table;
}

/** Each reads from a random depth, given as a fraction. */
const REQUEST_KINDS = {
  async 'status tool'({ callTool, size }) {
    await callTool('status', {}, (text) => JSON.parse(text).threads.total === size);
  },
  async 'history page'({ client, threadId, size }, depth) {
    const query = { after_seq: Math.floor(depth * (size - PAGE)), limit: PAGE };
    requireFull((await client.threads.events(threadId, query)).events);
  },
  async 'thread list'({ client, size }, depth) {
    const cursor = String(PAGE + 1 + Math.floor(depth * (size - PAGE)));
    requireFull((await client.threads.list({ cursor, limit: PAGE })).threads);
  },
  async 'audit query'({ client }, depth) {
    const thread_id = `thread::${String(Math.floor(depth * AUDITED_THREADS)).padStart(36, '0')}`;
    const query = { thread_id, outcome: 'ok', order: 'newest', limit: PAGE };
    requireFull((await client.toolCalls.list(query)).tool_calls);
  },
};

function requireFull(page) {
  if (page.length !== PAGE) throw new Error(`A page had ${page.length} rows.`);
}

async function filled(size) {
  const gateway = await startGateway();
  const { garyx } = await gateway.startRun();
  const [callTool] = await connectCallers([garyx], 'legacy', 1);
  const { thread_id: threadId } = await gateway.client.threads.create({ agent_id: 'probe' });
  const { run_id } = await gateway.client.threads.send(threadId, { text: 'status' });
  await gateway.client.runs.get(run_id, { wait: 60 });

  withDatabase(gateway, (db) => {
    copyRows(db, 'events', size, { seq: 'seq + n' });
    copyRows(db, 'tool_calls', size, { thread_id: threadIdOf(`n % ${AUDITED_THREADS}`) });
    addThreads(db, size - 2);
  });
  return { ...gateway, callTool, threadId, size };
}
