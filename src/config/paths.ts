// The gateway may start in any folder, so no path in the config depends on where it did.

import { resolve } from 'node:path';
import type { Environment } from '../base/environment.ts';
import { mapValues } from '../base/json.ts';
import { expandTilde } from './home.ts';
import { WORKSPACE } from './variables.ts';

export interface Surroundings {
  env: Environment;
  /** Where relative paths start: the folder of garyx.json. */
  folder: string;
}

export function absolutePath(path: string, { env, folder }: Surroundings): string {
  if (path.startsWith(WORKSPACE)) return path;
  const expanded = expandTilde(path, env);
  if (!folder.startsWith(WORKSPACE) || expanded.startsWith('/')) return resolve(folder, expanded);
  return `${folder}/${expanded}`;
}

interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** What a shell would have done for a program: `~` anywhere, and a bare name left for PATH. */
export function locateProgram({ command, args, env }: Program, around: Surroundings): Program {
  const tilde = (text: string) => expandTilde(text, around.env);
  return {
    command: command.includes('/') ? absolutePath(command, around) : command,
    args: args.map(tilde),
    env: mapValues(env, tilde),
  };
}
