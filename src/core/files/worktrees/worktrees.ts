// A thread's worktree, from its plan to its removal. The store says what should be on disk, and each
// step can be done again, so whatever a crash cuts off is finished by the next run or by a chore.
//
//   absent   only planned, or cleaned up. Anything in its folder is left over, and is erased.
//   new      checked out. `worktree_setup` has not yet succeeded.
//   ready    in use.

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { messageOf } from '../../../base/errors.ts';
import { Turns } from '../../../base/turns.ts';
import { realPath } from '../../../process/paths.ts';
import { shortId } from '../../../protocol/ids.ts';
import type { Run } from '../../../protocol/runs.ts';
import type { Thread } from '../../../protocol/threads.ts';
import type { Agents } from '../../agents/agents.ts';
import type { Cluster } from '../../journal/cluster.ts';
import type { Site, StoredThread, StoredWorktree } from '../../journal/tables/threads.ts';
import { invalidWorkspace, type Workspace } from '../places.ts';
import { type AfterRunDependencies, tidyAfterRun } from './after-run.ts';
import { type FolderDependencies, repositoryOf, WorktreeFolder } from './folder.ts';
import { Repository, sharedGitDir } from './repository.ts';
import { runSetup, type SetupDependencies } from './setup.ts';
import { Unclaimed } from './unclaimed.ts';

interface Dependencies extends FolderDependencies, SetupDependencies, AfterRunDependencies {
  cluster: Cluster;
  agents: Agents;
}

export interface WorktreeOptions {
  sandboxed: boolean;
  /** For an automation: it is made only when its run starts, and removed if that leaves it unchanged. */
  isDisposable?: boolean;
}

