import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../base/environment.ts';
import { expandTilde } from '../../config/home.ts';
import { runTool } from '../run-tool.ts';
import { requireSuccess, type ServiceManager, type ServiceSpec } from './manager.ts';

const ADVICE = "A launch agent needs you to be logged in at this Mac's desktop.";
const POLL_MS = 200;

export function launchd(id: string, env: Environment, outputFile: string): ServiceManager {
  const name = `local.${id}`;
  const file = expandTilde(`~/Library/LaunchAgents/${name}.plist`, env);
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${name}`;
  const describe = () => runTool('launchctl', ['print', target], env);
  const isLoaded = async () => (await describe()).ok;
  const launchctl = async (...args: string[]) =>
    requireSuccess(await runTool('launchctl', args, env), `launchctl ${args.join(' ')}`, ADVICE);

  return {
    name,
    file,
    outputCommand: `tail "${outputFile}"`,
    render: (spec) => render(name, outputFile, spec),
    register: () => launchctl('enable', target),
    unregister: async () => rmSync(file),
    async start() {
      if (await isLoaded()) await launchctl('kickstart', target);
      else await launchctl('bootstrap', domain, file);
    },
    // Unloading is the only stop that KeepAlive does not undo. It may return before the job ends.
    async stop() {
      if (await isLoaded()) await launchctl('bootout', target);
      while (await isLoaded()) await sleep(POLL_MS);
    },
    pid: async () => Number(/^\s*pid = (\d+)$/m.exec((await describe()).stdout)?.[1]) || undefined,
  };
}

function render(label: string, outputFile: string, { command, env, stopSeconds }: ServiceSpec) {
  const variables = Object.entries(env).map(([key, value]) => `<key>${key}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>ExitTimeOut</key><integer>${stopSeconds}</integer>
  <key>StandardOutPath</key>${string(outputFile)}
  <key>StandardErrorPath</key>${string(outputFile)}
</dict>
</plist>
`;
}

function string(text: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return `<string>${escaped}</string>`;
}
