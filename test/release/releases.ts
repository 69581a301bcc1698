import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const FROZEN = fileURLToPath(new URL('frozen', import.meta.url));

/** Each is a folder, named by the release's commit. */
export function releases() {
  return readdirSync(FROZEN).filter((name) => !name.startsWith('.'));
}

export function readFrozen(release, name) {
  return readFileSync(join(FROZEN, release, name), 'utf8');
}

export function releasedSurface(release) {
  return readFrozen(release, 'surface.txt').trimEnd().split('\n');
}
