// A commit needs a writable `.git`, and the user's own git later obeys what is in there. So the
// parts that name commands are held read-only. This narrows the ways and does not close them: a
// new `commondir` file, or a repository in a sub-folder, still brings a config of its own.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '../base/bytes.ts';
import { readAtMost } from '../base/read.ts';
import { expandTilde } from '../config/home.ts';
import { findInstalled } from '../process/executable.ts';
import { entryAt } from '../process/paths.ts';
import type { SandboxContext } from './context.ts';
import type { View } from './view.ts';

const OBEYED = ['config', 'config.worktree', 'commondir', 'hooks', 'worktrees'];
/** The agent can add to these, and each costs several mounts. */
const MAX_SUBMODULE_FOLDERS = 64;
const GIT_TIMEOUT_MS = 5000;

export function protectRepository(view: View, folder: string): void {
  const gitDir = join(folder, '.git');
  // A file there says where the repository is. The agent may have written it, so it is not followed.
  if (entryAt(gitDir)?.isFile()) view.pin(gitDir, 'read');
  if (!entryAt(gitDir)?.isDirectory()) return;

  const pending = [gitDir];
  for (const [index, path] of pending.entries()) {
    if (index > MAX_SUBMODULE_FOLDERS) break;
    view.pin(path, 'write');
    const isRepository = path === gitDir || entryAt(join(path, 'HEAD'));
    if (isRepository) protectSettings(view, path);
    // A submodule's repository is at its own path under `modules`.
    const inner = isRepository ? ['modules'] : readdirSync(path);
    const paths = inner.map((name) => join(path, name));
    pending.push(...paths.filter((one) => entryAt(one)?.isDirectory()));
  }
}

function protectSettings(view: View, gitDir: string): void {
  // Only what exists can be held.
  if (!entryAt(join(gitDir, 'hooks'))) mkdirSync(join(gitDir, 'hooks'), { recursive: true });
  for (const path of OBEYED.map((name) => join(gitDir, name))) {
    if (entryAt(path)?.isSymbolicLink() === false) view.pin(path, 'read');
  }
}

/** Gives git the user's name and ignore rules. The rest of their config may hold tokens. */
export async function showGitIdentity(
  view: View,
  context: SandboxContext,
  { home, workspace }: { home: string; workspace: string },
): Promise<void> {
  const { env } = context;
  const settings = await readGitSettings(context, workspace);
  const usual = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git/ignore');
  view.offer(expandTilde(settings.get('core.excludesfile') ?? usual, env));
  const sections = [...settings].map(([key, value]) => {
    const [section, name] = key.split('.');
    return `[${section}]\n\t${name} = "${value.replace(/["\\]/g, '\\$&')}"\n`;
  });
  view.put(join(home, '.gitconfig'), sections.join(''));
}

async function readGitSettings({ env, supervisor }: SandboxContext, workspace: string) {
  const command = findInstalled('git', env.PATH);
  if (!command) return new Map<string, string>();
  const keys = '^(user\\.(name|email)|core\\.excludesfile|init\\.defaultbranch)$';
  const { HOME = '', XDG_CONFIG_HOME = '', GIT_CONFIG_GLOBAL } = env;
  const child = await supervisor.spawn({
    command,
    args: ['config', '--global', '--includes', '--get-regexp', keys],
    cwd: '/',
    // The repository only chooses among the user's `includeIf` sections. Nothing of it is run.
    env: {
      HOME,
      XDG_CONFIG_HOME,
      GIT_DIR: join(workspace, '.git'),
      ...(GIT_CONFIG_GLOBAL && { GIT_CONFIG_GLOBAL }),
    },
  });
  const timer = setTimeout(() => void child.stop(0), GIT_TIMEOUT_MS);
  const output = String((await readAtMost(child.stdout, MiB)) ?? '');
  clearTimeout(timer);
  const lines = [...output.matchAll(/^(\w+\.\w+) (.*)$/gm)];
  return new Map(lines.map(([, key = '', value = '']) => [key, value]));
}
