import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { locateHome } from '../../src/config/home.ts';
import { SandboxConfig } from '../../src/config/schema/sandbox.ts';
import { Supervisor } from '../../src/process/supervisor.ts';
import { createSandbox } from '../../src/sandbox/index.ts';
import { scratchEnvironment } from '../support/gateway.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';

export function writeFile(path, content = 'canary', mode = 0o600) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

export const writeScript = (path, body) => writeFile(path, `#!/bin/sh\n${body}\n`, 0o700);

/** Real bubblewrap, for a user with a scratch home. Where it does not work, tests fail with why. */
export function scratchSandbox(variables = {}) {
  const env = scratchEnvironment(variables);
  const home = locateHome(env);
  const supervisor = new Supervisor(home.children);
  cleanUpLater(() => supervisor.stopAll());
  const sandbox = createSandbox({ home, env, supervisor });
  const workspace = scratchDir();

  const shell = (script, cwd = workspace) => ({
    command: 'sh',
    args: ['-c', script],
    cwd,
    env: {},
  });
  const confinementOf = ({ settings = {}, ...rest } = {}) => ({
    settings: SandboxConfig.parse(settings),
    key: 'agents.night.sandbox',
    workspace,
    ...rest,
  });
  const start = (script, confinement = {}) =>
    sandbox.spawn(shell(script, confinement.workspace), confinementOf(confinement));
  const outputOf = async (child) => (await Promise.all([text(child.stdout), child.exited]))[0];

  return {
    env,
    home,
    sandbox,
    workspace,
    confinementOf,
    start,
    inHome: (path) => join(env.HOME, path),
    /** What a script prints inside, and what it prints without the sandbox. */
    inside: async (script, confinement?) => outputOf(await start(script, confinement)),
    outside: async (script) => outputOf(await supervisor.spawn({ ...shell(script), env })),
  };
}
