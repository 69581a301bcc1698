// The trial's counterpart of src/sandbox/walls.ts. The library keeps one proxy port for a whole
// process, and each sandbox has its own door, so each gets its own `srt` command.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { admit, planSandbox } from '../../../../src/sandbox/plan.ts';
import { buildFolders, LIBRARY, settingsFor, variablesFor } from './settings.ts';

const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

export class Walls {
  constructor(private readonly context) {}

  admit(confinement) {
    admit(this.context, confinement, []);
  }

  async spawn(program, confinement) {
    const { home, supervisor } = this.context;
    const { door } = confinement;
    const { mounts, env, cwd, command, args } = await planSandbox(
      this.context,
      program,
      confinement,
      [],
    );
    const folder = mkdtempSync(join(home.scratch, 'srt-'));
    const root = join(folder, 'root');
    buildFolders(mounts, root);

    const settings = join(folder, 'settings.json');
    writeFileSync(settings, JSON.stringify(settingsFor(mounts, root, door && (await open(door)))));
    const variables = Object.entries(variablesFor(env, root)).map((pair) => pair.join('='));
    const line = ['/usr/bin/env', '-i', ...variables, command, ...args].map(quote).join(' ');
    writeFileSync(join(root, 'start'), `cd ${quote(cwd)} && exec ${line}`);

    const child = await supervisor.spawn({
      command: process.execPath,
      args: [
        join(LIBRARY, 'dist/cli.js'),
        '--settings',
        settings,
        '--',
        '/bin/sh',
        join(root, 'start'),
      ],
      // Under the folder that it starts in, it bars names such as `.gitmodules` and `.vscode`.
      cwd: folder,
      env: { PATH: '/usr/bin:/bin', HOME: folder, TMPDIR: root },
    });
    void child.exited.then(() => rmSync(folder, { recursive: true, force: true }));
    return Object.assign(child, { isCurrent: () => door?.isCurrent() !== false });
  }
}

async function open(door) {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  door.serve(listener);
  return listener.address().port;
}
