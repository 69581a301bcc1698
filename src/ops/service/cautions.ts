// What works in the shell that installs a service, and may not work in the service.

import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import type { Account } from '../../config/accounts.ts';
import { expandTilde, type Home } from '../../config/home.ts';
import type { Config } from '../../config/schema/config.ts';
import { builtFile } from '../../package.ts';
import { findExecutable } from '../../process/executable.ts';
import { isWithin, realPath } from '../../process/paths.ts';
import { systemOf } from '../../system/system.ts';
import { PATH_VARIABLES, variablesFile } from './variables.ts';

const PLACES_SHOWN = 8;

export interface Caution {
  detail: string;
  fix: string;
}

interface Loaded {
  config: Config;
  accounts: ReadonlyMap<string, Account>;
}

/** What a path is for, and the path. */
export type NamedPath = readonly [label: string, path: string | null | undefined];

/** `env` is the service's. `more` are the folders that only a running gateway knows of. */
export function cautionsFor(
  home: Home,
  loaded: Loaded,
  env: Environment,
  more: NamedPath[] = [],
): Caution[] {
  const files = PATH_VARIABLES.map((name): NamedPath => [name, env[name]]);
  const paths: NamedPath[] = [
    ['Garyx', builtFile('cli.js')],
    ['Node', process.execPath],
    ['GARYX_HOME', home.root],
    ...files,
    ...placesIn(loaded, env),
    ...more,
  ];
  return [...protectedPaths(paths, env), ...missingFiles(files), ...expiringKeys(home, env)];
}

function placesIn({ config, accounts }: Loaded, env: Environment) {
  const program = (key: string, { command, args }: { command: string; args: string[] }) =>
    [findExecutable(command, env.PATH), ...args].map((path): NamedPath => [key, path]);
  return [
    ...Object.entries(config.agents).flatMap(([id, agent]): NamedPath[] => [
      ...program(`agents.${id}`, agent),
      [`agents.${id}`, agent.workspace_dir],
    ]),
    ...Object.entries(config.mcp_servers).flatMap(([name, server]): NamedPath[] =>
      server.enabled && server.transport === 'stdio'
        ? [...program(`mcp_servers.${name}`, server), [`mcp_servers.${name}`, server.working_dir]]
        : [],
    ),
    ...[...accounts.values()].flatMap((one): NamedPath[] =>
      one.state === 'enabled' ? [[`channel ${one.name}`, one.settings.workspace_dir]] : [],
    ),
  ];
}

/** A terminal has the user's permission for these folders, and a launch agent does not share it. */
function protectedPaths(paths: NamedPath[], env: Environment): Caution[] {
  const folders = systemOf(env).protectedFolders(realPath(expandTilde('~', env)));
  // A Mac's disk takes no notice of case.
  const isProtected = (path: string) =>
    folders.some((folder) => isWithin(path.toLowerCase(), folder.toLowerCase()));
  const found = new Map<string, string>();
  for (const [label, path] of folders.length > 0 ? paths : []) {
    const real = path && isAbsolute(path) && realPath(path);
    if (real && isProtected(real) && !found.has(real)) found.set(real, `${real} (${label})`);
  }
  if (found.size === 0) return [];

  const shown = [...found.values()].slice(0, PLACES_SHOWN);
  if (found.size > shown.length) shown.push(`and ${found.size - shown.length} more`);
  return [
    {
      detail: `macOS protects these, so unless you have permitted it the service will hang on them or get "Operation not permitted":\n${shown.join('\n')}`,
      fix: `Move them, or give ${process.execPath} Full Disk Access in System Settings > Privacy & Security, then run \`garyx gateway restart\`. A new version of Node needs it again.`,
    },
  ];
}

function missingFiles(files: NamedPath[]): Caution[] {
  // A CLI makes its own folder when it first needs it.
  return files
    .filter(([name, path]) => path && !/_(HOME|DIR|CONFIG)$/.test(name) && !existsSync(path))
    .map(([name, path]) => ({
      detail: `Its ${name} names ${path}, which does not exist.`,
      fix: 'Correct the variable, and run `garyx gateway install` again.',
    }));
}

function expiringKeys(home: Home, env: Environment): Caution[] {
  if (!env.AWS_SESSION_TOKEN) return [];
  return [
    {
      detail: 'Its AWS keys are those of a session, and will expire with nothing to renew them.',
      fix: `Use AWS_PROFILE, and remove AWS_SESSION_TOKEN and the two keys from ${variablesFile(home)}.`,
    },
  ];
}
