// From what a caller asks for to all that one sandbox holds: its files and its variables.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Environment } from '../base/environment.ts';
import { type Confinement, SandboxRefusal } from '../core/agents/sandbox.ts';
import { Exposure } from '../core/files/exposure.ts';
import { builtFile } from '../package.ts';
import { findExecutable } from '../process/executable.ts';
import { isWithin } from '../process/paths.ts';
import type { SpawnOptions } from '../process/supervisor.ts';
import { uuidOf } from '../protocol/ids.ts';
import { Bounds, type Trusted } from './bounds.ts';
import { FOLDER_VARIABLES, showCli } from './clis.ts';
import type { SandboxContext } from './context.ts';
import { protectRepository, showGitIdentity } from './repository.ts';
import { showSystem } from './system.ts';
import { showProgram, showToolchains, TOOL_VARIABLES } from './toolchains.ts';
import { type Access, type Mount, View } from './view.ts';

const HARMLESS =
  /^(PATH|USER|LOGNAME|TERM|COLORTERM|NO_COLOR|LANG|LANGUAGE|LC_[A-Z]+|TZ|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)|DO_NOT_TRACK|DISABLE_TELEMETRY|CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC)$/;

const GARYX_FILES = ['bin.js', 'package.json', 'dist', 'node_modules'].map((name) =>
  join(dirname(builtFile('')), name),
);

export interface Plan extends SpawnOptions {
  mounts: Mount[];
}

export async function planSandbox(
  context: SandboxContext,
  program: SpawnOptions,
  confinement: Confinement,
  programs: Trusted,
): Promise<Plan> {
  const { door, read = [], write = [] } = confinement;
  const env = environmentOf(context, program.env, confinement);
  const command = locate(program, env.PATH);
  const { view, bounds, home, workspace } = admit(context, confinement, programs, env);
  for (const path of read.filter(existsSync)) view.share(path, 'read');
  for (const path of write.filter(existsSync)) view.share(path, 'write');
  for (const folder of ['/tmp', '/var/tmp']) if (!view.kindAt(folder)) view.hide(folder);

  showSystem(view, home);
  showToolchains(view, env, home);
  view.offer(...GARYX_FILES, findExecutable('garyx', env.PATH));
  for (const path of [process.execPath, command]) {
    if (!bounds.againstReading(path)) showProgram(view, path, home);
  }
  if (workspace) await showGitIdentity(view, context, { home, workspace });
  for (const [path, text] of Object.entries(door?.files ?? {})) view.put(path, text);

  return { command, args: program.args, cwd: program.cwd, env, mounts: view.mounts() };
}

/** Begins a view with what the user has asked for, or refuses that, and marks what it can change. */
export function admit(
  context: SandboxContext,
  confinement: Confinement,
  programs: Trusted,
  env = environmentOf(context, {}, confinement),
) {
  const { session, settings } = confinement;
  const home = env.HOME ?? homedir();
  const bounds = new Bounds(context.home, context.env, [
    ...GARYX_FILES.map((path) => [path, 'Garyx itself'] as const),
    [process.execPath, 'the Node.js that runs Garyx'],
    ...programs,
  ]);
  const view = new View(bounds);
  const workspace = workspaceOf(context, confinement);

  const moved = FOLDER_VARIABLES.flatMap((name) => env[name] ?? []).filter(isAbsolute);
  for (const folder of [context.env.HOME || home, home, context.home.root]) view.hide(folder);
  for (const folder of moved.filter((one) => !isWithin(one, home))) view.hide(folder);
  if (session) {
    const stateDir = join(context.home.sandboxes, uuidOf(session.threadId));
    showCli(view, { provider: session.agent.provider_type, env, home, stateDir });
  }
  shareWhatWasAsked(view, bounds, { ...confinement, workspace });

  // Whether a workspace is to be trusted goes by its agent, which obeys what a server leaves there.
  const exposure = new Exposure(context.home);
  const changeable = session
    ? [workspace ?? [], settings.write].flat()
    : settings.write.filter((path) => !exposure.holding(path));
  for (const folder of changeable) exposure.mark(folder);
  return { view, bounds, home, workspace };
}

/** The folders that a process with this environment takes its programs from. */
export function searchedFolders({ PATH = '' }: Environment) {
  const folders = PATH.split(delimiter).filter(isAbsolute);
  return folders.map((path) => [path, "the programs on the gateway's PATH"] as const);
}

function environmentOf(
  context: SandboxContext,
  own: SpawnOptions['env'],
  { settings, session, door }: Confinement,
): Record<string, string> {
  // A session's is the same, less the gateway's secrets.
  const outside: Environment = session?.env ?? context.env;
  const named = [...TOOL_VARIABLES, ...FOLDER_VARIABLES, ...settings.env];
  const inherited = Object.entries(outside).flatMap(([name, value]) =>
    value !== undefined && (HARMLESS.test(name) || named.includes(name)) ? [[name, value]] : [],
  );
  const env = { HOME: outside.HOME || homedir(), ...Object.fromEntries(inherited), ...own };
  for (const name of door?.withheld ?? []) delete env[name];
  return { ...env, ...door?.env };
}

/** Fails as `spawn` would. */
function locate({ command, cwd }: SpawnOptions, searchPath = '/usr/bin:/bin'): string {
  const path = command.includes('/') ? resolve(cwd, command) : command;
  const found = findExecutable(path, searchPath);
  if (found) return found;
  const code = isAbsolute(path) && existsSync(path) ? 'EACCES' : 'ENOENT';
  throw Object.assign(new Error(`spawn ${command} ${code}`), { code });
}

/** A thread may work in a sub-folder of its clone, and needs the whole. */
function workspaceOf({ home }: SandboxContext, { workspace, session }: Confinement) {
  const own = session && join(home.workspaces, uuidOf(session.threadId));
  return own && workspace && isWithin(workspace, own) ? own : workspace;
}

function shareWhatWasAsked(view: View, bounds: Bounds, { workspace, settings, key }: Confinement) {
  const share = (path: string, access: Access, subject: string, advice: string) => {
    const fault =
      (access === 'read' ? bounds.againstReading(path) : bounds.againstWriting(path)) ||
      (view.kindAt(path) === 'empty' && "is where the agent's CLI keeps its login") ||
      (!existsSync(path) && 'does not exist');
    if (fault) {
      throw new SandboxRefusal(`The sandbox cannot have ${subject}: it ${fault}.\n${advice}`);
    }
    const real = view.share(path, access);
    if (access === 'write') protectRepository(view, real);
  };

  if (workspace) {
    share(
      workspace,
      'write',
      `the workspace ${workspace}`,
      'Work in another folder, or in a worktree.',
    );
  }
  for (const access of ['write', 'read'] as const) {
    for (const path of settings[access]) share(path, access, path, `Correct ${key}.${access}.`);
  }
}
