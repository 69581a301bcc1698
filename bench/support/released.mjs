import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { benchFile, scratchDir } from './processes.mjs';

export const FIRST_RELEASE = '6c58e59';

/** Builds that commit from this repository's history, and gives its program. */
export function buildFirstRelease() {
  const cwd = scratchDir();
  const input = execFileSync('git', ['archive', FIRST_RELEASE], {
    cwd: benchFile('..'),
    maxBuffer: 2 ** 28,
  });
  execFileSync('tar', ['-x'], { cwd, input });
  execFileSync('npm', ['run', '--silent', 'build'], { cwd, stdio: 'ignore' });
  return join(cwd, 'bin.js');
}
