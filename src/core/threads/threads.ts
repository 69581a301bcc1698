import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import type {
  CreateThread,
  DeletedThread,
  TerminalCommand,
  Thread,
  UpdateThread,
} from '../../protocol/threads.ts';
import type { Agents } from '../agents/agents.ts';
import type { Providers } from '../agents/provider.ts';
import type { Sessions } from '../agents/sessions.ts';
import type { Attachments } from '../files/attachments.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import { receiptFor } from '../journal/receipts.ts';
import type { Disuse, Store, StoredNode } from '../journal/store.ts';
import { requireThread } from '../runs/queue.ts';
import type { Runs } from '../runs/runs.ts';
import type { Upstreams } from '../tools/upstreams.ts';
import { requireNode } from './nodes.ts';
import { type Placement, requireAgentOn, workspaceOn } from './placement.ts';

interface Dependencies {
  store: Store;
  journal: Journal;
  agents: Agents;
  providers: Providers;
  workspaces: Workspaces;
  attachments: Attachments;
  runs: Runs;
  sessions: Sessions;
  upstreams: Upstreams;
  cluster: Cluster;
  placement: Placement;
}

export class Threads {
  constructor(private readonly deps: Dependencies) {}

  /** A key that its sender repeats gives the first thread, as it is now, and creates nothing. */
  async create(
    request: CreateThread,
    sender: string | null,
    idempotencyKey?: string,
  ): Promise<Thread> {
    if (idempotencyKey === undefined) return this.createWith(request, requireThread);
    const receipt = receiptFor<Pick<Thread, 'thread_id'>>(
      `threads ${JSON.stringify(sender)}`,
      idempotencyKey,
      request,
    );
    const earlier = await this.deps.journal.commit(receipt.find);
    if (earlier) return this.get(earlier.thread_id);
    try {
      return await this.createWith(request, async (tx, threadId) => {
        if (await receipt.find(tx)) throw new CreatedMeanwhile();
        await receipt.save(tx, { thread_id: threadId });
        return requireThread(tx, threadId);
      });
    } catch (error) {
      if (error instanceof CreatedMeanwhile) return this.create(request, sender, idempotencyKey);
      throw error;
    }
  }

  /** Creates a thread and does `work` on it in one transaction. */
  async createWith<Result>(
    request: CreateThread,
    work: (tx: Transaction, threadId: string) => Promise<Result>,
  ): Promise<Result> {
    const { agents, workspaces, journal } = this.deps;
    const thread_id = newId('thread');
    const agent_id = request.agent_id ?? agents.defaultId();
    const title = request.title ?? null;
    const sandboxed = Boolean(agents.find(agent_id)?.sandbox);
    const site = await this.#siteFor(thread_id, agent_id, request);

    try {
      return await journal.commit(async (tx) => {
        await tx.threads.insert({
          thread_id,
          agent_id,
          title,
          sandboxed,
          ...site,
          created_at: tx.now,
        });
        return work(tx, thread_id);
      });
    } catch (error) {
      await workspaces.discard(thread_id, site);
      throw error;
    }
  }

  get(threadId: string): Promise<Thread> {
    return requireThread(this.deps.store, threadId);
  }

  /** A new agent takes over from the next run. */
  async update(threadId: string, changes: UpdateThread): Promise<Thread> {
    const { agents, cluster, journal } = this.deps;
    return journal.commit(async (tx) => {
      const { node_id } = await requireThread(tx, threadId);
      if (changes.agent_id !== undefined) {
        if (node_id === null || node_id === cluster.nodeId) agents.get(changes.agent_id);
        else requireAgentOn(await requireNode(tx, node_id), changes.agent_id);
      }
      await tx.threads.update(threadId, changes);
      return requireThread(tx, threadId);
    });
  }

  async delete(threadId: string): Promise<DeletedThread> {
    const { runs, journal } = this.deps;
    await runs.interrupt(threadId, { all: true });
    return this.#dispose(await journal.commit((tx) => beginDeleting(tx, threadId)));
  }

  /** The check shares the deletion's transaction, so a message that has just come saves the thread. */
  async deleteIfUnused(threadId: string, disuse: Disuse): Promise<DeletedThread | undefined> {
    const thread = await this.deps.journal.commit(async (tx) =>
      (await tx.threads.isUnused(threadId, disuse)) ? beginDeleting(tx, threadId) : undefined,
    );
    return thread && this.#dispose(thread);
  }

  async #dispose(thread: Thread): Promise<DeletedThread> {
    const { thread_id, node_id, workspace_dir } = thread;
    const removed =
      (await this.#cleanUp(thread_id, thread)) && node_id === this.deps.cluster.nodeId;
    await this.#removeRows(thread_id);
    return { thread_id, kept_workspace_dir: removed ? null : workspace_dir };
  }

