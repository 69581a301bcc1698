import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import { expandTilde } from '../../config/home.ts';
import { runTool } from '../run-tool.ts';
import { requireSuccess, type ServiceManager, type ServiceSpec } from './manager.ts';

const ADVICE =
  'It needs a user session of systemd: log in directly, not through su or sudo. ' +
  'Where there is none, run `garyx gateway run` under another supervisor.';

export function systemd(id: string, env: Environment): ServiceManager {
  const name = `${id}.service`;
  const file = join(env.XDG_CONFIG_HOME || expandTilde('~/.config', env), 'systemd/user', name);
  const attempt = (...args: string[]) => runTool('systemctl', ['--user', ...args], env);
  const systemctl = async (...args: string[]) =>
    requireSuccess(await attempt(...args), `systemctl --user ${args.join(' ')}`, ADVICE);

  return {
    name,
    file,
    outputCommand: `journalctl --user --unit ${name}`,
    render,
    async register() {
      await systemctl('daemon-reload');
      await systemctl('enable', name);
    },
    async unregister() {
      await systemctl('disable', name);
      rmSync(file);
      await systemctl('daemon-reload');
    },
    start: () => systemctl('start', name),
    stop: () => systemctl('stop', name),
    async pid() {
      const { stdout } = await attempt('show', '--property=MainPID', '--value', name);
      return Number(stdout) || undefined;
    },
  };
}

function render({ command, env, stopSeconds }: ServiceSpec): string {
  const variables = Object.entries(env).map(([key, value]) => quote(`${key}=${value}`));
  return `# Written by \`garyx gateway install\`, which replaces it. Put changes in a drop-in.
[Unit]
Description=Garyx gateway
StartLimitIntervalSec=0

[Service]
Type=exec
# The colon keeps a $ in a path from being read as a variable.
ExecStart=:${command.map(quote).join(' ')}
${variables.map((variable) => `Environment=${variable}`).join('\n')}
Restart=always
RestartSec=5
# The gateway alone is asked to stop, so that running agents get their grace period.
KillMode=mixed
TimeoutStopSec=${stopSeconds}
# An agent that runs out of memory does not take the gateway with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

function quote(word: string): string {
  return `"${word.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}
