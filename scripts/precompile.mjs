// V8 compiles a function when it is first called, so the way to have the bytecode that a start needs,
// and no more, is to start a gateway once. It gets a scratch home, no variables and a loopback port.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const PATIENCE_MS = 60_000;
const RECORDED_START = `
  import { Loader } from './dist/loader.js';
  const loader = new Loader(process.cwd() + '/dist');
  process.on('exit', () => loader.saveBytecode());
  await loader.require('./program.cjs').runProgram(['gateway', 'run', '--port', '0']);`;

/** A build that may not listen on a port still works, without bytecode. */
export async function precompile() {
  const home = mkdtempSync(join(tmpdir(), 'garyx-build-'));
  const gateway = spawn(process.execPath, ['--input-type=module', '--eval', RECORDED_START], {
    env: { HOME: home },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: PATIENCE_MS,
    killSignal: 'SIGKILL',
  });
  const exited = once(gateway, 'exit');
  const complaints = text(gateway.stderr);
  for await (const line of createInterface(gateway.stdout)) {
    const url = /listening on (.+)/.exec(line)?.[1];
    if (!url) continue;
    await fetch(`${url}/health`).catch(() => {});
    gateway.kill();
  }
  const [code] = await exited;
  rmSync(home, { recursive: true });
  if (code === 0) return;
  console.warn(`A trial start failed, so this build may start more slowly:\n${await complaints}`);
}
