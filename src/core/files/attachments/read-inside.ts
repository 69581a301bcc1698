// The gateway may read what a sandboxed agent may not, so a path from an agent is never trusted.
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { systemCodeOf } from '../../../base/errors.ts';
import { readAtMost } from '../../../base/read.ts';
import { isWithin } from '../../../process/paths.ts';
import { systemOf } from '../../../system/system.ts';

/** Why a file was not read. */
export type Unread = 'missing' | 'outside' | 'irregular' | 'linked' | 'too_large' | 'unreadable';

export interface Bounds {
  /** A real path. */
  root: string;
  /** A real path within `root` that counts as outside it. */
  except?: string;
  maxBytes: number;
}

/** Reads a regular file that really lies in the root. A link may lead to it, but not out. */
export async function readInside(path: string, bounds: Bounds): Promise<Buffer | Unread> {
  const { root, except, maxBytes } = bounds;
  const written = resolve(root, path);
  const isAllowed = (one: string) => isWithin(one, root) && !(except && isWithin(one, except));
  try {
    const real = await realpath(written);
    if (!isAllowed(real)) return 'outside';
    const file = await systemOf().openExactly(real);
    if (!file) return 'irregular';
    try {
      const { nlink, size } = await file.stat();
      // Its other name may be anywhere.
      if (nlink > 1) return 'linked';
      if (size > maxBytes) return 'too_large';
      const stream = file.createReadStream({ autoClose: false });
      return (await readAtMost(stream, maxBytes)) ?? 'too_large';
    } finally {
      await file.close();
    }
  } catch (error) {
    // What does or does not exist out there is not for the agent to learn.
    if (!isAllowed(written)) return 'outside';
    return ['ENOENT', 'ENOTDIR'].includes(systemCodeOf(error) ?? '') ? 'missing' : 'unreadable';
  }
}
