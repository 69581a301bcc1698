// Opens the regular file at a real path. Another program may swap any folder of that path for a
// link, or the file for a pipe, at any moment, so what counts is what the kernel has opened.
import { constants, type FileHandle, open, readlink } from 'node:fs/promises';

/** Undefined if the path does not now lead straight to a regular file. */
export type ExactOpen = (realPath: string) => Promise<FileHandle | undefined>;

/** Node does not name these two. */
const LINUX_O_PATH = 0o10000000;
const MACOS_O_NOFOLLOW_ANY = 0x20000000;

/** `O_PATH` pins a file without opening it, so no device or pipe is ever touched. */
export const exactOpenOnLinux: ExactOpen = async (realPath) => {
  const pinned = await open(realPath, LINUX_O_PATH | constants.O_NOFOLLOW);
  try {
    const alias = `/proc/self/fd/${pinned.fd}`;
    const isExact = (await readlink(alias)) === realPath && (await pinned.stat()).isFile();
    return isExact ? await open(alias, constants.O_RDONLY | constants.O_NONBLOCK) : undefined;
  } finally {
    await pinned.close();
  }
};

export const exactOpenOnMacos: ExactOpen = async (realPath) => {
  const file = await open(realPath, MACOS_O_NOFOLLOW_ANY | constants.O_NONBLOCK);
  if ((await file.stat()).isFile()) return file;
  await file.close();
  return undefined;
};
