import * as fs from 'node:fs';
import { join } from 'node:path';
import { systemCodeOf } from '../base/errors.ts';

/**
 * Copies a file or a folder to disk, and gives the bytes copied. Unlike `fs.cp` it bears with an
 * agent at work there: what vanishes meanwhile is left out, as are sockets and pipes.
 */
export function copyTree(from: string, to: string): number {
  try {
    const stats = fs.lstatSync(from);
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
    if (stats.isDirectory()) return copyFolder(from, to, stats.mode);
    if (!stats.isFile()) return 0;
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(to, stats.atime, stats.mtime);
    syncToDisk(to);
    return stats.size;
  } catch (error) {
    const hasVanished =
      systemCodeOf(error) === 'ENOENT' && !fs.lstatSync(from, { throwIfNoEntry: false });
    if (hasVanished) return 0;
    throw error;
  }
}

function copyFolder(from: string, to: string, mode: number): number {
  const names = fs.readdirSync(from);
  // Its owner must be able to fill it, and later to remove it.
  fs.mkdirSync(to, { mode: mode | 0o700 });
  let bytes = 0;
  for (const name of names) bytes += copyTree(join(from, name), join(to, name));
  syncToDisk(to);
  return bytes;
}

export function syncToDisk(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
