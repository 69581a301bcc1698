import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freePort } from '../../test/support/free-port.mjs';

const PATIENCE_MS = 120_000;
const MS_PER_TICK = 10;
const cleanUps = [];
const servers = new Set();

// A crash, or a closed stdout, skips the clean-up.
process.on('exit', () => {
  for (const child of servers) child.kill();
});

export const benchFile = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

export function cleanUpLater(action) {
  cleanUps.push(action);
}

export async function cleanUp() {
  while (cleanUps.length > 0) await cleanUps.pop()();
}

export function scratchDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'garyx-bench-')));
  cleanUpLater(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Runs `node ...argsFor(port)` with a scratch home, and resolves once it listens on that port. */
export async function startServer(argsFor, home = scratchDir()) {
  const port = await freePort();
  const args = argsFor(String(port));
  const env = { HOME: home, TMPDIR: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  const spawnedAt = performance.now();
  const child = spawn(process.execPath, args, {
    env,
    cwd: home,
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const stop = (signal) => child.kill(signal) && exited;
  cleanUpLater(stop);
  servers.add(child.once('exit', () => servers.delete(child)));

  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    stderr = (stderr + text).slice(-2000);
  });
  await until(`${args[0]} to listen`, () => {
    if (child.exitCode !== null) throw new Error(`${args[0]} did not start: ${stderr}`);
    return isListening(port);
  });
  return { pid: child.pid, url: `http://127.0.0.1:${port}`, spawnedAt, stop };
}

/** User and system time of all the threads of a process, without its children. Linux only. */
export function cpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(11);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

/** What a process holds, and how often its main thread has been woken. Linux only. */
export function footprint(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)[1]);
  const children = spawnSync('ps', ['-o', 'pid=', '--ppid', String(pid)], { encoding: 'utf8' });
  return {
    residentMb: Math.round((field('VmRSS') * 1024) / 1e6),
    peakMb: Math.round((field('VmHWM') * 1024) / 1e6),
    wakeUps: field('voluntary_ctxt_switches'),
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    children: children.stdout.split('\n').filter(Boolean).length,
  };
}

export async function until(what, isDone) {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await isDone())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(2);
  }
}

function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}
