// A thread is deleted in two steps. One short write marks it as deleted, and then what it has left
// on disk and in the store is removed. A chore does the second step again if it was cut off.
import type { DeletedThread } from '../../protocol/threads.ts';
import type { Sessions } from '../agents/sessions.ts';
import type { Attachments } from '../files/attachments/attachments.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { Disuse, Site, StoredThread } from '../journal/tables/threads.ts';
import { requireThread } from '../runs/queue.ts';
import type { Runs } from '../runs/runs.ts';
import type { Upstreams } from '../tools/upstreams.ts';
import { requireIdle } from './status.ts';

interface Dependencies {
  store: Store;
  journal: Journal;
  workspaces: Workspaces;
  attachments: Attachments;
  runs: Runs;
  sessions: Sessions;
  upstreams: Upstreams;
  cluster: Cluster;
}

export class Deletion {
  constructor(private readonly deps: Dependencies) {}

  async delete(threadId: string): Promise<DeletedThread> {
    const { runs, journal } = this.deps;
    await runs.interrupt(threadId, { all: true });
    return this.#remove(await journal.commit((tx) => markDeleted(tx, threadId)));
  }

  /** The check shares the deletion's transaction, so a message that has just come saves the thread. */
  async deleteIfUnused(threadId: string, disuse: Disuse): Promise<DeletedThread | undefined> {
    const thread = await this.deps.journal.commit(async (tx) =>
      (await tx.threads.isUnused(threadId, disuse)) ? markDeleted(tx, threadId) : undefined,
    );
    return thread && this.#remove(thread);
  }

  /** Removes what is left of deleted threads, as after a crash. */
  async catchUp(signal: AbortSignal): Promise<void> {
    for (const site of await this.deps.store.threads.deleted()) {
      if (!signal.aborted) await this.#remove(site, signal);
    }
  }

  /** For a deleted thread of another node, which may have left something here before it moved. */
  async cleanUpAfter(thread_id: string): Promise<void> {
    await this.#release(thread_id);
    await this.deps.workspaces.discard({ thread_id, workspace_kind: 'private', worktree: null });
  }

  /**
   * The thread's own row says where its workspace is, so that goes last, and only once the node that
   * has the folder has seen to it.
   */
  async #remove(site: Site, signal?: AbortSignal): Promise<DeletedThread> {
    const { store, journal, cluster, workspaces } = this.deps;
    const { thread_id, node_id, workspace_kind, workspace_dir } = site;
    let isFolderGone = false;
    let keepSite = false;
    if (node_id === null || node_id === cluster.nodeId) {
      await this.#release(thread_id);
      isFolderGone = await workspaces.discard(site);
    } else {
      await this.cleanUpAfter(thread_id);
      keepSite = workspace_kind !== 'folder' && Boolean(await store.nodes.get(node_id));
    }
    await journal.inSlices((tx) => tx.threads.removeSlice(thread_id, { keepSite }), signal);
    return { thread_id, kept_workspace_dir: isFolderGone ? null : workspace_dir };
  }

  /** Ends and removes all that this gateway has of a deleted thread, but its workspace. */
  async #release(threadId: string): Promise<void> {
    const { sessions, upstreams, attachments } = this.deps;
    await Promise.all([sessions.discard(threadId), upstreams.releaseThread(threadId)]);
    await attachments.discardThread(threadId);
  }
}

async function markDeleted(tx: Transaction, threadId: string): Promise<StoredThread> {
  const thread = await requireThread(tx, threadId);
  requireIdle(thread);
  await tx.threads.delete(threadId, tx.now);
  tx.signal('thread_deleted', threadId);
  return thread;
}
