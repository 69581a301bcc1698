import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { benchFile, cpuMs, footprint, scratchDir, startServer } from '../support/processes.mjs';
import { buildFirstRelease, FIRST_RELEASE } from '../support/released.mjs';
import { interleave, median, spread } from '../support/rounds.mjs';

export const description =
  'starting, and standing idle, beside a bare node:http server and the first release';

const SETTLING_SECONDS = 15;
const IDLE_SECONDS = 20;
/** V8 frees the garbage of a start when it sees fit, which may take it 110 seconds. */
const LATE_SECONDS = 120;

const BARE = 'bare server';
const PROGRAM = benchFile('../bin.js');
const bare = (port) => [benchFile('servers/bare.mjs'), port];
const gatewayOf = (program) => (port) => [program, 'gateway', 'run', '--port', port];

export async function run({ rounds }) {
  const gateways = { now: gatewayOf(PROGRAM), [FIRST_RELEASE]: gatewayOf(buildFirstRelease()) };
  console.table(await timeStarts(gateways, rounds * 4));
  return await watchIdle({ [BARE]: bare, ...gateways }, rounds);
}

async function timeStarts(gateways, rounds) {
  const subjects = { [BARE]: () => timeStart(bare, scratchDir()) };
  for (const [name, argsFor] of Object.entries(gateways)) {
    const home = scratchDir();
    subjects[`${name}: healthy`] = () => timeStart(argsFor, home, '/health');
    subjects[`${name}: first start`] = () => timeStart(argsFor, scratchDir(), '/health');
  }
  subjects['garyx --version'] = timeVersion;

  await interleave(subjects, 1, (measure) => measure());
  const samples = await interleave(subjects, rounds, (measure) => measure());
  const rowOf = (name) => {
    const ratios = samples.map((it) => it[name] / it[BARE]);
    return { ms: spread(samples.map((it) => it[name])), '÷ bare': spread(ratios, 2) };
  };
  return Object.fromEntries(Object.keys(subjects).map((name) => [name, rowOf(name)]));
}

async function timeStart(argsFor, home, path) {
  const server = await startServer(argsFor, home);
  if (path && !(await fetch(server.url + path)).ok) throw new Error('It is not healthy.');
  const elapsed = performance.now() - server.spawnedAt;
  await server.stop();
  return elapsed;
}

function timeVersion() {
  const startedAt = performance.now();
  const printed = execFileSync(process.execPath, [PROGRAM, '--version'], { env: {} });
  if (!/^\d+\.\d+/.test(printed)) throw new Error(`Not a version: ${printed}`);
  return performance.now() - startedAt;
}

/** The servers start one at a time, each in a new home, and then all stand idle together. */
async function watchIdle(servers, rounds) {
  const watches = await interleave(servers, rounds, async (argsFor) => ({
    finished: watch((await startServer(argsFor)).pid),
  }));
  const table = {};
  for (const name of Object.keys(servers)) {
    const samples = await Promise.all(watches.map((round) => round[name].finished));
    const all = (key) => samples.map((it) => it[key]);
    table[name] = {
      [`MB after ${SETTLING_SECONDS + IDLE_SECONDS} s`]: spread(all('earlyMb')),
      [`MB after ${LATE_SECONDS} s`]: spread(all('lateMb')),
      [`CPU ms in ${IDLE_SECONDS} s`]: median(all('cpuMs')),
      'wake-ups': median(all('wakeUps')),
    };
  }
  return table;
}

async function watch(pid) {
  const late = sleep(LATE_SECONDS * 1000);
  await sleep(SETTLING_SECONDS * 1000);
  const [cpuBefore, before] = [cpuMs(pid), footprint(pid)];
  await sleep(IDLE_SECONDS * 1000);
  const [cpuAfter, after] = [cpuMs(pid), footprint(pid)];
  await late;
  return {
    earlyMb: after.residentMb,
    lateMb: footprint(pid).residentMb,
    cpuMs: cpuAfter - cpuBefore,
    wakeUps: after.wakeUps - before.wakeUps,
  };
}
