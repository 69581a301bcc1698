// Opens the file or folder at a real path. Another program may swap any folder of that path for a
// link, or the file for a pipe, at any moment, so what counts is what the kernel has opened.
import { constants, type FileHandle, open, readlink } from 'node:fs/promises';

/** Undefined if the path does not now lead straight to a regular file. */
export type ExactOpen = (realPath: string | Buffer) => Promise<FileHandle | undefined>;

/** Gives `work` a path to the folder, and rejects if the real path no longer leads straight to it. */
export type InFolder = <Result>(
  realPath: string | Buffer,
  work: (path: string) => Promise<Result>,
) => Promise<Result>;

/** Node does not name these two. */
const LINUX_O_PATH = 0o10000000;
const MACOS_O_NOFOLLOW_ANY = 0x20000000;

/** `O_PATH` pins a file without opening it, so no device or pipe is ever touched. */
export const exactOpenOnLinux: ExactOpen = async (realPath) => {
  const pinned = await open(realPath, LINUX_O_PATH | constants.O_NOFOLLOW);
  try {
    const alias = await aliasOf(pinned, realPath);
    if (!alias || !(await pinned.stat()).isFile()) return undefined;
    return await open(alias, constants.O_RDONLY | constants.O_NONBLOCK);
  } finally {
    await pinned.close();
  }
};

export const inFolderOnLinux: InFolder = async (realPath, work) => {
  const pinned = await open(realPath, LINUX_O_PATH | constants.O_NOFOLLOW | constants.O_DIRECTORY);
  try {
    const alias = await aliasOf(pinned, realPath);
    if (!alias) throw new Error('a link has taken the place of a folder');
    return await work(alias);
  } finally {
    await pinned.close();
  }
};

/** A path that leads to the pinned file whatever is renamed, if that file is at the real path. */
async function aliasOf(pinned: FileHandle, realPath: string | Buffer) {
  const alias = `/proc/self/fd/${pinned.fd}`;
  return (await readlink(alias, 'buffer')).equals(Buffer.from(realPath)) ? alias : undefined;
}

export const exactOpenOnMacos: ExactOpen = async (realPath) => {
  const file = await open(realPath, MACOS_O_NOFOLLOW_ANY | constants.O_NONBLOCK);
  if ((await file.stat()).isFile()) return file;
  await file.close();
  return undefined;
};

/** No path names an open folder here, so a swap just after the check is not caught. */
export const inFolderOnMacos: InFolder = async (realPath, work) => {
  await (await open(realPath, MACOS_O_NOFOLLOW_ANY | constants.O_DIRECTORY)).close();
  return work(String(realPath));
};