  /** Removes what is left of deleted threads, as after a crash. */
  async finishDeleting(signal: AbortSignal): Promise<void> {
    for (const { thread_id } of await this.deps.store.threads.deleted()) {
      await this.#removeRows(thread_id, signal);
    }
  }

  /** Another node has deleted this thread, which may have left something here. */
  async cleanUpAfter(threadId: string): Promise<void> {
    await this.#cleanUp(threadId, { workspace_kind: 'private' });
  }

  /** Lets go of the thread's provider session, and says how to resume it by hand. */
  async handOver(threadId: string): Promise<TerminalCommand> {
    const { journal, cluster, agents, providers, sessions } = this.deps;
    const { thread, closed } = await journal.commit(async (tx) => {
      const thread = requireIdle(await requireThread(tx, threadId));
      if (thread.node_id !== cluster.nodeId) {
        const message = `The thread's session is on the node ${thread.node_id}. Open it there.`;
        throw new GaryxError('conflict', message);
      }
      // Work in a terminal makes no event, and retention must not take the folder from under it.
      await tx.threads.update(threadId, { updated_at: tx.now });
      // Inside the transaction, no run can be starting on the session that this closes.
      return { thread, closed: sessions.close(threadId, 'the thread was opened in a terminal') };
    });
    await closed;

    const agent = agents.get(thread.agent_id);
    const provider = await providers[agent.provider_type]();
    if (!provider.terminalArgs) {
      throw new GaryxError(
        'conflict',
        `The agent ${thread.agent_id} has no session that a terminal can open. Use \`garyx chat\`.`,
      );
    }
    const { session } = thread;
    if (session?.agent_id !== thread.agent_id || session.provider_type !== agent.provider_type) {
      throw new GaryxError('conflict', 'The thread has no session yet. Send it a message first.');
    }
    await this.deps.attachments.lend(threadId);
    const args = [...agent.args, ...provider.terminalArgs(session.token, agent)];
    return { command: agent.command, args, cwd: thread.workspace_dir };
  }

  /** A new thread's node and workspace. A folder that names no node is this gateway's own. */
  async #siteFor(threadId: string, agentId: string, request: CreateThread) {
    const { store, cluster, placement, agents, workspaces } = this.deps;
    const { workspace_dir, worktree, node_id } = request;
    const isTiedHere = workspace_dir ?? (worktree || agents.find(agentId)?.workspace_dir);
    let node: StoredNode | undefined;
    if (node_id !== undefined) node = await requireNode(store, node_id);
    else if (cluster.nodeId && !isTiedHere) node = await placement.choose(store, agentId);

    if (!node || node.node_id === cluster.nodeId) {
      const agent = agents.get(agentId);
      const folder = workspace_dir ?? agent.workspace_dir;
      return { node_id: cluster.nodeId, ...(await workspaces.create(threadId, folder, worktree)) };
    }
    requireAgentOn(node, agentId);
    if (worktree) {
      const message = `Only ${node.node_id} can make a worktree there. Send it this request.`;
      throw new GaryxError('invalid_workspace', message);
    }
    const folder = workspace_dir ?? node.folders[agentId];
    return { node_id: node.node_id, ...workspaceOn(node, threadId, folder) };
  }

  #removeRows(threadId: string, signal?: AbortSignal): Promise<void> {
    return this.deps.journal.inSlices((tx) => tx.threads.removeSlice(threadId), signal);
  }

  /** Ends and removes what this gateway has of a deleted thread. True if its workspace is gone. */
  async #cleanUp(threadId: string, workspace: Pick<Thread, 'workspace_kind'>): Promise<boolean> {
    const { sessions, upstreams, attachments, workspaces } = this.deps;
    await Promise.all([sessions.discard(threadId), upstreams.releaseThread(threadId)]);
    await attachments.discardThread(threadId);
    return workspaces.discard(threadId, workspace);
  }
}

class CreatedMeanwhile extends Error {}

async function beginDeleting(tx: Transaction, threadId: string): Promise<Thread> {
  const thread = requireIdle(await requireThread(tx, threadId));
  await tx.threads.delete(threadId, tx.now);
  tx.signal('thread_deleted', threadId);
  return thread;
}

function requireIdle<Idle extends Thread>(thread: Idle): Idle {
  if (thread.status === 'idle') return thread;
  throw new GaryxError(
    'conflict',
    `The thread has a ${thread.status} run. Wait for it, or run \`garyx thread stop --all\` first.`,
  );
}
