// A warm process keeps the environment of the run that started it. So each run's variables go in a
// file, which the CLI's shell reads before every command.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionSpec } from '../core/agents/provider.ts';

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const source = (path: string) => `if [ -r ${quote(path)} ]; then . ${quote(path)}; fi\n`;
const variablesPath = (spec: SessionSpec) => join(spec.scratchDir, 'run-env.sh');

/**
 * The environment that makes a shell read that file, given the variable which names its start-up
 * script. The script itself never changes, since a CLI may read it only once.
 */
export async function shellHook(
  spec: SessionSpec,
  variable: 'BASH_ENV' | 'CLAUDE_ENV_FILE',
): Promise<Record<string, string>> {
  const path = join(spec.scratchDir, 'shell-hook.sh');
  const usersOwn = spec.env[variable];
  await writeFile(path, (usersOwn ? source(usersOwn) : '') + source(variablesPath(spec)), {
    mode: 0o600,
  });
  return { [variable]: path };
}

export async function writeShellEnv(spec: SessionSpec, env: Record<string, string>): Promise<void> {
  const lines = Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}\n`);
  await writeFile(variablesPath(spec), lines.join(''), { mode: 0o600 });
}
