import { randomUUID } from 'node:crypto';

type IdKind = 'thread' | 'run' | 'call' | 'followup';

export function newId(kind: IdKind): string {
  return `${kind}::${randomUUID()}`;
}

export function isId(kind: IdKind, id: string): boolean {
  return id.startsWith(`${kind}::`);
}

/** An id as a folder name. A colon in a workspace's path would break PATH for tools run there. */
export function folderNameOf(id: string): string {
  return id.slice(id.lastIndexOf(':') + 1);
}
