import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGateway } from '../support/gateway.mjs';
import { watchHealth } from '../support/health.mjs';
import { connectCallers } from '../support/load.mjs';
import { benchFile, cleanUpLater, cpuMs, footprint, until } from '../support/processes.mjs';
import { copyRows, withDatabase } from '../support/seed.mjs';

export const description =
  'the largest inputs: what they make others wait, and the memory they take';

const MiB = 1024 * 1024;
const EVENTS = 100_000;
const QUEUED = 1000;
/** How many of the queued messages are in the search index, which is slow to fill. */
const INDEXED = 20;
const REPLIES = 23;
const READERS = 100;
const UPLOADS = 16;
const SMALL_HEAP = ['--max-old-space-size=256'];
const agents = { echo: { provider_type: 'command', command: 'cat' } };

export async function run() {
  const table = {};
  for (const scene of [longThread, largeResult, longReplies, longQueue, stalledReaders, uploads]) {
    await scene(async (name, gateway, work) => {
      const before = footprint(gateway.pid);
      const health = await watchHealth(gateway);
      await work();
      const { residentMb, peakMb } = footprint(gateway.pid);
      table[name] = {
        ...(await health.stop()),
        'added, MB': residentMb - before.residentMb,
        'peak, MB': peakMb,
      };
    });
  }
  return table;
}

/** Words that differ, as in real text: the search index has little to do for one that repeats. */
function prose(length) {
  const word = (_, n) => ((n * 2_654_435_761) % 5003).toString(36);
  return Array.from({ length: length / 2 }, word)
    .join(' ')
    .slice(0, length);
}

async function countEvents(client, threadId) {
  let count = 0;
  const list = (cursor) => client.threads.events(threadId, { cursor, limit: 1000 });
  for await (const { events } of client.pages(list)) count += events.length;
  return count;
}

function check(isRight, what) {
  if (!isRight) throw new Error(`Wrong: ${what}.`);
}

async function longThread(measure) {
  const gateway = await startGateway({ agents });
  const { client } = gateway;
  const { thread_id } = await client.threads.create({ agent_id: 'echo' });
  const { run_id } = await client.threads.send(thread_id, { text: prose(200) });
  await client.runs.get(run_id, { wait: 60 });
  withDatabase(gateway, (db) => {
    // The copies are of the reply, which is the third event of four.
    const seq = 'n + 4';
    const event = `json_set((select event from events where seq = 3), '$.seq', ${seq})`;
    copyRows(db, 'events', EVENTS - 4, { seq, event });
    copyRows(db, 'passages', EVENTS - 4, { seq, passage_id: 'null' });
    db.exec(`update threads set last_seq = ${EVENTS}`);
  });

  await measure('100,000 events: list', gateway, async () => {
    check((await countEvents(client, thread_id)) === EVENTS, 'the count of events');
  });
  await measure('100,000 events: stream', gateway, async () => {
    for await (const { seq } of client.threads.follow(thread_id)) if (seq === EVENTS) break;
  });
  await measure('100,000 events: search', gateway, async () => {
    check((await client.search({ q: prose(3) })).matches.length === 100, 'a short word');
    check((await client.search({ q: prose(20) })).matches.length === 100, 'common words');
    check((await client.search({ q: '§' })).matches.length === 0, 'a letter that is not there');
  });
  await measure('100,000 events: delete', gateway, () => client.threads.delete(thread_id));
  await gateway.stop();
}

async function largeResult(measure) {
  const up = { command: process.execPath, args: [benchFile('servers/upstream.mjs')] };
  const gateway = await startGateway({ mcp_servers: { up } });
  const [call] = await connectCallers([(await gateway.startRun()).up], 'legacy', 1);
  const [text, times] = ['0123456789', 6_000_000];
  await call('echo', { text }, text);
  await measure('A result of 60 MB', gateway, () =>
    call('echo', { text, times }, text.repeat(times)),
  );
  await gateway.stop();
}

/** JSON spells these characters with six each, so the whole is longer than a string can be. */
async function longReplies(measure) {
  const args = ['-e', `process.stdout.write('\\x01'.repeat(${4 * MiB}))`];
  const loud = { provider_type: 'command', command: process.execPath, args };
  const gateway = await startGateway({ agents: { loud } });
  const { client } = gateway;
  const { thread_id } = await client.threads.create({ agent_id: 'loud' });
  const { run_id } = await client.threads.send(thread_id, { text: 'reply' });
  await client.runs.get(run_id, { wait: 60 });
  withDatabase(gateway, (db) => {
    const reply = `(select event from events where seq = 3)`;
    const [seq, event] = ['n + 4', `json_set(${reply}, '$.seq', n + 4)`];
    copyRows(db, 'events', REPLIES - 1, { seq, event });
    db.exec(`update threads set last_seq = ${REPLIES + 3}`);
  });
  await measure('23 replies of 4 MiB: export', gateway, async () => {
    const command = ['thread', 'history', thread_id, '--format', 'jsonl'];
    const cli = spawn(process.execPath, [...SMALL_HEAP, benchFile('../bin.js'), ...command], {
      env: { HOME: gateway.home },
    });
    cleanUpLater(() => cli.kill());
    let bytes = 0;
    for await (const chunk of cli.stdout) bytes += chunk.length;
    check(bytes > REPLIES * 4 * MiB * 6, 'the length of the export');
  });
  await gateway.stop();
}

