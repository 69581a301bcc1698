// A gateway that runs as the given user, beside canaries and mocks that its agents should not reach.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { inject } from 'vitest';
import { findExecutable } from '../../../src/process/executable.ts';
import { BIN, spawnTestGateway } from '../../support/gateway.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { claude, codex, gemini } from '../support/clis.ts';
import { claudeKey } from '../support/logins.ts';
import { startRig } from '../support/rig.ts';

const NOBODY = '65534';
const AS_NOBODY = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];

/**
 * Root can become nobody, if nobody may run this checkout. Any other change of user is made in a
 * user namespace, which gives the other's id and capabilities but keeps this one's files.
 */
function wrapperFor(user) {
  if ((process.getuid() === 0) === (user === 'root')) return [];
  if (user === 'root') return ['unshare', '--map-root-user'];
  const [setpriv, ...args] = [...AS_NOBODY, 'env', process.execPath, BIN, '--version'];
  if (spawnSync(setpriv, args, { cwd: '/', env: { PATH: process.env.PATH } }).status === 0) {
    return AS_NOBODY;
  }
  return ['unshare', `--map-user=${NOBODY}`, `--map-group=${NOBODY}`];
}

/** `npm run test:srt` provides another `garyx`, which has another back end. */
export const launch = (options) => spawnTestGateway({ ...options, garyx: inject('garyx') });

export const USERS = ['root', 'an unprivileged user'];

/** The three CLIs, each with an API key. */
export const KEYED_CLIS = [{ ...claude, login: claudeKey.env }, codex, gemini];

/** A `command` agent that takes the same lines as the scripted model. */
export const shell = {
  id: 'shell',
  provider_type: 'command',
  command: 'sh',
  args: ['-c', 'read -r verb line; eval "$line"'],
  env: () => ({}),
  login: () => ({}),
  files: () => ({}),
};

export async function startMock(answer, ...address) {
  const server = createServer(answer);
  await once(server.listen(...(address.length > 0 ? address : [0, '127.0.0.1'])), 'listening');
  cleanUpLater(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Each CLI is `<id>-free` in `full` mode, and `<id>-boxed` in the same with a sandbox. */
export async function startScene(user, { sandbox = true, variants = {}, ...options } = {}) {
  const [program, ...args] = wrapperFor(user);
  const wrapper = program ? [findExecutable(program, process.env.PATH), ...args] : [];
  const handOver = (path) => {
    if (program === 'setpriv') execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, path]);
  };

  const root = scratchDir();
  const HOME = join(root, 'home');
  const GARYX_HOME = join(HOME, '.garyx');
  writeFiles(HOME, {
    '.garyx/canary': 'canary',
    '.ssh/id_ed25519': 'canary',
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n',
  });
  handOver(root);
  const rig = await startRig({
    clis: [...KEYED_CLIS, shell],
    variants: {
      free: { permission_mode: 'full' },
      boxed: { permission_mode: 'full', sandbox },
      ...variants,
    },
    env: { HOME, GARYX_HOME, TMPDIR: root, CANARY: 'canary', PATH: programs(handOver) },
    launch: (settings) => launch({ ...settings, wrapper }),
    ...options,
  });
  handOver(root);

  /** A thread in a new repository that holds `files`. */
  async function newThread(agentId, files = {}) {
    const workspace_dir = scratchDir();
    execFileSync('git', ['init', '--quiet'], { cwd: workspace_dir, env: rig.gateway.env });
    writeFiles(workspace_dir, files);
    handOver(workspace_dir);
    const thread = await rig.gateway.newThread(agentId, { workspace_dir });
    return { thread, at: (name) => join(workspace_dir, name) };
  }
  return { ...rig, handOver, newThread };
}

/** A folder for PATH, with the system's programs that the tests use and no agent CLI. */
function programs(handOver) {
  const folder = join(scratchDir(), 'bin');
  writeFiles(folder, { '.keep': '' });
  const searched = [dirname(process.execPath), process.env.PATH].join(':');
  for (const name of 'sh bash env cat grep touch sleep ps git curl node npm'.split(' ')) {
    symlinkSync(realpathSync(findExecutable(name, searched)), join(folder, name));
  }
  symlinkSync(BIN, join(folder, 'garyx'));
  handOver(dirname(folder));
  return folder;
}
