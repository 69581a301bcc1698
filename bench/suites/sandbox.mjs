// What does the sandbox cost? One gateway runs each agent with it and without it, turn about.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from '../../test/support/write-files.mjs';
import { importFromTests } from '../support/from-tests.mjs';
import { startGateway } from '../support/gateway.mjs';
import { cleanUpLater } from '../support/processes.mjs';
import { interleave, spreadOfRounds } from '../support/rounds.mjs';

export const description = 'the same agent without a sandbox and in one';

const SIDES = { free: 'free', boxed: 'boxed' };
const TURNS_A_ROUND = 6;
const WARM_UP_TURNS = 4;
/** Lets one side's CLI finish its bookkeeping before the other is timed. */
const SETTLE_MS = 250;
const DOWNLOAD_MIB = 512;
/** The tests give Gemini CLI a cache that no sandbox can see, which would speed up one side alone. */
const NO_COMPILE_CACHE = { NODE_COMPILE_CACHE: undefined };

export async function run({ rounds }) {
  const { CLIS, agentConfig } = await importFromTests('clis.ts');
  const { ScriptedModel } = await importFromTests('model/server.ts');
  const model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  const site = await startSite();
  const agents = [
    ...CLIS.map((cli) => [cli.id, agentConfig(cli, model.url, { env: NO_COMPILE_CACHE })]),
    ['sh', { provider_type: 'command', command: 'sh' }],
  ].flatMap(([id, agent]) => [
    [`${id}-free`, agent],
    [`${id}-boxed`, { ...agent, sandbox: { hosts: [site] } }],
  ]);
  const { client, home, pid, ask } = await startGateway({ agents: Object.fromEntries(agents) });
  for (const cli of CLIS) writeFiles(home, cli.files(model.url, home));

  async function withThread(agent_id, use) {
    const { thread_id } = await client.threads.create({ agent_id });
    return use(thread_id).finally(() => client.threads.delete(thread_id));
  }
  async function timeToModel(threadId) {
    await sleep(SETTLE_MS);
    const text = crypto.randomUUID();
    const sentAt = performance.now();
    await ask(threadId, text);
    return model.requestWith(text).receivedAt - sentAt;
  }
  async function timeRun(threadId) {
    const sentAt = performance.now();
    await ask(threadId, 'true');
    return performance.now() - sentAt;
  }
  // The first round is left out: it has the proof, and loads code.
  const eachSide = async (id, count, measure) =>
    (await interleave(SIDES, 1 + count, (side) => withThread(`${id}-${side}`, measure))).slice(1);

  const table = {
    'sh, whole run, ms': row(await eachSide('sh', rounds * TURNS_A_ROUND, timeRun), TURNS_A_ROUND),
  };
  for (const { id } of CLIS) {
    table[`${id}, cold start, ms`] = row(await eachSide(id, rounds, timeToModel));
    await withThread(`${id}-free`, (free) =>
      withThread(`${id}-boxed`, async (boxed) => {
        const turns = WARM_UP_TURNS + rounds * TURNS_A_ROUND;
        const samples = await interleave({ free, boxed }, turns, timeToModel);
        table[`${id}, warm turn, ms`] = row(samples.slice(WARM_UP_TURNS), TURNS_A_ROUND);
        table['bubblewrap, resident MB'] = row([{ free: 0, boxed: bubblewrapMb(pid) }]);
      }),
    );
  }
  // An empty --noproxy sends even loopback through the door's proxy, where there is one.
  const download = `curl -sf --noproxy '' --proxytunnel -o /dev/null -w '%{speed_download}' ${site}`;
  const speedOf = async (threadId) => Number(await ask(threadId, download)) / 1e6;
  const speeds = await eachSide('sh', rounds, speedOf);
  const shares = speeds.map(({ free, boxed }) => boxed / free);
  table['download, MB/s'] = { ...row(speeds), 'with ÷ without': spreadOfRounds(shares, 1, 2) };
  return table;
}

function row(samples, perRound = 1) {
  const spreadOf = (figure) => spreadOfRounds(samples.map(figure), perRound, 1);
  return {
    without: spreadOf(({ free }) => free),
    with: spreadOf(({ boxed }) => boxed),
    added: spreadOf(({ free, boxed }) => boxed - free),
  };
}

async function startSite() {
  const chunks = Array(DOWNLOAD_MIB).fill(Buffer.alloc(2 ** 20));
  const server = createServer((_request, response) => Readable.from(chunks).pipe(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUpLater(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Bubblewrap's processes, one outside and one inside, are all that a sandbox keeps running. */
function bubblewrapMb(parent) {
  const listed = execFileSync('ps', ['-o', 'pid=,rss=,comm=', '--ppid', parent]);
  return [...String(listed).matchAll(/(\d+) +(\d+) bwrap/g)]
    .map(([, pid, kib]) => Number(kib) * 1024e-6 + bubblewrapMb(pid))
    .reduce((sum, mb) => sum + mb, 0);
}
