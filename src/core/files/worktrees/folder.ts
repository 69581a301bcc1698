// One thread's worktree as it is on disk. Nothing here reads or writes the store, and each step can
// be cut off and done again.
import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { Home } from '../../../config/home.ts';
import { removeFolder } from '../../../process/folder.ts';
import { shortId } from '../../../protocol/ids.ts';
import type { StoredWorktree } from '../../journal/tables/threads.ts';
import type { Exposure } from '../exposure.ts';
import type { Git } from '../git.ts';
import { ownFolder } from '../places.ts';
import type { Checkout } from './checkout.ts';
import { draftOf, PrivateClone } from './clone.ts';
import { LinkedWorktree } from './linked.ts';
import { Repository, sharedGitDir } from './repository.ts';

export interface FolderDependencies {
  home: Home;
  git: Git;
  exposure: Exposure;
}

export class WorktreeFolder {
  readonly root: string;
  readonly branch: string;

  constructor(
    readonly threadId: string,
    private readonly deps: FolderDependencies,
  ) {
    this.root = ownFolder(deps.home.workspaces, threadId);
    this.branch = `garyx/${shortId(threadId)}`;
  }

  get exists(): boolean {
    return existsSync(this.root);
  }

  /** The record of a linked worktree that is yet to be made. */
  plan(repository: string, base: string): StoredWorktree {
    return {
      repository,
      branch: this.branch,
      base,
      base_branch: null,
      state: 'absent',
      private_clone: false,
      is_disposable: false,
      delivered: base,
      received: base,
    };
  }

  checkout(worktree: StoredWorktree): Checkout {
    if (worktree.private_clone) return this.clone(worktree);
    return new LinkedWorktree(this.root, worktree, this.#open);
  }

  clone(worktree: StoredWorktree): PrivateClone {
    return new PrivateClone(this.root, worktree, this.#open, this.deps.git);
  }

  /** `workspaceDir` is the folder in it where the thread works. A failure leaves nothing behind. */
  async make(planned: StoredWorktree, workspaceDir: string, signal?: AbortSignal): Promise<void> {
    try {
      await this.checkout(planned).make(signal);
      // The source may be a folder that has nothing committed in it.
      await mkdir(workspaceDir, { recursive: true });
    } catch (error) {
      await this.erase(planned);
      throw error;
    }
  }

  /** Removes the worktree, unless that would lose work. Its branch stays. */
  async discard(recorded: StoredWorktree | null): Promise<void> {
    if (recorded?.state === 'absent') return this.erase(recorded);
    // Half removed under its own name, it would pass for one with changes, and be kept for ever.
    const doomed = `${this.root}.removed`;
    const worktree = recorded ?? this.plan(repositoryOf(this.exists ? this.root : doomed), '');
    if (this.exists) {
      if (!(await this.checkout(worktree).isSpare())) return;
      await rename(this.root, doomed);
    }
    if (!worktree.private_clone) await this.#unregister(worktree);
    await removeFolder(draftOf(this.root));
    await removeFolder(doomed);
  }

  /** Removes all trace of a worktree that is known to hold nothing, however much of it there is. */
  async erase(worktree: StoredWorktree): Promise<void> {
    const { repository, branch, base } = worktree;
    await removeFolder(this.root);
    this.deps.exposure.forget(this.root);
    if (worktree.private_clone) return;
    await this.#unregister(worktree);
    const home = this.#open(repository);
    const tip = await home.commitOf(`refs/heads/${branch}`).catch(() => undefined);
    if (tip === base) await home.git(['branch', '-D', branch]).catch(() => {});
  }

  /** Has git forget a linked worktree whose folder is gone. It may never have known of it. */
  async #unregister({ repository }: StoredWorktree): Promise<void> {
    const home = this.#open(repository);
    // One whose making was cut off is locked, which takes the second `--force`.
    await home.git(['worktree', 'remove', '--force', '--force', this.root]).catch(() => {});
  }

  readonly #open = (folder: string) => new Repository(folder, this.deps);
}

/** For a worktree of an earlier version, which kept no record of where it came from. */
export function repositoryOf(root: string): string {
  const gitDir = sharedGitDir(root) ?? root;
  return basename(gitDir) === '.git' ? dirname(gitDir) : gitDir;
}
