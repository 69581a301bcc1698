// A sandboxed thread's worktree. A linked one would need the user's `.git` to be writable, so this
// is a whole copy, which shares no file with it. Git runs in it only confined, and all that ever
// leaves it is a pack of objects, which the user's repository checks as it takes them in.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MiB } from '../../../base/bytes.ts';
import type { StoredWorktree } from '../../journal/tables/threads.ts';
import type { Git, GitOptions } from '../git.ts';
import { type Checkout, LIST_CHANGES } from './checkout.ts';
import { commitId, outputText, type Repository, sharedGitDir } from './repository.ts';

const MAX_PACK_BYTES = 128 * MiB;
/** The agent can make its git hang, and its run does not end until this has. */
const LOOK_TIMEOUT_MS = 60_000;

interface Homecoming extends Pick<StoredWorktree, 'delivered' | 'received'> {
  /** What did not come home as the user would expect, in sentences. */
  news: string[];
}

/** Where a linked worktree's clone is put together. A crash can leave it there. */
export function draftOf(root: string): string {
  return `${root}.clone`;
}

export class PrivateClone implements Checkout {
  constructor(
    private readonly root: string,
    private readonly worktree: StoredWorktree,
    private readonly open: (folder: string) => Repository,
    private readonly git: Git,
  ) {}

  async make(signal?: AbortSignal): Promise<void> {
    const { repository, branch, delivered } = this.worktree;
    await this.#copy(this.open(repository), this.root, signal);
    // Git LFS has nowhere to download from here, and would fail the checkout.
    const env = { GIT_LFS_SKIP_SMUDGE: '1' };
    const args = ['checkout', '--quiet', '--force', '-B', branch, delivered];
    await this.git.runConfined(args, { cwd: this.root, env, signal }, [this.root]);
  }

  /**
   * Takes the place of a linked worktree, and leaves its files as they are. It can be cut off at
   * any point and called again.
   */
  async replaceLinked(signal?: AbortSignal): Promise<void> {
    const { root, worktree } = this;
    const draft = draftOf(root);
    if (sharedGitDir(root)) {
      const linked = this.open(root);
      const staged = await linked.git(['write-tree']);
      await rm(draft, { recursive: true, force: true });
      await this.#copy(linked, draft, signal);
      for (const args of [
        ['update-ref', `refs/heads/${worktree.branch}`, worktree.delivered],
        ['remote', 'set-url', 'origin', worktree.repository],
        ['read-tree', '--', staged],
      ]) {
        await this.git.runConfined(args, { cwd: draft, signal }, [draft]);
      }
      await rm(join(root, '.git'));
    }
    if (!existsSync(join(root, '.git'))) await rename(join(draft, '.git'), join(root, '.git'));
    await rm(draft, { recursive: true, force: true });
    // A confined git does not see the folder, so it drops only its record, which frees the branch.
    await this.open(worktree.repository)
      .gitConfined(['worktree', 'remove', root])
      .catch(() => {});
  }

  /** Brings the branch to the user's repository, or beside it if they have made it their own. */
  async bringHome(): Promise<Homecoming> {
    const { branch, base, delivered, received } = this.worktree;
    const [head, tip] = await this.#tips();
    const hasLeft = `The agent has left ${branch}, and only that branch is brought home. Any other work is in ${this.root}.`;
    const news = head === tip ? [] : [hasLeft];
    if (tip === delivered) return { delivered, received, news };

    const home = this.open(this.worktree.repository);
    const theirs = await home.commitOf(`refs/heads/${branch}`);
    if (!(await home.commitOf(tip))) {
      // Once the user has moved or deleted the branch, git may have dropped what it had.
      const input = `${tip}\n^${theirs === delivered ? delivered : base}\n`;
      const args = ['pack-objects', '--quiet', '--revs', '--stdout'];
      const pack = await this.#git(args, { input, maxBytes: MAX_PACK_BYTES });
      await home.git(['index-pack', '--stdin', '--strict'], { input: pack });
    }

    const aside = branch.replace('/', '/clones/');
    const obstacle = await this.#moveBranch(home, theirs, tip);
    if (!obstacle) {
      if (received !== delivered) await home.git(['update-ref', '-d', `refs/${aside}`]);
      return { delivered: tip, received: tip, news };
    }
    await home.git(['update-ref', `refs/${aside}`, tip]);
    if (tip !== received) {
      news.push(
        `The branch ${branch} in ${home.path} was left as it is, since ${obstacle}. ` +
          `\`git merge ${aside}\` there takes in the agent's commits.`,
      );
    }
    return { delivered, received: tip, news };
  }

  async isUnchanged(): Promise<boolean> {
    const { base } = this.worktree;
    return (await this.#tips()).every((tip) => tip === base) && !(await this.#hasMoreThan(base));
  }

  async isSpare(): Promise<boolean> {
    const { received } = await this.bringHome();
    // What LFS and submodules hold is not in the pack that goes home.
    const hasOwnStore = ['lfs', 'modules'].some((it) => existsSync(join(this.root, '.git', it)));
    if (hasOwnStore && received !== this.worktree.base) return false;
    return !(await this.#hasMoreThan(received));
  }

  /** Gives the reason if it must stay where it is. */
  async #moveBranch(home: Repository, theirs: string | undefined, tip: string) {
    const { branch, delivered } = this.worktree;
    if (theirs === tip) return undefined;
    if (theirs && theirs !== delivered) return 'it has been changed there';
    // Unlike `update-ref`, this refuses a branch that is checked out, or being rebased or bisected.
    return home.git(['branch', '--force', '--no-track', branch, tip]).then(
      () => undefined,
      (error: Error) => `git says "${error.message.replace(/^fatal: /, '')}"`,
    );
  }

  async #copy(source: Repository, to: string, signal?: AbortSignal): Promise<void> {
    const author = await source.git(['config', '--get-regexp', '^user\\.(name|email)$'], {
      okCodes: [1],
    });
    const settings = author
      .split('\n')
      .filter(Boolean)
      .map((line) => `--config=${line.replace(' ', '=')}`);
    // Through a hard link, the agent could rewrite the user's own objects.
    const how = [
      '--no-hardlinks',
      '--dissociate',
      '--no-checkout',
      '--template=',
      '--origin=origin',
    ];
    await mkdir(to, { recursive: true, mode: 0o700 });
    await source.git(['clone', '--quiet', ...how, ...settings, '.', to], { write: [to], signal });
  }

  async #tips(): Promise<[head: string, branch: string]> {
    const { branch } = this.worktree;
    const args = ['rev-parse', 'HEAD', `refs/heads/${branch}`];
    const lines = await this.#git(args, { okCodes: [128] });
    const [head, tip] = outputText(lines).split('\n').map(commitId);
    if (!head || !tip) throw new Error(`the clone no longer has the branch ${branch}`);
    return [head, tip];
  }

  /** Whether it has changed files, a stash, or commits that neither `commit` nor its origin has. */
  async #hasMoreThan(commit: string): Promise<boolean> {
    const own = ['HEAD', '--branches', '--glob=refs/stash*'];
    const commits = await this.#git(['rev-list', '-1', ...own, '--not', commit, '--remotes']);
    return commits.length > 0 || (await this.#git(LIST_CHANGES)).length > 0;
  }

  #git(args: string[], options: Partial<GitOptions> = {}): Promise<Buffer> {
    const where = { cwd: this.root, timeoutMs: LOOK_TIMEOUT_MS };
    return this.git.runConfined(args, { ...where, ...options }, [this.root]);
  }
}
