// Applies a set of changes to a folder as it is now: all of them, or none.
//
// A job that an agent left running may swap any folder for a link at any moment. So nothing is
// written by its path, only by its name in a folder that has been pinned, and a file is replaced by
// a rename, which writes through no link of either kind.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs/promises';
import { messageOf, systemCodeOf } from '../../../base/errors.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { listSome, showPath } from '../../../protocol/words/changes.ts';
import {
  atPinned,
  blob,
  type Change,
  type Entry,
  FILE,
  foldersOf,
  isSame,
  LINK,
  type NewEntry,
  onDisk,
  PROGRAM,
  pathAsText,
  readEntry,
  reversed,
  splitPath,
} from './entries.ts';
import type { Folder } from './folder.ts';
import { EMPTY_TREE, type Vault } from './vault.ts';

const NAMED_CONFLICTS = 50;

/** `before` is what is there now. */
export type Step = Change & { isMerge?: boolean };

export async function restore(folder: Folder, changes: Change[]): Promise<Step[]> {
  const steps = await plan(folder, changes);
  const done: Step[] = [];
  try {
    await carryOut(folder, steps, done);
    return steps;
  } catch (error) {
    const back = done.map(reversed);
    const outcome = await carryOut(folder, back, []).then(
      () => 'Nothing was changed.',
      () => 'Some files were changed. Mend that, and ask again to finish.',
    );
    throw new GaryxError('conflict', `${messageOf(error)} ${outcome}`, { cause: error });
  }
}

async function plan({ root, vault }: Folder, changes: Change[]): Promise<Step[]> {
  const view = new View(root);
  const steps: Step[] = [];
  const conflicts: string[] = [];
  for (const change of changes) {
    const step = await stepFor(change, await view.entryAt(change.path), vault);
    if (!step) conflicts.push(change.path);
    else if (!isSame(step.before, step.after)) steps.push(step);
  }
  const removed = new Set(steps.filter(({ after }) => !after).map(({ path }) => path));
  for (const { path, before } of steps) {
    if (!before && (await view.isObstructed(path, removed))) conflicts.push(path);
  }
  if (conflicts.length === 0) return steps;

  const names = conflicts.map((path) => showPath(pathAsText(path)));
  throw new GaryxError(
    'conflict',
    `Nothing was changed, since later edits conflict: ${listSome(names, NAMED_CONFLICTS)}. ` +
      'Take those edits back first, or change the files by hand.',
  );
}

/** Undefined for a conflict. */
async function stepFor(change: Change, now: NewEntry | undefined, vault: Vault) {
  const { path, before: base, after: wanted } = change;
  const { content, ...current } = now ?? { mode: '', id: '' };
  const step: Step = { path, before: now && current, after: wanted };
  if (isSame(now, base) || isSame(now, wanted)) return step;
  if (!(content && isFile(now) && isFile(base) && isFile(wanted))) return undefined;

  const mode = base.mode === wanted.mode ? now.mode : wanted.mode;
  if (now.id === base.id) return { ...step, after: { ...wanted, mode } };
  const keepsContent = [base.id, now.id].includes(wanted.id);
  const merged = keepsContent ? content : await vault.merge(content, base.id, wanted.id);
  if (!merged) return undefined;
  const result = blob(mode, merged);
  // Both are stored, since a step is carried out, and taken back, from the vault.
  await vault.write(EMPTY_TREE, [
    ['now', now],
    ['merged', result],
  ]);
  return { ...step, after: { mode, id: result.id }, isMerge: true };
}

function isFile(entry: Entry | undefined): entry is Entry {
  return entry?.mode === FILE || entry?.mode === PROGRAM;
}

/** Finds a path by listing each folder, so neither a link nor a name in another case will do. */
class View {
  readonly #listings = new Map<string, Promise<Set<string>>>();

  constructor(private readonly root: string) {}

  async entryAt(path: string): Promise<NewEntry | undefined> {
    const stats = await this.#stat(path);
    return stats && !stats.isDirectory() ? readEntry(this.root, path, stats) : undefined;
  }

