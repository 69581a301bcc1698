import { constants, copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { linkTarget, syncToDisk } from '../../config/file.ts';
import type { Home } from '../../config/home.ts';
import { datedName } from '../../store/loss/backups.ts';
import { findLoss, sizeOf } from '../../store/loss/inspect.ts';
import { dismissWitness } from '../../store/loss/witness.ts';
import { databaseFault } from '../../store/sqlite/files.ts';
import { takeLock } from '../../store/sqlite/open.ts';
import { isTeamNode } from './backup.ts';

interface Accepted {
  starts_with: 'everything' | 'what_is_left' | 'nothing';
  /** The folder that has the database's files as they were found. */
  remains: string | null;
}

const NO_LOSS: Accepted = { starts_with: 'everything', remains: null };

/** Lets the gateway start on what is left of its database if that is sound, and else on a new one. */
export function acceptLoss(home: Home): Accepted {
  if (!existsSync(home.root)) return NO_LOSS;
  if (isTeamNode(home)) {
    dismissWitness(home.teamWitness);
    return { starts_with: 'what_is_left', remains: null };
  }

  const lock = takeLock(home.database);
  try {
    const path = linkTarget(home.database);
    const fault = sizeOf(path) ? databaseFault(path) : undefined;
    const isDamaged = fault?.kind === 'damaged';
    if (!isDamaged && !findLoss(home)) return NO_LOSS;

    const isUsable = Boolean(sizeOf(path)) && !isDamaged;
    const files = [path, `${path}-wal`].filter(existsSync);
    const remains = files.length > 0 ? keep(files, home) : null;
    if (!isUsable) for (const file of [...files, `${path}-shm`]) rmSync(file, { force: true });
    dismissWitness(home.witness);
    return { starts_with: isUsable ? 'what_is_left' : 'nothing', remains };
  } finally {
    lock.close();
  }
}

function keep(files: string[], home: Home): string {
  const folder = join(home.backups, datedName('lost'));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of files) {
    const copy = join(folder, basename(file));
    copyFileSync(file, copy, constants.COPYFILE_FICLONE);
    syncToDisk(copy);
  }
  for (const parent of [folder, home.backups]) syncToDisk(parent);
  return folder;
}
