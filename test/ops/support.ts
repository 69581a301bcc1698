import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { scratchEnvironment } from '../support/gateway.ts';
import { listening } from '../support/listening.ts';
import { isAlive } from '../support/processes.ts';
import { cleanUpLater } from '../support/scratch.ts';
import { waitUntil } from '../support/wait.ts';

const MANAGER = fileURLToPath(new URL('service-manager.mjs', import.meta.url));

/** A user whose gateway is not running, and would take a free port. */
export function newUser({ config = {}, env: extra = {}, folder = '.garyx' } = {}) {
  const env = scratchEnvironment(extra);
  env.GARYX_HOME = join(env.HOME, folder);
  writeConfig(env, config);
  return env;
}

export function writeConfig(env, config) {
  mkdirSync(env.GARYX_HOME, { recursive: true, mode: 0o700 });
  const text =
    typeof config === 'string'
      ? config
      : JSON.stringify({ ...config, gateway: { port: 0, ...config.gateway } });
  writeFileSync(join(env.GARYX_HOME, 'garyx.json'), text);
}

export function addProgram(env, name, script) {
  writeFileSync(join(env.PATH, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

/** Puts the stand-in on the user's PATH. The result reads what it holds. */
export function addServiceManager(env, name) {
  addProgram(env, name, `exec node "${MANAGER}" ${name} "$@"`);
  const path = join(env.HOME, 'service-manager.json');
  const state = () => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : { pids: {} });
  cleanUpLater(async () => {
    for (const pid of Object.values(state().pids).filter(isAlive)) {
      process.kill(pid, 'SIGTERM');
      await waitUntil(() => !isAlive(pid));
    }
  });
  return state;
}

/** The port of a program that is not a gateway. */
export async function takenPort() {
  const server = createServer((_request, response) => response.end('<html>'));
  return listening(server);
}

/** The checks by name. No secret of a test may show in them. */
export async function doctor(env) {
  const { code, stdout, stderr } = await runCli(env, ['doctor', '--json']);
  expect(stderr).toBe('');
  expect(stdout).not.toContain('canary');
  const { checks } = JSON.parse(stdout);
  return { code, checks: Object.fromEntries(checks.map((check) => [check.name, check])) };
}
