import { join } from 'node:path';
import { GaryxError } from '../../protocol/errors.ts';
import { uuidOf } from '../../protocol/ids.ts';
import type { Site } from '../journal/tables/threads.ts';

export type Workspace = Pick<Site, 'workspace_dir' | 'workspace_kind' | 'worktree'>;

/** Not named by the whole id: a colon in the path would break PATH for tools that are run there. */
export function ownFolder(root: string, threadId: string): string {
  return join(root, uuidOf(threadId));
}

export function privateWorkspace(root: string, threadId: string): Workspace {
  return { workspace_dir: ownFolder(root, threadId), workspace_kind: 'private', worktree: null };
}

export function folderWorkspace(path: string): Workspace {
  return { workspace_dir: path, workspace_kind: 'folder', worktree: null };
}

export function invalidWorkspace(message: string): GaryxError {
  return new GaryxError('invalid_workspace', message);
}
