import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { benchFile, cpuMs, footprint, scratchDir, startServer } from '../support/processes.mjs';
import { interleave, median } from '../support/rounds.mjs';

export const description = 'starting, and standing idle, beside a bare node:http server';

const IDLE_SECONDS = 20;
const SETTLING_MS = 15_000;

const bare = (port) => [benchFile('servers/bare.mjs'), port];
const gateway = (port) => [benchFile('../bin.js'), 'gateway', 'run', '--port', port];

export async function run({ rounds }) {
  const home = scratchDir();
  const timeStart = async (argsFor, where, path) => {
    const server = await startServer(argsFor, where);
    if (path && !(await fetch(server.url + path)).ok) throw new Error('It is not healthy.');
    const elapsed = performance.now() - server.spawnedAt;
    await server.stop();
    return elapsed;
  };
  const subjects = {
    'bare server': () => timeStart(bare, home),
    'gateway, healthy': () => timeStart(gateway, home, '/health'),
    'gateway, first start': () => timeStart(gateway, scratchDir(), '/health'),
    'garyx --version': timeVersion,
  };
  await interleave(subjects, 1, (measure) => measure());
  const samples = await interleave(subjects, rounds * 4, (measure) => measure());
  const rowOf = (name) => ({
    ms: median(samples.map((it) => it[name])),
    '÷ bare': median(
      samples.map((it) => it[name] / it['bare server']),
      2,
    ),
  });

  const table = Object.fromEntries(Object.keys(subjects).map((name) => [name, rowOf(name)]));
  const [bareIdle, gatewayIdle] = await Promise.all([bare, gateway].map(watchIdle));
  Object.assign(table['bare server'], bareIdle);
  Object.assign(table['gateway, healthy'], gatewayIdle);
  return table;
}

function timeVersion() {
  const startedAt = performance.now();
  const printed = execFileSync(process.execPath, [benchFile('../bin.js'), '--version'], {
    env: {},
  });
  if (!/^\d+\.\d+/.test(printed)) throw new Error(`Not a version: ${printed}`);
  return performance.now() - startedAt;
}

async function watchIdle(argsFor) {
  const { pid } = await startServer(argsFor);
  await sleep(SETTLING_MS);
  const [cpuBefore, before] = [cpuMs(pid), footprint(pid)];
  await sleep(IDLE_SECONDS * 1000);
  const after = footprint(pid);
  return {
    'idle MB': after.residentMb,
    [`CPU ms in ${IDLE_SECONDS} s`]: cpuMs(pid) - cpuBefore,
    'wake-ups': after.wakeUps - before.wakeUps,
  };
}
