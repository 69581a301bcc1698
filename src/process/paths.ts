import { lstatSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** As many as Linux follows. */
const MAX_LINKS = 40;

export interface Link {
  path: string;
  target: string;
}

/** True of the folder itself too. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(join(folder, '/'));
}

/** The folders above a path, nearest first. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

/** Where an absolute path leads, whether or not anything is there, and the links on the way. */
export function trace(path: string): { real: string; links: Link[] } {
  const links: Link[] = [];
  const ahead = path.split('/');
  let real = '/';
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = join(real, name);
    if (links.length < MAX_LINKS && entryAt(next)?.isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push({ path: next, target });
      ahead.unshift(...target.split('/'));
      if (target.startsWith('/')) real = '/';
    } else real = next;
  }
  return { real, links };
}

/** Unlike `realpath`, this has an answer for a path that does not exist. */
export function realPath(path: string): string {
  return trace(path).real;
}

/** Follows no link at the end. What we may not look at is, for us, not there. */
export function entryAt(path: string) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
