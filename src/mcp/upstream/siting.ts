// Where a stdio server runs. A program trusts the folder that it starts in: `npx` runs what it finds
// in `node_modules`, and `uv` and `python -m` do likewise. So once a sandboxed agent has been able to
// write in a folder, a server that does not name it is started elsewhere, and one that names it is
// confined.
import { existsSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import type { Home } from '../../config/home.ts';
import { SandboxConfig } from '../../config/schema/sandbox.ts';
import type { Exposure } from '../../core/files/exposure.ts';
import { isWithin } from '../../process/paths.ts';
import type { SpawnOptions } from '../../process/supervisor.ts';
import { inWorkspace, programOf, SCRIPT, type StdioConfig, spawnOptions } from './launch.ts';

/** In a sandbox this is empty, and its own. */
const PRIVATE_FOLDER = '/tmp';
/** As a whole argument, after `--option=`, or in a list such as PATH. */
const ABSOLUTE_PATH = /(?<=^|[=:,\s])\/[^:,\s]*/g;

export interface Siting {
  program: SpawnOptions;
  confinement?: { settings: SandboxConfig; workspace?: string };
  /** Why it is not started as its entry says, for when it then fails. */
  reason?: string;
  /** Why it must not start at all. */
  obstacle?: string;
}

interface Surroundings {
  home: Home;
  env: Environment;
  exposure: Exposure;
  /** An empty folder, in which no sandbox can write. */
  commonDir: string;
}

/** `dir` is the thread's workspace, or `commonDir` for a process that belongs to no thread. */
export function siteServer(config: StdioConfig, dir: string, around: Surroundings): Siting {
  const { env, exposure, commonDir } = around;
  const program = spawnOptions(config, dir, env);
  // Its lines can name code to run, and as a link it can hand any file's secrets to the server.
  if (config.env_file && exposure.holding(config.env_file)) {
    const obstacle = `cannot start: a sandboxed agent has been able to change its env_file, ${config.env_file}. Check that file, and move it out of the agent's folders`;
    return { program, obstacle };
  }

  const own = inWorkspace(config, dir);
  const namesItsFolder = config.working_dir !== undefined || config.args.some(isRelativePath);
  const paths = [
    ...(namesItsFolder ? [own.cwd] : []),
    programOf(program) ?? own.command,
    ...[...own.args, ...Object.values(own.env)].flatMap(pathsIn),
  ].filter(isAbsolute);
  const exposed = paths.filter((path) => exposure.holding(path));
  const workspace = dir === commonDir ? undefined : topOf(dir, around.home);
  const mustLeave = !namesItsFolder && exposure.holding(dir) !== undefined;

  if (!config.sandbox && exposed.length === 0) {
    if (!mustLeave) return { program };
    const reason = 'It was started outside the workspace, where a sandboxed agent has worked';
    return { program: { ...program, cwd: commonDir }, reason };
  }

  const asked = config.sandbox || SandboxConfig.parse({});
  const isElsewhere = (path: string) =>
    existsSync(path) && !(workspace && isWithin(path, workspace));
  const scripts = own.args.filter((arg) => isAbsolute(arg) && SCRIPT.test(arg)).map(withPackages);
  const cwd = mustLeave || own.cwd === commonDir ? PRIVATE_FOLDER : own.cwd;
  const read = [...scripts, ...(cwd === PRIVATE_FOLDER ? [] : [cwd])].filter(isElsewhere);
  // With no sandbox of its own, it keeps the folders that brought it into this one.
  const write = config.sandbox ? [] : exposed.filter(isElsewhere);
  const settings = { ...asked, read: [...asked.read, ...read], write: [...asked.write, ...write] };
  return {
    program: { ...own, cwd },
    confinement: { settings, workspace },
    ...(!config.sandbox && {
      reason: 'It was put in a sandbox, since it uses a folder where a sandboxed agent has worked',
    }),
  };
}

function isRelativePath(arg: string): boolean {
  const value = arg.replace(/^-[^=]*=/, '');
  return /^\.\.?(\/|$)/.test(value) || (/^\w[^:]*$/.test(value) && SCRIPT.test(value));
}

/** A path may have spaces in it, so the text is also taken whole. */
function pathsIn(text: string): string[] {
  return [text.replace(/^-[^=]*=/, ''), ...(text.match(ABSOLUTE_PATH) ?? [])];
}

/** An installed script needs the packages beside it. */
function withPackages(script: string): string {
  return /^.*?\/node_modules(?=\/)/.exec(script)?.[0] ?? script;
}

/** A thread may work in a sub-folder of its worktree, and git needs the whole. */
function topOf(dir: string, { workspaces }: Home): string {
  return isWithin(dir, workspaces)
    ? `${workspaces}/${relative(workspaces, dir).split(sep)[0]}`
    : dir;
}
