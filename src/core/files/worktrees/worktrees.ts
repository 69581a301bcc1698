// A thread's worktree, from its plan to its removal. The store says what should be on disk, and each
// step can be done again, so whatever a crash cuts off is finished by the next run or by a chore.
//
//   absent   only planned, or cleaned up. Anything in its folder is left over, and is erased.
//   new      checked out. `worktree_setup` has not yet succeeded.
//   ready    in use.

import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../base/errors.ts';
import type { Logger } from '../../../base/logger.ts';
import { Turns } from '../../../base/turns.ts';
import type { Home } from '../../../config/home.ts';
import { removeFolder } from '../../../process/folder.ts';
import { realPath } from '../../../process/paths.ts';
import { shortId } from '../../../protocol/ids.ts';
import type { Run } from '../../../protocol/runs.ts';
import type { Thread } from '../../../protocol/threads.ts';
import type { Agents } from '../../agents/agents.ts';
import type { Sessions } from '../../agents/sessions.ts';
import type { Cluster } from '../../journal/cluster.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Site, Store, StoredThread, StoredWorktree } from '../../journal/store.ts';
import type { Upstreams } from '../../tools/upstreams.ts';
import type { Exposure } from '../exposure.ts';
import type { Git } from '../git.ts';
import { invalidWorkspace, ownFolder, type Workspace } from '../places.ts';
import type { Checkout } from './checkout.ts';
import { draftOf, PrivateClone } from './clone.ts';
import { LinkedWorktree } from './linked.ts';
import { Repository, sharedGitDir } from './repository.ts';
import { runSetup, type SetupDependencies } from './setup.ts';
import { Unclaimed } from './unclaimed.ts';

interface Dependencies extends SetupDependencies {
  home: Home;
  store: Store;
  journal: Journal;
  cluster: Cluster;
  agents: Agents;
  sessions: Sessions;
  upstreams: Upstreams;
  git: Git;
  exposure: Exposure;
  log: Logger;
}

export interface WorktreeOptions {
  sandboxed: boolean;
  /** For an automation: it is made only when its run starts, and removed if that leaves it unchanged. */
  isDisposable?: boolean;
}

export interface Use {
  sandboxed: boolean;
  isByPerson: boolean;
}

export class Worktrees {
  /** A run, a chore and a deletion may all want the same worktree at once. */
  readonly #turns = new Turns();
  readonly #unclaimed: Unclaimed;

  constructor(private readonly deps: Dependencies) {
    this.#unclaimed = new Unclaimed(deps.home.unclaimed);
  }

