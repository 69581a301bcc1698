// Installs a folder's locked packages unless they are already there, so that `npm start` and
// `npm test` work in a fresh clone. Usage: node scripts/bootstrap.mjs [folder]
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folder = join(fileURLToPath(new URL('..', import.meta.url)), process.argv[2] ?? '');
const readManifest = (path) => JSON.parse(readFileSync(path, 'utf8'));

function isInstalled([name, version]) {
  const path = join(folder, 'node_modules', name, 'package.json');
  return existsSync(path) && readManifest(path).version === version;
}

const { dependencies, devDependencies } = readManifest(join(folder, 'package.json'));

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  console.error('Installing dependencies…');
  const { status } = spawnSync(
    process.execPath,
    [
      process.env.npm_execpath,
      'ci',
      // npm hands its own flags down to nested calls; these undo `-g`, `--omit` and `--dry-run`.
      '--global=false',
      '--location=project',
      `--prefix=${folder}`,
      '--include=dev',
      '--no-dry-run',
      // The lockfile fixes every package, so there is nothing to ask the registry about a cached one.
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
      // No dependency needs its install script, and ours would call this file again.
      '--ignore-scripts',
    ],
    { stdio: ['ignore', process.stderr, process.stderr] },
  );
  process.exitCode = status ?? 1;
}
