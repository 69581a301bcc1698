// A file's name is bytes, which need not be UTF-8. So names here are strings of one character a
// byte, and paths are buffers.
import { constants, readdirSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { messageOf, systemCodeOf } from '../../base/errors.ts';
import { syncToDisk } from '../../config/file.ts';
import { GaryxError } from '../../protocol/errors.ts';

interface Tally {
  bytes: number;
  /** Sockets, pipes and devices, which hold no data. */
  skipped: string[];
}

export function namesIn(folder: string | Buffer): string[] {
  return readdirSync(folder, 'latin1');
}

export function inside(folder: string | Buffer, name: string): Buffer {
  return Buffer.concat([Buffer.from(folder), Buffer.from(`/${name}`, 'latin1')]);
}

/**
 * Copies these entries of one folder to another, and to disk, or rejects and names what it could
 * not copy. Unlike `fs.cp` it bears with an agent at work there, whose files may vanish meanwhile.
 * A link among `names`, such as a config kept with the user's dotfiles, is followed.
 */
export async function copyEntries(from: string, to: string, names: string[], signal?: AbortSignal) {
  const tally: Tally = { bytes: 0, skipped: [] };

  async function copy(source: Buffer, target: Buffer, stat: typeof fs.lstat): Promise<void> {
    signal?.throwIfAborted();
    try {
      const stats = await stat(source);
      if (stats.isSymbolicLink()) {
        return await fs.symlink(await fs.readlink(source, 'buffer'), target);
      }
      if (stats.isDirectory()) {
        const entries = namesIn(source);
        // Its owner must be able to fill it, and later to remove it.
        await fs.mkdir(target, { mode: stats.mode | 0o700 });
        for (const name of entries) {
          await copy(inside(source, name), inside(target, name), fs.lstat);
        }
      } else if (stats.isFile()) {
        // On a disk that ignores case, one file would otherwise replace another.
        await fs.copyFile(source, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
        await fs.utimes(target, stats.atime, stats.mtime);
        tally.bytes += stats.size;
      } else {
        return void tally.skipped.push(String(source));
      }
      syncToDisk(target);
    } catch (error) {
      if (error instanceof GaryxError || signal?.aborted) throw error;
      if (systemCodeOf(error) === 'ENOENT' && (await hasVanished(source))) return;
      throw new GaryxError(
        'storage_failed',
        `${source} cannot be copied (${messageOf(error)}). A copy without it would not be whole, so none was kept.`,
      );
    }
  }

  for (const name of names) await copy(inside(from, name), inside(to, name), fs.stat);
  signal?.throwIfAborted();
  return tally;
}

function hasVanished(path: Buffer): Promise<boolean> {
  return fs.lstat(path).then(
    () => false,
    (error) => systemCodeOf(error) === 'ENOENT',
  );
}