  /** The thread works in the folder of its worktree that corresponds to `source`. */
  async create(threadId: string, source: string, options: WorktreeOptions): Promise<Workspace> {
    const { sandboxed, isDisposable = false } = options;
    const { path, base, base_branch } = await this.inspect(source);
    const workspace_dir = join(this.#rootOf(threadId), relative(path, realPath(source)));
    const planned = {
      ...plan(threadId, path, base),
      base_branch,
      private_clone: sandboxed,
      is_disposable: isDisposable,
    };
    if (!isDisposable) await this.#unclaimed.add({ threadId, planned });
    const worktree = isDisposable ? planned : await this.#make(threadId, workspace_dir, planned);
    return { workspace_dir, workspace_kind: 'worktree', worktree };
  }

  /** Follows each `create`, once its thread is stored or is given up. */
  endCreating(threadId: string): Promise<void> {
    return this.#unclaimed.remove(threadId);
  }

  /** What a worktree of `source` would be made from. Rejects if none could be. */
  async inspect(source: string) {
    try {
      const repository = this.#open(source);
      const base = await repository.commitOf('HEAD');
      if (!base) throw new Error('it has no commit.');
      const branch = await repository.git(['symbolic-ref', '--quiet', '--short', 'HEAD'], {
        okCodes: [1],
      });
      return { path: repository.path, base, base_branch: branch || null };
    } catch (error) {
      throw cannotMake(source, error, '\nIt takes git, and a repository with at least one commit.');
    }
  }

  /** Runs the agent's `worktree_setup` in a worktree that is new. */
  async setUp(run: Run, thread: Thread, worktree: StoredWorktree, signal: AbortSignal) {
    const { thread_id } = thread;
    if (!existsSync(worktree.repository)) {
      const message =
        `The worktree's repository is no longer at ${worktree.repository}. Say where it is with ` +
        `\`garyx thread update ${shortId(thread_id)} --workspace-dir\`.`;
      this.#tell(run, 'repository_moved', message);
    }
    if (worktree.state !== 'new') return;

    const agent = this.deps.agents.forThread(thread);
    const script = agent.worktree_setup;
    if (script) {
      this.#tell(run, 'worktree_setup', 'The new worktree is being set up.');
      await runSetup({ script, thread, agent, root: this.#rootOf(thread_id) }, signal, this.deps);
    }
    await this.#save(thread_id, { worktree: { ...worktree, state: 'ready' } });
  }

  /** Sees that the worktree is on disk, and of the kind that the next agent in it needs. */
  makeUsable(threadId: string, use: Use, signal?: AbortSignal) {
    return this.#turns.take(threadId, async () => {
      const thread = await this.deps.store.threads.get(threadId);
      if (thread?.workspace_kind !== 'worktree') return undefined;
      let { worktree } = thread;
      if (worktree?.state === 'absent') {
        const planned = { ...worktree, private_clone: use.sandboxed };
        await this.#erase(threadId, worktree);
        worktree = await this.#make(threadId, thread.workspace_dir, planned, signal);
      } else if (use.sandboxed && !worktree?.private_clone && existsSync(this.#rootOf(threadId))) {
        worktree = await this.#makePrivate(thread, signal);
      }
      if (!worktree) return undefined;

      // Once a person has joined in, it is no longer only an automation's.
      if (use.isByPerson && worktree.is_disposable)
        worktree = { ...worktree, is_disposable: false };
      const worktree_due = worktree.private_clone || worktree.is_disposable;
      const isAsStored = worktree === thread.worktree && worktree_due === thread.worktree_due;
      if (!isAsStored) await this.#save(threadId, { worktree, worktree_due });
      return worktree;
    });
  }

  /** As a stage. It comes last, since it may remove the folder that the others read. */
  async finish(run: Run, _ending: unknown, { thread_id, workspace_kind }: Thread): Promise<void> {
    if (workspace_kind === 'worktree') await this.#tidy(thread_id, run.run_id);
  }

  /** Clears up after the runs, and the making of threads, that a crash cut off. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const { store, cluster } = this.deps;
    await this.#unclaimed.sweep(async ({ threadId, planned }) => {
      if (!(await store.threads.get(threadId))) await this.#erase(threadId, planned);
    });
    for (const threadId of await store.threads.withWorktreeDue(cluster.nodeId)) {
      if (!signal.aborted) await this.#tidy(threadId, null);
    }
  }

  /** Removes the worktree, unless that would lose work. Its branch stays. */
  discard(site: Pick<Site, 'thread_id' | 'worktree'>): Promise<void> {
    const { thread_id } = site;
    const root = this.#rootOf(thread_id);
    // Half removed under its own name, it would pass for one with changes, and be kept for ever.
    const doomed = `${root}.removed`;
    return this.#turns.take(thread_id, async () => {
      const worktree =
        site.worktree ?? plan(thread_id, repositoryOf(existsSync(root) ? root : doomed), '');
      if (worktree.state === 'absent' && site.worktree) return this.#erase(thread_id, worktree);
      if (existsSync(root)) {
        if (!(await this.#checkout(thread_id, worktree).isSpare())) return;
        await rename(root, doomed);
      }
      if (!worktree.private_clone) await this.#unregister(thread_id, worktree);
      await removeFolder(draftOf(root));
      await removeFolder(doomed);
    });
  }

  /** If the worktree's repository has moved to `folder`, joins the two again and gives the result. */
  followRepository(thread: Site, folder: string): Promise<Workspace | undefined> {
    const { thread_id, workspace_dir } = thread;
    const root = this.#rootOf(thread_id);
    return this.#turns.take(thread_id, async () => {
      const was = thread.worktree?.repository ?? sharedGitDir(root);
      if (!was || existsSync(was)) return undefined;
      const repository = this.#open(folder);
      const known = thread.worktree?.base ?? `refs/heads/${branchOf(thread_id)}`;
      if (!(await repository.commitOf(known).catch(() => undefined))) return undefined;

      if (!thread.worktree?.private_clone && existsSync(root)) {
        await repository.git(['worktree', 'repair', root], { write: [root] });
      }
      const worktree = thread.worktree && { ...thread.worktree, repository: repository.path };
      return { workspace_dir, workspace_kind: 'worktree' as const, worktree };
    });
  }

