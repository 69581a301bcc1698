import { statSync } from 'node:fs';

/**
 * Tells a folder from a later one at the same path. While a process works in the first, the system
 * cannot give its number to another.
 */
export function folderIdentity(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}
