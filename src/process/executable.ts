import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';

/** Where a shell would find `command`, if anywhere. */
export function findExecutable(command: string, searchPath = ''): string | undefined {
  const candidates = command.includes('/')
    ? [resolve(command)]
    : searchPath.split(delimiter).flatMap((folder) => (folder ? [resolve(folder, command)] : []));
  return candidates.find(isExecutableFile);
}

/** For what Garyx runs unconfined of its own accord. A relative folder may lie in a workspace. */
export function findInstalled(command: string, searchPath = ''): string | undefined {
  return findExecutable(command, searchPath.split(delimiter).filter(isAbsolute).join(delimiter));
}

function isExecutableFile(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