/** The home of a gateway that was stopped by `signal` during a run, with that many messages of 1 MiB queued. */
async function homeWithQueue(length, signal) {
  const gateway = await startGateway();
  const { client } = gateway;
  await gateway.startRun();
  const [{ thread_id }] = (await client.threads.list()).threads;
  await client.threads.send(thread_id, { text: prose(MiB) });
  withDatabase(gateway, (db) => {
    const [run_id, seq] = [`printf('run::%036d', n)`, 'seq + n'];
    const event = `json_set(event, '$.seq', ${seq}, '$.run_id', ${run_id})`;
    const run = { run_id, queued_seq: 'queued_seq + n', idempotency_key: 'null' };
    copyRows(db, 'runs', length - 1, run);
    copyRows(db, 'events', length - 1, { seq, event });
    copyRows(db, 'passages', INDEXED - 1, { seq, passage_id: 'null' });
    db.exec(`update threads set last_seq = last_seq + ${length - 1}`);
  });
  await gateway.stop(signal);
  return { home: gateway.home, thread_id };
}

async function longQueue(measure) {
  const { home, thread_id } = await homeWithQueue(QUEUED, 'SIGKILL');
  const gateway = await startGateway({}, { nodeArgs: SMALL_HEAP, home });
  const { client } = gateway;
  const isRunning = async () => (await client.threads.get(thread_id)).status === 'running';
  await until('the queue to go on', isRunning);
  console.log(`The start after the crash took ${cpuMs(gateway.pid)} ms of CPU.`);
  await measure('1,000 of 1 MiB: send', gateway, () =>
    client.threads.send(thread_id, { text: prose(MiB) }),
  );
  await measure('1,000 of 1 MiB: list', gateway, async () => {
    check((await countEvents(client, thread_id)) > QUEUED, 'the count of events');
  });
  await measure('1,000 of 1 MiB: stop', gateway, async () => {
    const { run_ids } = await client.threads.interrupt(thread_id, { all: true });
    check(run_ids.length === QUEUED + 1, 'the count of stopped runs');
  });
  await measure('1,000 of 1 MiB: delete', gateway, () => client.threads.delete(thread_id));
  await gateway.stop();
}

/** Each starts at a message of its own, so that they have as little as possible to share. */
async function stalledReaders(measure) {
  // With no crash to recover from, the new process has no freed memory that they could take unseen.
  const { home, thread_id } = await homeWithQueue(READERS + 20, 'SIGTERM');
  const gateway = await startGateway({}, { home });
  const headers = { accept: 'text/event-stream', authorization: `Bearer ${gateway.token}` };
  await gateway.client.status();
  await measure('100 stalled readers', gateway, async () => {
    for (let n = 0; n < READERS; n++) {
      const reading = get(`${gateway.url}/api/threads/${thread_id}/events?after_seq=${n}`, {
        headers,
      });
      cleanUpLater(() => reading.destroy());
      const [response] = await once(reading, 'response');
      check(response.on('error', () => {}).statusCode === 200, "a stream's status");
    }
    await untilNothingIsSent(gateway);
    check(footprint(gateway.pid).descriptors > READERS, 'readers were dropped before the end');
  });
  await gateway.stop();
}

async function untilNothingIsSent({ pid }) {
  const written = () => Number(/^wchar: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))[1]);
  for (let before = Number.NEGATIVE_INFINITY; written() - before > MiB / 2; ) {
    before = written();
    await sleep(3000);
  }
}

async function uploads(measure) {
  const gateway = await startGateway({}, { nodeArgs: SMALL_HEAP });
  const { thread_id } = await gateway.client.threads.create({ agent_id: 'idle' });
  const attachments = [{ name: 'a.bin', data: Buffer.alloc(20 * MiB, 'a').toString('base64') }];
  const upload = () => gateway.client.threads.send(thread_id, { text: 'a file', attachments });
  await measure('16 uploads of 20 MiB', gateway, () =>
    Promise.all(Array.from({ length: UPLOADS }, upload)),
  );
  await gateway.stop();
}
