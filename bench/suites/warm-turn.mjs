// How much does the gateway add to a follow-on message? For each pinned CLI, this times a warm turn
// driven directly, through the gateway and through its first release. All hand the CLI a new MCP URL for each turn.

import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from '../../test/support/write-files.mjs';
import { startDirectly, startMcpServer } from '../support/direct-cli.mjs';
import { importFromTests } from '../support/from-tests.mjs';
import { startGateway } from '../support/gateway.mjs';
import { cleanUpLater, scratchDir } from '../support/processes.mjs';
import { buildFirstRelease, FIRST_RELEASE } from '../support/released.mjs';
import { interleave, spreadOfRounds } from '../support/rounds.mjs';

export const description = "from sending a message to a warm CLI's first model request";

const TURNS_A_ROUND = 6;
const WARM_UP_TURNS = 4;
/** Lets one side's CLI finish its bookkeeping before the other is timed. */
const SETTLE_MS = 250;

export async function run({ rounds }) {
  const { CLIS, agentConfig } = await importFromTests('clis.ts');
  const { ScriptedModel } = await importFromTests('model/server.ts');
  const model = await ScriptedModel.start();
  const mcp = await startMcpServer();
  cleanUpLater(() => Promise.all([model.close(), mcp.close()]));
  const agents = Object.fromEntries(
    CLIS.map((cli) => [cli.id, { ...agentConfig(cli, model.url), snapshots: false }]),
  );
  const now = await startGateway({ agents });
  const first = await startGateway({ agents }, { program: buildFirstRelease() });
  const home = scratchDir();
  const env = { HOME: home, TMPDIR: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };

  const table = {};
  for (const cli of CLIS) {
    for (const one of [home, now.home, first.home]) writeFiles(one, cli.files(model.url, one));
    const options = { cwd: scratchDir(), env: { ...env, ...agents[cli.id].env } };
    const direct = await startDirectly(cli, options, mcp.url);
    cleanUpLater(direct.stop);
    const threads = [await startThread(now, cli.id), await startThread(first, cli.id)];
    const sides = { direct: direct.turn, now: threads[0].turn, first: threads[1].turn };
    table[cli.id] = await compare(sides, model, rounds * TURNS_A_ROUND);
    await Promise.all([direct, ...threads].map(({ stop }) => stop()));
  }
  return table;
}

async function startThread({ client, ask }, agent_id) {
  const { thread_id } = await client.threads.create({ agent_id, workspace_dir: scratchDir() });
  return { turn: (text) => ask(thread_id, text), stop: () => client.threads.delete(thread_id) };
}

async function compare(sides, model, turns) {
  async function time(turn) {
    await sleep(SETTLE_MS);
    const text = crypto.randomUUID();
    const sentAt = performance.now();
    await turn(text);
    return model.requestWith(text).receivedAt - sentAt;
  }

  const samples = (await interleave(sides, WARM_UP_TURNS + turns, time)).slice(WARM_UP_TURNS);
  const spreadOf = (figure) => spreadOfRounds(samples.map(figure), TURNS_A_ROUND, 1);
  return {
    'direct, ms': spreadOf(({ direct }) => direct),
    'added, ms': spreadOf(({ direct, now }) => now - direct),
    [`added by ${FIRST_RELEASE}, ms`]: spreadOf(({ direct, first }) => first - direct),
    'the difference, ms': spreadOf(({ now, first }) => now - first),
  };
}