  /** Whether anything that is to stay stands where a folder above `path` must be, or under it. */
  async isObstructed(path: string, removed: Set<string>): Promise<boolean> {
    for (const folder of foldersOf(path)) {
      if ((await this.#stat(folder))?.isDirectory() === false) return !removed.has(folder);
    }
    return this.#holdsAnything(path, removed);
  }

  async #holdsAnything(path: string, removed: Set<string>): Promise<boolean> {
    const stats = await this.#stat(path);
    if (!stats?.isDirectory()) return stats !== undefined && !removed.has(path);
    for (const name of await this.#namesIn(path)) {
      if (await this.#holdsAnything(`${path}/${name}`, removed)) return true;
    }
    return false;
  }

  async #stat(path: string) {
    const { folder, name } = splitPath(path);
    const isThere = (await this.#namesIn(folder)).has(name);
    return isThere ? fs.lstat(onDisk(this.root, path)) : undefined;
  }

  #namesIn(folder: string): Promise<Set<string>> {
    const list = async (): Promise<Set<string>> => {
      const isFolder = !folder || (await this.#stat(folder))?.isDirectory();
      return new Set(isFolder ? await fs.readdir(onDisk(this.root, folder), 'latin1') : []);
    };
    const listing = this.#listings.get(folder) ?? list();
    this.#listings.set(folder, listing);
    return listing;
  }
}

/** Removals go first, since a file and a folder may have changed places. */
async function carryOut({ root, vault }: Folder, steps: Step[], done: Step[]): Promise<void> {
  const writes = steps.filter(({ after }) => after);
  const contents = vault.contents(writes.map(({ after }) => after?.id ?? ''));
  for (const step of [...steps.filter(({ after }) => !after), ...writes]) {
    const { path, after } = step;
    const content = after && (await contents.next()).value;
    try {
      if (after && content) await put(root, path, after, content);
      else await remove(root, path);
    } catch (error) {
      const cause = systemCodeOf(error) ?? messageOf(error);
      throw new Error(`${showPath(pathAsText(path))} could not be written (${cause}).`);
    }
    done.push(step);
  }
}

async function remove(root: string, path: string): Promise<void> {
  await atPinned(root, path, (place) => fs.unlink(place));
  // A snapshot holds no empty folders, so those that this empties go too.
  for (const folder of foldersOf(path).reverse()) {
    const isGone = await atPinned(root, folder, (place) => fs.rmdir(place)).then(
      () => true,
      () => false,
    );
    if (!isGone) return;
  }
}

async function put(root: string, path: string, entry: Entry, content: Buffer): Promise<void> {
  for (const folder of foldersOf(path)) {
    await atPinned(root, folder, (place) => fs.mkdir(place)).catch((error) => {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
    });
  }
  await atPinned(root, path, async (place, folder) => {
    const old = await fs.lstat(place).catch(() => undefined);
    if (old?.isDirectory()) await removeEmpty(root, path);
    const draft = `${folder}/.garyx-${randomUUID()}`;
    try {
      if (entry.mode === LINK) await fs.symlink(content, draft);
      else await writeNew(draft, content, entry, old?.isFile() ? old.mode : undefined);
      await fs.rename(draft, place);
    } catch (error) {
      await fs.rm(draft, { force: true });
      throw error;
    }
  });
}

/** A file keeps the permissions that it has, but for those that the entry speaks of. */
async function writeNew(path: string, content: Buffer, entry: Entry, oldMode: number | undefined) {
  const kept = entry.permissions ?? oldMode;
  const file = await fs.open(path, 'wx', kept === undefined ? 0o644 : 0o600);
  try {
    await file.writeFile(content);
    const mode = (kept ?? 0o644) & 0o777;
    const executable = mode & 0o100 ? mode : mode | ((mode & 0o444) >> 2);
    await file.chmod(entry.mode === PROGRAM ? executable : mode & 0o666);
  } finally {
    await file.close();
  }
}

async function removeEmpty(root: string, folder: string): Promise<void> {
  for (const name of await fs.readdir(onDisk(root, folder), 'latin1')) {
    await removeEmpty(root, `${folder}/${name}`);
  }
  await atPinned(root, folder, (place) => fs.rmdir(place));
}
