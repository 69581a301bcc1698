import { startGateway } from '../support/gateway.mjs';
import { connectCallers } from '../support/load.mjs';
import { interleave, median, spread } from '../support/rounds.mjs';
import { addThreads, copyRows, threadIdOf, withDatabase } from '../support/seed.mjs';

export const description = 'ms a request, with that many threads, runs, events and audit rows each';

const SIZES = [10, 100_000, 1_000_000];
const PAGE = 100;
const REQUESTS = 200;
const AUDITED_THREADS = 500;
/** The runs are a minute apart, from this second on. */
const FIRST_RUN_AT = 1_500_000_000;
const NIGHT_RUNS = 720;
/** One run in 10, 7 and 3 has these. */
const RUN_FILTERS = { status: 'failed', origin: 'automation', agent_id: 'night' };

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
    const sizes = Object.keys(subjects);
    const growth = samples.map((it) => it[sizes.at(-1)] / it[sizes[0]]);
    table[name] = { ...Object.fromEntries(sizes.map(timeOf)), 'most ÷ least': spread(growth, 2) };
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
    requireFull(
      (await client.threads.list({ cursor: cursorAt(size, depth), limit: PAGE })).threads,
    );
  },
  async 'threads by activity'({ client, size }, depth) {
    const query = { order: 'activity', cursor: cursorAt(size, depth), limit: PAGE };
    requireFull((await client.threads.list(query)).threads);
  },
  runs: runsWith({}),
  'runs by status': runsWith({ status: RUN_FILTERS.status }),
  'runs by origin': runsWith({ origin: RUN_FILTERS.origin }),
  'runs by agent': runsWith({ agent_id: RUN_FILTERS.agent_id }),
  'runs by all three': runsWith(RUN_FILTERS),
  async 'runs of a night, by all three'({ client, size }) {
    const since = new Date((FIRST_RUN_AT + 60 * (size - NIGHT_RUNS)) * 1000).toISOString();
    const { runs, next_cursor } = await client.runs.list({ ...RUN_FILTERS, since });
    if (runs.length === 0 || next_cursor) throw new Error(`A night had ${runs.length} such runs.`);
  },
  async 'runs, with no match'({ client }) {
    const query = { status: 'failed', origin: 'followup', since: '2000-01-01T00:00:00Z' };
    if ((await client.runs.list(query)).runs.length > 0) throw new Error('A run matched.');
  },
  async 'audit query'({ client }, depth) {
    const thread_id = `thread::${String(Math.floor(depth * AUDITED_THREADS)).padStart(36, '0')}`;
    const query = { thread_id, outcome: 'ok', order: 'newest', limit: PAGE };
    requireFull((await client.toolCalls.list(query)).tool_calls);
  },
};

function cursorAt(size, depth) {
  return String(2 * PAGE + Math.floor(depth * (size - 2 * PAGE)));
}

/** It keeps to the newer half, so that even the rarest kind fills a page. */
function runsWith(filters) {
  return async ({ client, size }, depth) => {
    const query = { ...filters, cursor: cursorAt(size, 0.5 + depth / 2), limit: PAGE };
    requireFull((await client.runs.list(query)).runs);
  };
}

function addRuns(db, count) {
  const time = `strftime('%Y-%m-%dT%H:%M:%fZ', ${FIRST_RUN_AT} + 60 * n, 'unixepoch')`;
  const oneIn = (every, column) => `iif(n % ${every} = 0, '${RUN_FILTERS[column]}', ${column})`;
  copyRows(db, 'runs', count, {
    run_id: "printf('run::%036d', n)",
    idempotency_key: 'null',
    status: oneIn(10, 'status'),
    origin: oneIn(7, 'origin'),
    agent_id: oneIn(3, 'agent_id'),
    created_at: time,
    ended_at: time,
  });
}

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
    const lastSeq = '(select last_seq from threads where thread_id = model.thread_id)';
    copyRows(db, 'events', size, { seq: `${lastSeq} + n` });
    copyRows(db, 'tool_calls', size, { thread_id: threadIdOf(`n % ${AUDITED_THREADS}`) });
    addRuns(db, size);
    addThreads(db, size - 2);
  });
  return { ...gateway, callTool, threadId, size };
}
