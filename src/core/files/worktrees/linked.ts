import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Worktree } from '../../../protocol/threads.ts';
import { type Checkout, LIST_CHANGES } from './checkout.ts';
import type { Repository } from './repository.ts';

/** A worktree as git knows them, which shares its repository's objects, refs and config. */
export class LinkedWorktree implements Checkout {
  constructor(
    private readonly root: string,
    private readonly worktree: Pick<Worktree, 'repository' | 'branch' | 'base'>,
    private readonly open: (folder: string) => Repository,
  ) {}

  async make(signal?: AbortSignal): Promise<void> {
    const { root } = this;
    const { branch, base } = this.worktree;
    const repository = this.open(this.worktree.repository);
    const hasBranch = await repository.commitOf(`refs/heads/${branch}`);
    const place = hasBranch ? [root, branch] : ['-b', branch, root, base];
    await mkdir(root, { recursive: true });
    await repository.git(['worktree', 'add', '--quiet', ...place], {
      write: [root],
      withHooks: true,
      signal,
    });
  }

  async isUnchanged(): Promise<boolean> {
    const { branch, base } = this.worktree;
    const own = this.open(this.root);
    const tips = await own.git(['rev-parse', 'HEAD', `refs/heads/${branch}`]);
    return tips === `${base}\n${base}` && (await own.git(LIST_CHANGES)) === '';
  }

  async isSpare(): Promise<boolean> {
    const own = this.open(this.root);
    const gitDir = await own.git(['rev-parse', '--absolute-git-dir']);
    // Git itself removes no worktree that is locked, or that holds its submodules' commits.
    if (['locked', 'modules'].some((name) => existsSync(join(gitDir, name)))) return false;
    const onNoBranch = await own.git(['rev-list', '-1', 'HEAD', '--not', '--glob=refs/*']);
    return onNoBranch === '' && (await own.git(LIST_CHANGES)) === '';
  }
}
