// What a snapshot holds at a path. A path here is its bytes, one to a character, since a file's name
// need not be UTF-8. It starts from the workspace.
import { hash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { MiB } from '../../../base/bytes.ts';
import { LeftOut } from '../../../protocol/changes.ts';
import { systemOf } from '../../../system/system.ts';

export const MAX_FILE_BYTES = 10 * MiB;

/** Git's modes. What is left out is stored as a submodule, whose id git takes on trust. */
export const FILE = '100644';
export const PROGRAM = '100755';
export const LINK = '120000';
export const LEFT_OUT = '160000';

export interface Entry {
  mode: string;
  id: string;
  /** Only of a file that others may not read, which git's modes cannot say. */
  permissions?: number;
}

export type NewEntry = Entry & { content?: Buffer };

export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

export type Reason = LeftOut['reason'];
const REASONS = LeftOut.shape.reason.options;

/** Its id differs when the file does, so a diff can name it without its content being read. */
export function leftOut(reason: Reason, stats?: Stats): Entry {
  const stamp = stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : '';
  return { mode: LEFT_OUT, id: `${REASONS.indexOf(reason)}${hash('sha1', stamp).slice(1)}` };
}

export function whyLeftOut(entry: Entry | undefined): Reason | undefined {
  return entry?.mode === LEFT_OUT ? REASONS[Number(entry.id[0])] : undefined;
}

export function blob(mode: string, content: Buffer): NewEntry {
  const id = hash('sha1', Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]));
  return { mode, id, content };
}

/** Reads what `stats` describes, through no link. It is left out if it has become something else. */
export async function readEntry(root: string, path: string, stats: Stats): Promise<NewEntry> {
  if (stats.size > MAX_FILE_BYTES) return leftOut('too_large', stats);
  try {
    if (stats.isSymbolicLink()) {
      return blob(LINK, await atPinned(root, path, (link) => readlink(link, 'buffer')));
    }
    const file = stats.isFile() && (await systemOf().openExactly(onDisk(root, path)));
    if (!file) return leftOut('unreadable', stats);
    const { buffer, bytesRead } = await file
      .read(Buffer.allocUnsafe(stats.size))
      .finally(() => file.close());
    const entry = blob(stats.mode & 0o100 ? PROGRAM : FILE, buffer.subarray(0, bytesRead));
    return stats.mode & 0o004 ? entry : { ...entry, permissions: stats.mode & 0o777 };
  } catch {
    return leftOut('unreadable', stats);
  }
}

export function isSame(one: Entry | undefined, other: Entry | undefined): boolean {
  return one?.mode === other?.mode && one?.id === other?.id;
}

export function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}

export function onDisk(root: string, path: string): string | Buffer {
  const start = path && root !== '/' ? `${root}/` : root;
  if (!/[\x80-\xff]/.test(path)) return start + path;
  return Buffer.concat([Buffer.from(start), Buffer.from(path, 'latin1')]);
}

/** Acts on a name in the folder that really is at its path, whatever is swapped meanwhile. */
export function atPinned<Result>(
  root: string,
  path: string,
  act: (place: Buffer, folder: string) => Promise<Result>,
): Promise<Result> {
  const { folder, name } = splitPath(path);
  return systemOf().inFolder(onDisk(root, folder), (pinned) =>
    act(Buffer.from(onDisk(pinned, name)), pinned),
  );
}

export function pathAsText(path: string): string {
  return Buffer.from(path, 'latin1').toString();
}

/** The folders above a path, outermost first, without the workspace itself. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

export function splitPath(path: string): { folder: string; name: string } {
  const slash = path.lastIndexOf('/');
  return { folder: path.slice(0, Math.max(slash, 0)), name: path.slice(slash + 1) };
}
