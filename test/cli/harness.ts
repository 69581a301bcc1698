import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { BIN } from '../support/gateway.ts';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const ROOT = here('../..');

export const PUPPET_CONFIG = {
  default_agent: 'puppet',
  agents: { puppet: { provider_type: 'command', command: 'node', args: [here('puppet.mjs')] } },
};

/** Lets a thread's `hold` runs end. */
export function release(thread) {
  writeFileSync(join(thread.workspace_dir, 'release'), '');
}

/** Starts the built binary, and kills it if it outlives the test. */
export function startCli(env, args, { cwd = ROOT, terminal = false } = {}) {
  const preload = terminal ? ['--import', here('as-terminal.mjs')] : [];
  const child = spawn(process.execPath, [...preload, BIN, ...args], { env, cwd });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  const shows = (text) => expect.poll(() => output.stdout + output.stderr).toContain(text);
  return { child, output, ended, shows };
}

export function runCli(env, args, { stdin = '', ...options } = {}) {
  const cli = startCli(env, args, options);
  cli.child.stdin.end(stdin);
  return cli.ended;
}
