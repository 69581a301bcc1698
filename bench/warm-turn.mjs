// How much does the gateway add to a follow-on message? For each pinned CLI, this times a warm turn
// from sending the message to the model's first request, through the gateway and driven directly.
// Both hand the CLI a new MCP URL for each turn. Rounds alternate, so that both meet the same load.
//
//   npm run bench:warm-turn -- [rounds] [claude|codex|gemini ...]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { GaryxClient } from '../dist/client.js';
import { startDirectly, startMcpServer } from './direct-cli.mjs';

const WARM_UP_ROUNDS = 3;
/** Lets one side's CLI finish its bookkeeping before the other is timed. */
const SETTLE_MS = 250;

const [rounds = '30', ...only] = process.argv.slice(2);
const { CLIS, agentConfig, writeFiles } = await importTypeScript('../test/full/support/clis.ts');
const { ScriptedModel } = await importTypeScript('../test/full/support/model/server.ts');

async function importTypeScript(path) {
  const url = new URL(path, import.meta.url);
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(url)],
    define: { 'import.meta.url': JSON.stringify(url.href) },
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

async function startGateway(env) {
  const bin = fileURLToPath(new URL('../bin.js', import.meta.url));
  const child = spawn(process.execPath, [bin, 'gateway', 'run', '--port', '0'], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(createInterface(child.stdout), 'line');
  const client = new GaryxClient(
    JSON.parse(readFileSync(join(env.HOME, '.garyx/run/address.json'), 'utf8')),
  );
  return { client, stop: () => child.kill() && once(child, 'exit') };
}

async function throughGateway(client, agent_id, workspace_dir) {
  const { thread_id } = await client.threads.create({ agent_id, workspace_dir });
  return async (text) => {
    const { run_id } = await client.threads.send(thread_id, { text });
    const { error } = await client.runs.get(run_id, { wait: 120 });
    if (error) throw new Error(error.message);
  };
}

async function time(model, turn) {
  await sleep(SETTLE_MS);
  const text = crypto.randomUUID();
  const sentAt = performance.now();
  await turn(text);
  return model.requestWith(text).receivedAt - sentAt;
}

function median(values) {
  return Number(values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(1));
}

async function compare(model, sides) {
  const samples = [];
  for (let round = -WARM_UP_ROUNDS; round < Number(rounds); round++) {
    const sample = {};
    for (const side of round % 2 ? ['direct', 'gateway'] : ['gateway', 'direct']) {
      sample[side] = await time(model, sides[side]);
    }
    if (round >= 0) samples.push(sample);
  }
  return {
    'direct, ms': median(samples.map(({ direct }) => direct)),
    'gateway, ms': median(samples.map(({ gateway }) => gateway)),
    'added, ms': median(samples.map(({ direct, gateway }) => gateway - direct)),
  };
}

const model = await ScriptedModel.start();
const mcp = await startMcpServer();
const home = realpathSync(mkdtempSync(join(tmpdir(), 'garyx-bench-')));
const env = { HOME: home, TMPDIR: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
const agents = Object.fromEntries(CLIS.map((cli) => [cli.id, agentConfig(cli, model.url)]));
writeFiles(home, { '.garyx/garyx.json': JSON.stringify({ agents }) });
const gateway = await startGateway(env);

const results = {};
try {
  for (const cli of CLIS.filter(({ id }) => only.length === 0 || only.includes(id))) {
    writeFiles(home, cli.files(model.url, home));
    const cwd = join(home, `workspace-${cli.id}`);
    mkdirSync(cwd);
    const direct = await startDirectly(
      cli,
      { cwd, env: { ...env, ...agents[cli.id].env } },
      mcp.url,
    );
    try {
      const viaGateway = await throughGateway(gateway.client, cli.id, cwd);
      results[cli.id] = await compare(model, { direct: direct.turn, gateway: viaGateway });
    } finally {
      await direct.stop();
    }
  }
} finally {
  await Promise.all([gateway.stop(), model.close(), mcp.close()]);
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}

console.log(`Medians of ${rounds} rounds. "added" is the median of each round's difference.`);
console.table(results);
