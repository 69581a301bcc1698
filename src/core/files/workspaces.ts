import { existsSync } from 'node:fs';
import { mkdir, rmdir, stat } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { messageOf, systemCodeOf } from '../../base/errors.ts';
import { expandTilde, type Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { shortId, uuidOf } from '../../protocol/ids.ts';
import type { Run } from '../../protocol/runs.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Git } from './git.ts';

/** Where the user's config hides untracked files, git would take a worktree with some for clean. */
const SEE_NEW_FILES = ['-c', 'status.showUntrackedFiles=normal'];

export type Workspace = Pick<Thread, 'workspace_dir' | 'workspace_kind'>;

interface Dependencies {
  home: Home;
  config: LiveConfig;
  git: Git;
}

/** The folders that threads work in. */
export class Workspaces {
  constructor(private readonly deps: Dependencies) {}

  async create(threadId: string, folder?: string, asWorktree = false): Promise<Workspace> {
    if (folder === undefined) {
      if (asWorktree) throw invalid('A worktree needs a workspace that is in a git repository.');
      const workspace = privateWorkspace(this.deps.home.workspaces, threadId);
      await makeReady(workspace);
      return workspace;
    }

    const path = await this.locate(folder);
    if (!asWorktree) return { workspace_dir: path, workspace_kind: 'folder' };
    return { workspace_dir: await this.#addWorktree(threadId, path), workspace_kind: 'worktree' };
  }

  /** The full path of an existing folder, as a user wrote it. */
  async locate(folder: string): Promise<string> {
    const path = expandTilde(folder, this.deps.config.env);
    if (!isAbsolute(path)) throw invalid(`The workspace "${folder}" must be an absolute path.`);
    await requireFolder(path);
    return resolve(path);
  }

  /** As a stage, it makes sure that the run can start in its thread's folder. */
  prepare(_run: Run, thread: Thread): Promise<void> {
    return makeReady(thread);
  }

  /** Removes a folder that the gateway made, unless it holds work. True if it is gone. */
  async discard(
    threadId: string,
    { workspace_kind }: Pick<Workspace, 'workspace_kind'>,
  ): Promise<boolean> {
    if (workspace_kind === 'folder') return false;
    const folder = this.#ownFolder(threadId);
    try {
      // Both refuse when anything would be lost. A worktree's branch stays, with its commits.
      if (workspace_kind === 'private') await rmdir(folder);
      else await this.#git(folder, ...SEE_NEW_FILES, 'worktree', 'remove', folder);
      return true;
    } catch {
      return !existsSync(folder);
    }
  }

  #ownFolder(threadId: string): string {
    return privateWorkspace(this.deps.home.workspaces, threadId).workspace_dir;
  }

  /** Gives the folder of the new worktree that corresponds to `source`. */
  async #addWorktree(threadId: string, source: string): Promise<string> {
    const root = this.#ownFolder(threadId);
    const branch = `garyx/${shortId(threadId)}`;
    try {
      const folder = resolve(root, await this.#git(source, 'rev-parse', '--show-prefix'));
      await this.#git(source, 'worktree', 'add', '--quiet', '-b', branch, root, 'HEAD');
      await mkdir(folder, { recursive: true });
      return folder;
    } catch (error) {
      throw invalid(
        `No worktree could be made of ${source}: ${messageOf(error)}\n` +
          'It takes git, and a repository with at least one commit.',
      );
    }
  }

  async #git(cwd: string, ...args: string[]): Promise<string> {
    const output = String(await this.deps.git.runAsUser(args, { cwd }));
    return output.replace(/\n$/, '');
  }
}

/** Not named by the whole id: a colon in the path would break PATH for tools that are run there. */
export function privateWorkspace(root: string, threadId: string): Workspace {
  return { workspace_dir: join(root, uuidOf(threadId)), workspace_kind: 'private' };
}

/** Only a private folder is ours to make, or to make again. */
async function makeReady({ workspace_dir, workspace_kind }: Workspace): Promise<void> {
  if (workspace_kind === 'private') await mkdir(workspace_dir, { recursive: true, mode: 0o700 });
  else await requireFolder(workspace_dir);
}

async function requireFolder(path: string): Promise<void> {
  let isFolder: boolean;
  try {
    isFolder = (await stat(path)).isDirectory();
  } catch (error) {
    const missing = systemCodeOf(error) === 'ENOENT';
    const cause = missing ? 'does not exist' : `cannot be opened (${messageOf(error)})`;
    throw invalid(`The workspace ${path} ${cause}. Create it, or use another folder.`);
  }
  if (!isFolder) throw invalid(`The workspace ${path} is a file. Use a folder.`);
}

function invalid(message: string): GaryxError {
  return new GaryxError('invalid_workspace', message);
}
