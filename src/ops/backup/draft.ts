import { hash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { systemCodeOf } from '../../base/errors.ts';
import { isAlive } from '../../config/access.ts';
import { type Home, locateHome } from '../../config/home.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { PARTIAL } from '../../store/loss/backups.ts';

/** A draft's name says which process of which machine fills it. */
const MARK = `${PARTIAL}${hash('sha256', hostname()).slice(0, 8)}-`;

/** Lends `work` a new folder beside that path, which is removed unless `work` renames it. */
export async function withDraft<Result>(beside: string, work: (draft: Home) => Promise<Result>) {
  const draft = makeDraft(beside);
  try {
    // This is a courtesy, and the folder may be one that can be written but not listed.
    await removeAbandoned(dirname(beside)).catch(() => {});
    return await work(locateHome({ GARYX_HOME: draft }));
  } finally {
    await remove(draft);
  }
}

function makeDraft(beside: string): string {
  try {
    mkdirSync(dirname(beside), { recursive: true, mode: 0o700 });
    return mkdtempSync(`${beside}${MARK}${process.pid}-`);
  } catch (error) {
    const message = `Nothing can be written in ${dirname(beside)} (${systemCodeOf(error)}). Check that it is a folder of yours, on a disk with room.`;
    throw new GaryxError('storage_failed', message);
  }
}

/** What `kill -9` or a power loss left. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const name of readdirSync(folder)) {
    const pid = Number.parseInt(name.split(MARK)[1] ?? '', 10);
    if (pid > 0 && !isAlive(pid)) await remove(join(folder, name));
  }
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}