interface Use {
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
    const folder = this.#folderOf(threadId);
    const workspace_dir = join(folder.root, relative(path, realPath(source)));
    const planned = {
      ...folder.plan(path, base),
      base_branch,
      private_clone: sandboxed,
      is_disposable: isDisposable,
    };
    if (!isDisposable) await this.#unclaimed.add({ threadId, planned });
    const worktree = isDisposable ? planned : await make(folder, planned, workspace_dir);
    return { workspace_dir, workspace_kind: 'worktree', worktree };
  }

  /** Follows each `create`, once its thread is stored or is given up. */
  endCreating(threadId: string): Promise<void> {
    return this.#unclaimed.remove(threadId);
  }

  /** What a worktree of `source` would be made from. Rejects if none could be. */
  async inspect(source: string) {
    try {
      const repository = new Repository(source, this.deps);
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
    const { journal, agents } = this.deps;
    const { thread_id } = thread;
    const to = { threadId: thread_id, runId: run.run_id };
    if (!existsSync(worktree.repository)) {
      const message =
        `The worktree's repository is no longer at ${worktree.repository}. Say where it is with ` +
        `\`garyx thread update ${shortId(thread_id)} --workspace-dir\`.`;
      journal.notice(to, 'repository_moved', message);
    }
    if (worktree.state !== 'new') return;

    const agent = agents.forThread(thread);
    const script = agent.worktree_setup;
    if (script) {
      journal.notice(to, 'worktree_setup', 'The new worktree is being set up.');
      const { root } = this.#folderOf(thread_id);
      await runSetup({ script, thread, agent, root }, signal, this.deps);
    }
    await this.#save(thread_id, { worktree: { ...worktree, state: 'ready' } });
  }

  /** Sees that the worktree is on disk, and of the kind that the next agent in it needs. */
  makeUsable(threadId: string, use: Use, signal?: AbortSignal) {
    return this.#inTurn(threadId, async (folder) => {
      const thread = await this.deps.store.threads.get(threadId);
      if (thread?.workspace_kind !== 'worktree') return undefined;
      let { worktree } = thread;
      if (worktree?.state === 'absent') {
        const planned = { ...worktree, private_clone: use.sandboxed };
        await folder.erase(worktree);
        worktree = await make(folder, planned, thread.workspace_dir, signal);
      } else if (use.sandboxed && !worktree?.private_clone && folder.exists) {
        worktree = await this.#makePrivate(folder, worktree, signal);
      }
      if (!worktree) return undefined;

      // Once a person has joined in, it is no longer only an automation's.
      if (use.isByPerson && worktree.is_disposable) {
        worktree = { ...worktree, is_disposable: false };
      }
      const worktree_due = worktree.private_clone || worktree.is_disposable;
      const isAsStored = worktree === thread.worktree && worktree_due === thread.worktree_due;
      if (!isAsStored) await this.#save(threadId, { worktree, worktree_due });
      return worktree;
    });
  }

  /** As a stage, it comes last, since it may remove the folder that the others read. */
  async finish(run: Run, _ending: unknown, { thread_id, workspace_kind }: Thread): Promise<void> {
    if (workspace_kind !== 'worktree') return;
    await this.#inTurn(thread_id, (folder) => tidyAfterRun(folder, run.run_id, this.deps));
  }

  /** Clears up after the runs, and the making of threads, that a crash cut off. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const { store, cluster } = this.deps;
    await this.#unclaimed.sweep(async ({ threadId, planned }) => {
      if (!(await store.threads.get(threadId))) await this.#folderOf(threadId).erase(planned);
    });
    for (const threadId of await store.threads.withWorktreeDue(cluster.nodeId)) {
      if (signal.aborted) return;
      await this.#inTurn(threadId, (folder) => tidyAfterRun(folder, null, this.deps));
    }
  }

  /** Removes the worktree, unless that would lose work. Its branch stays. */
  discard({ thread_id, worktree }: Pick<Site, 'thread_id' | 'worktree'>): Promise<void> {
    return this.#inTurn(thread_id, (folder) => folder.discard(worktree));
  }

  /** If the worktree's repository has moved to `path`, joins the two again and gives the result. */
  followRepository(thread: Site, path: string): Promise<Workspace | undefined> {
    const { thread_id, workspace_dir } = thread;
    return this.#inTurn(thread_id, async ({ root, branch }) => {
      const was = thread.worktree?.repository ?? sharedGitDir(root);
      if (!was || existsSync(was)) return undefined;
      const repository = new Repository(path, this.deps);
      const known = thread.worktree?.base ?? `refs/heads/${branch}`;
      if (!(await repository.commitOf(known).catch(() => undefined))) return undefined;

      if (!thread.worktree?.private_clone && existsSync(root)) {
        await repository.git(['worktree', 'repair', root], { write: [root] });
      }
      const worktree = thread.worktree && { ...thread.worktree, repository: repository.path };
      return { workspace_dir, workspace_kind: 'worktree' as const, worktree };
    });
  }

  /** Turns a linked worktree into a private clone. */
  async #makePrivate(
    folder: WorktreeFolder,
    recorded: StoredWorktree | null,
    signal?: AbortSignal,
  ): Promise<StoredWorktree> {
    const { threadId, root, branch } = folder;
    try {
      const repository = recorded?.repository ?? repositoryOf(root);
      const tip = await new Repository(repository, this.deps).commitOf(`refs/heads/${branch}`);
      const delivered = tip ?? recorded?.base;
      if (!delivered) throw new Error(`its branch ${branch} is gone.`);
      const linked = recorded ?? { ...folder.plan(repository, delivered), state: 'ready' };
      if (!recorded) await this.#save(threadId, { worktree: linked });

      const cloned = { ...linked, private_clone: true, delivered, received: delivered };
      await folder.clone(cloned).replaceLinked(signal);
      return cloned;
    } catch (error) {
      signal?.throwIfAborted();
      throw invalidWorkspace(
        `The worktree ${root} could not be made a private clone, as a sandbox needs: ${messageOf(error)}`,
      );
    }
  }

  #inTurn<Result>(threadId: string, work: (folder: WorktreeFolder) => Promise<Result>) {
    return this.#turns.take(threadId, () => work(this.#folderOf(threadId)));
  }

  #folderOf(threadId: string): WorktreeFolder {
    return new WorktreeFolder(threadId, this.deps);
  }

  #save(threadId: string, changes: Partial<Pick<StoredThread, 'worktree' | 'worktree_due'>>) {
    return this.deps.journal.commit((tx) => tx.threads.update(threadId, changes));
  }
}

async function make(
  folder: WorktreeFolder,
  planned: StoredWorktree,
  workspaceDir: string,
  signal?: AbortSignal,
): Promise<StoredWorktree> {
  await folder.make(planned, workspaceDir, signal).catch((error) => {
    signal?.throwIfAborted();
    throw cannotMake(planned.repository, error);
  });
  return { ...planned, state: 'new' };
}

function cannotMake(source: string, error: unknown, hint = ''): Error {
  return invalidWorkspace(`No worktree could be made of ${source}: ${messageOf(error)}${hint}`);
}
