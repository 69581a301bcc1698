// ACP has no way to change a warm agent's environment. So the variables of a run are left out of
// it, where they would go stale, and put in a file that bash reads each time it runs a command.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionSpec } from '../../core/provider.ts';

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

export function shellEnvPath(spec: SessionSpec): string {
  return join(spec.scratchDir, 'run-env.sh');
}

export async function writeShellEnv(spec: SessionSpec, env: Record<string, string>): Promise<void> {
  const lines = Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}`);
  const { BASH_ENV: usersOwn } = spec.env;
  if (usersOwn) lines.unshift(`[ -r ${quote(usersOwn)} ] && . ${quote(usersOwn)}`);
  await writeFile(shellEnvPath(spec), `${lines.join('\n')}\n`, { mode: 0o600 });
}