  async #make(threadId: string, folder: string, planned: StoredWorktree, signal?: AbortSignal) {
    try {
      await this.#checkout(threadId, planned).make(signal);
      // The source may be a folder that has nothing committed in it.
      await mkdir(folder, { recursive: true });
      return { ...planned, state: 'new' as const };
    } catch (error) {
      await this.#erase(threadId, planned);
      signal?.throwIfAborted();
      throw cannotMake(planned.repository, error);
    }
  }

  async #makePrivate({ thread_id, worktree }: Site, signal?: AbortSignal): Promise<StoredWorktree> {
    const root = this.#rootOf(thread_id);
    try {
      const repository = worktree?.repository ?? repositoryOf(root);
      const tip = await this.#open(repository).commitOf(`refs/heads/${branchOf(thread_id)}`);
      const delivered = tip ?? worktree?.base;
      if (!delivered) throw new Error(`its branch ${branchOf(thread_id)} is gone.`);
      const linked = worktree ?? { ...plan(thread_id, repository, delivered), state: 'ready' };
      if (!worktree) await this.#save(thread_id, { worktree: linked });

      const cloned = { ...linked, private_clone: true, delivered, received: delivered };
      await this.#clone(thread_id, cloned).replaceLinked(signal);
      return cloned;
    } catch (error) {
      signal?.throwIfAborted();
      throw invalidWorkspace(
        `The worktree ${root} could not be made a private clone, as a sandbox needs: ${messageOf(error)}`,
      );
    }
  }

  /** What follows a run. With no `runId`, it leaves a thread that is running to that run's end. */
  #tidy(threadId: string, runId: string | null): Promise<void> {
    const { store, log } = this.deps;
    return this.#turns.take(threadId, async () => {
      const thread = await store.threads.get(threadId);
      if (!thread?.worktree || !thread.worktree_due) return;
      if (!runId && thread.status === 'running') return;

      let { worktree } = thread;
      if (worktree.private_clone && worktree.state !== 'absent') {
        worktree = await this.#bringHome({ thread_id: threadId, run_id: runId }, worktree);
      }
      if (worktree.is_disposable) {
        await this.#dispose(threadId, worktree).catch((err) =>
          log.warn(
            { err, thread_id: threadId },
            "An automation's worktree could not be cleaned up",
          ),
        );
      }
      await this.#save(threadId, { worktree_due: false });
    });
  }

  async #bringHome(to: Audience, before: StoredWorktree): Promise<StoredWorktree> {
    const { thread_id } = to;
    const { news, ...tips } = await this.#clone(thread_id, before)
      .bringHome()
      .catch((error) => ({
        received: before.received,
        delivered: before.delivered,
        news: [
          `The branch ${before.branch} was not brought home to ${before.repository}: ${messageOf(error)}\n` +
            `Its commits are in ${this.#rootOf(thread_id)}, and the next run tries again.`,
        ],
      }));
    const worktree = { ...before, ...tips };
    if (!isDeepStrictEqual(worktree, before)) await this.#save(thread_id, { worktree });
    for (const message of news) this.#tell(to, 'branch_not_home', message);
    return worktree;
  }

  async #dispose(threadId: string, worktree: StoredWorktree): Promise<void> {
    const { store, sessions, upstreams } = this.deps;
    if (worktree.state !== 'absent') {
      const awaited = [store.runs.countQueued(threadId), store.followups.countPending(threadId)];
      if ((await Promise.all(awaited)).some((count) => count > 0)) return;
      const checkout = this.#checkout(threadId, worktree);
      if (!(await checkout.isUnchanged())) return;
      await Promise.all([
        sessions.close(threadId, "the automation's unchanged worktree was removed"),
        upstreams.releaseThread(threadId),
      ]);
      // What the agent had left running may have written something as it ended.
      if (!(await checkout.isUnchanged())) return;
      await this.#save(threadId, { worktree: { ...worktree, state: 'absent' } });
    }
    await this.#erase(threadId, worktree);
  }

  /** Removes all trace of a worktree that is known to hold nothing, however much of it there is. */
  async #erase(threadId: string, worktree: StoredWorktree): Promise<void> {
    const { repository, branch, base } = worktree;
    await removeFolder(this.#rootOf(threadId));
    this.deps.exposure.forget(this.#rootOf(threadId));
    if (worktree.private_clone) return;
    await this.#unregister(threadId, worktree);
    const home = this.#open(repository);
    const tip = await home.commitOf(`refs/heads/${branch}`).catch(() => undefined);
    if (tip === base) await home.git(['branch', '-D', branch]).catch(() => {});
  }

  /** Has git forget a linked worktree whose folder is gone. It may never have known of it. */
  async #unregister(threadId: string, { repository }: StoredWorktree): Promise<void> {
    // One whose making was cut off is locked, which takes the second `--force`.
    const args = ['worktree', 'remove', '--force', '--force', this.#rootOf(threadId)];
    await this.#open(repository)
      .git(args)
      .catch(() => {});
  }

  #checkout(threadId: string, worktree: StoredWorktree): Checkout {
    if (worktree.private_clone) return this.#clone(threadId, worktree);
    return new LinkedWorktree(this.#rootOf(threadId), worktree, this.#open);
  }

  #clone(threadId: string, worktree: StoredWorktree): PrivateClone {
    return new PrivateClone(this.#rootOf(threadId), worktree, this.#open, this.deps.git);
  }

  readonly #open = (folder: string) => new Repository(folder, this.deps);

  #rootOf(threadId: string): string {
    return ownFolder(this.deps.home.workspaces, threadId);
  }

  #save(threadId: string, changes: Partial<Pick<StoredThread, 'worktree' | 'worktree_due'>>) {
    return this.deps.journal.commit((tx) => tx.threads.update(threadId, changes));
  }

  #tell({ thread_id, run_id }: Audience, code: string, message: string): void {
    this.deps.journal.notice({ threadId: thread_id, runId: run_id }, code, message);
  }
}

interface Audience {
  thread_id: string;
  run_id: string | null;
}

function branchOf(threadId: string): string {
  return `garyx/${shortId(threadId)}`;
}

/** An earlier version kept no record of where a worktree came from. */
function repositoryOf(root: string): string {
  const gitDir = sharedGitDir(root) ?? root;
  return basename(gitDir) === '.git' ? dirname(gitDir) : gitDir;
}

function plan(threadId: string, repository: string, base: string): StoredWorktree {
  const origin = { repository, branch: branchOf(threadId), base, base_branch: null };
  return {
    ...origin,
    state: 'absent',
    private_clone: false,
    is_disposable: false,
    delivered: base,
    received: base,
  };
}

function cannotMake(source: string, error: unknown, hint = ''): Error {
  return invalidWorkspace(`No worktree could be made of ${source}: ${messageOf(error)}${hint}`);
}
