// Lists what a snapshot of a folder should hold. It follows no link, and reads no file.
import { lstatSync, type Stats } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { systemCodeOf } from '../../../base/errors.ts';
import { onDisk, type Reason } from './entries.ts';
import { runsLater } from './runs-later.ts';

export const MAX_PATHS = 100_000;
const FOLDERS_AT_ONCE = 32;
const STATS_PER_LOOP_TURN = 1000;

export interface Found {
  path: string;
  stats?: Stats;
  /** Why it is not to be read, or as a folder not to be entered. */
  reason?: Reason;
}

interface Subfolder {
  path: string;
  /** What it is, or lies in. In an ignored folder or a `.git`, only what runs later is wanted. */
  within?: 'ignored' | 'repository';
}

type Candidate = Found & Pick<Subfolder, 'within'>;

export interface Scope {
  /** A real path. */
  root: string;
  /** The path of the gateway's home, if that is in the folder. */
  except?: string;
  /** Which of these are ignored. */
  ignored(found: Found[]): Promise<Set<string>>;
}

/** It goes a level at a time, so that the ignore rules are consulted once for each. */
export async function survey(scope: Scope, signal: AbortSignal): Promise<Found[]> {
  const leaves: Found[] = [];
  let count = 0;
  for (let folders: Subfolder[] = [{ path: '' }]; folders.length > 0; ) {
    const level: Candidate[] = [];
    while (folders.length > 0) {
      const reading = folders.splice(-FOLDERS_AT_ONCE).map(async (folder) => {
        const names = await namesIn(scope.root, folder.path);
        if (!names) leaves.push({ path: folder.path, reason: 'unreadable' });
        for (const name of names ?? []) {
          if (++count > MAX_PATHS) throw new Error(`It has more than ${MAX_PATHS} files.`);
          if (count % STATS_PER_LOOP_TURN === 0) await nextLoopTurn();
          const found = inspect(scope, folder, name);
          if (found) level.push(found);
        }
      });
      await Promise.all(reading);
      signal.throwIfAborted();
    }

    const ignored = await scope.ignored(level.filter(({ within }) => !within));
    folders = [];
    for (const found of level) {
      const { path, stats } = found;
      const within = found.within ?? (ignored.has(path) ? 'ignored' : undefined);
      if (within && !runsLater(path)) {
        if (within === 'ignored') leaves.push({ path, stats, reason: 'ignored' });
      } else if (stats?.isDirectory()) folders.push({ path, within });
      else leaves.push(found);
    }
  }
  return leaves;
}

async function namesIn(root: string, path: string): Promise<string[] | undefined> {
  try {
    return await readdir(onDisk(root, path), 'latin1');
  } catch (error) {
    if (!path) throw error;
    return systemCodeOf(error) === 'ENOENT' ? [] : undefined;
  }
}

/** The folder has just been read, so this waits for no disk, and a thread's help would triple its cost. */
function inspect({ root, except }: Scope, folder: Subfolder, name: string): Candidate | undefined {
  const path = folder.path ? `${folder.path}/${name}` : name;
  if (path === except) return undefined;
  const within = name === '.git' ? 'repository' : folder.within;
  try {
    const stats = lstatSync(onDisk(root, path), { throwIfNoEntry: false });
    return stats && { path, stats, within };
  } catch {
    return { path, within, reason: 'unreadable' };
  }
}
