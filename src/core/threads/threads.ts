import { isDeepStrictEqual } from 'node:util';
import type { AgentConfig } from '../../config/schema/agents.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import type {
  CreateThread,
  DeletedThread,
  TerminalCommand,
  Thread,
  UpdateThread,
} from '../../protocol/threads.ts';
import type { Transaction } from '../journal/journal.ts';
import { receiptFor } from '../journal/receipts.ts';
import type { Store, Tables } from '../journal/store.ts';
import type { StoredNode } from '../journal/tables/nodes.ts';
import type { Site, StoredThread } from '../journal/tables/threads.ts';
import { requireThread } from '../runs/queue.ts';
import type { Deletion } from './deletion.ts';
import { requireNode } from './nodes/nodes.ts';
import { type Placement, requireAgentOn, workspaceOn } from './nodes/placement.ts';
import { requireNotRunning } from './status.ts';
import { handToTerminal, type TerminalDependencies } from './terminal.ts';

interface Dependencies extends TerminalDependencies {
  store: Store;
  placement: Placement;
  deletion: Deletion;
}

interface NewThread extends CreateThread {
  /** It is confined even if its agent is not. */
  sandboxed?: boolean;
  /** Its worktree is removed after a run that leaves it unchanged. */
  isDisposable?: boolean;
}

/** Takes back a creation that another request with the same key has overtaken. */
class CreatedMeanwhile extends Error {}

/** What people do with threads. */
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
    request: NewThread,
    work: (tx: Transaction, threadId: string) => Promise<Result>,
  ): Promise<Result> {
    const { agents, workspaces, journal } = this.deps;
    const thread_id = newId('thread');
    const agent_id = request.agent_id ?? agents.defaultId();
    const { title = null, model = null, effort = null } = request;
    requireModelChoice(agent_id, agents.find(agent_id), request);
    const sandboxed = Boolean(request.sandboxed || agents.find(agent_id)?.sandbox);

    try {
      const site = await this.#siteFor(thread_id, agent_id, { ...request, sandboxed });
      const storing = journal.commit(async (tx) => {
        const thread = { thread_id, agent_id, model, effort, title, sandboxed, ...site };
        await tx.threads.insert({ ...thread, created_at: tx.now });
        return work(tx, thread_id);
      });
      return await storing.catch(async (error) => {
        await workspaces.discard({ thread_id, ...site });
        throw error;
      });
    } finally {
      await workspaces.endCreating(thread_id);
    }
  }

  get(threadId: string): Promise<Thread> {
    return requireThread(this.deps.store, threadId);
  }

  /** A new agent takes over from the next run. */
  async update(threadId: string, request: UpdateThread): Promise<Thread> {
    const { workspace_dir, ...changes } = request;
    const { store, journal, workspaces, sessions } = this.deps;
    const before = await requireThread(store, threadId);
    await this.#checkUpdate(store, before, request);
    const place =
      workspace_dir === undefined ? undefined : await workspaces.change(before, workspace_dir);
    const hasMoved = place && place.workspace_dir !== before.workspace_dir;

    const { after, closed } = await journal.commit(async (tx) => {
      const thread = await requireThread(tx, threadId);
      await this.#checkUpdate(tx, thread, request);
      if (place && !isDeepStrictEqual(siteOf(thread), siteOf(before))) {
        throw new GaryxError(
          'conflict',
          "The thread's workspace was changed meanwhile. Try again.",
        );
      }
      const hasNewAgent = (changes.agent_id ?? thread.agent_id) !== thread.agent_id;
      if (hasNewAgent) await tx.threads.update(threadId, { model: null, effort: null });
      await tx.threads.update(threadId, { ...changes, ...place });
      // A CLI files its sessions by folder, and a sandboxed one keeps them apart.
      const startsAfresh = hasMoved || (changes.sandboxed ?? thread.sandboxed) !== thread.sandboxed;
      if (startsAfresh) await tx.threads.update(threadId, { session: null });
      if (hasMoved) {
        const message = `The thread now works in ${place.workspace_dir}, and no longer in ${thread.workspace_dir}.`;
        const notice = { code: 'workspace_changed', message };
        await tx.record({ type: 'notice', thread_id: threadId, run_id: null, ...notice });
        tx.signal('thread_moved', threadId);
      }
      const after = await requireThread(tx, threadId);
      // Inside the transaction, no run can be starting on the session that this closes.
      const reason = "the thread's folder or sandbox was changed";
      return { after, closed: startsAfresh && sessions.close(threadId, reason) };
    });
    await closed;

    if (changes.sandboxed === false) workspaces.trust(after);
    if (place && place.workspace_kind !== before.workspace_kind) await workspaces.discard(before);
    return after;
  }

  delete(threadId: string): Promise<DeletedThread> {
    return this.deps.deletion.delete(threadId);
  }

  handOver(threadId: string): Promise<TerminalCommand> {
    return handToTerminal(threadId, this.deps);
  }

  async #checkUpdate(tables: Tables, thread: StoredThread, request: UpdateThread): Promise<void> {
    const { agents, cluster } = this.deps;
    const { agent_id, workspace_dir, sandboxed } = request;
    const { node_id } = thread;
    const isHere = node_id === null || node_id === cluster.nodeId;
    if (agent_id !== undefined) {
      if (isHere) agents.get(agent_id);
      else requireAgentOn(await requireNode(tables, node_id), agent_id);
    }
    const agentId = agent_id ?? thread.agent_id;
    requireModelChoice(agentId, agents.find(agentId), request);
    if (workspace_dir === undefined && sandboxed === undefined) return;

    requireNotRunning(thread);
    if (!isHere && (workspace_dir !== undefined || sandboxed === false)) {
      throw new GaryxError(
        'conflict',
        `The thread's folder is on the node ${node_id}. Send it this request.`,
      );
    }
    if (sandboxed === false && agents.find(agentId)?.sandbox) {
      throw new GaryxError(
        'conflict',
        `The agent ${agentId} always runs in a sandbox. Give the thread another agent too, or set agents.${agentId}.sandbox to false.`,
      );
    }
  }

  /** A new thread's node and workspace. A folder that names no node is this gateway's own. */
  async #siteFor(threadId: string, agentId: string, request: NewThread) {
    const { store, cluster, placement, agents, workspaces } = this.deps;
    const { workspace_dir, worktree, node_id, sandboxed = false, isDisposable } = request;
    const isTiedHere = workspace_dir ?? (worktree || agents.find(agentId)?.workspace_dir);
    let node: StoredNode | undefined;
    if (node_id !== undefined) node = await requireNode(store, node_id);
    else if (cluster.nodeId && !isTiedHere) node = await placement.choose(store, agentId);

    if (!node || node.node_id === cluster.nodeId) {
      const agent = agents.get(agentId);
      const folder = workspace_dir ?? agent.workspace_dir;
      const asWorktree = worktree ? { sandboxed, isDisposable } : undefined;
      return {
        node_id: cluster.nodeId,
        ...(await workspaces.create(threadId, folder, asWorktree)),
      };
    }
    requireAgentOn(node, agentId);
    if (worktree) {
      const message = `Only ${node.node_id} can make a worktree there. Send it this request.`;
      throw new GaryxError('invalid_workspace', message);
    }
    const folder = workspace_dir ?? node.folders[agentId];
    return { node_id: node.node_id, ...workspaceOn(node, threadId, folder) };
  }
}

function siteOf({ node_id, workspace_dir, worktree }: Site) {
  return { node_id, workspace_dir, worktree };
}

function requireModelChoice(
  agentId: string,
  agent: AgentConfig | undefined,
  { model, effort }: Pick<UpdateThread, 'model' | 'effort'>,
): void {
  if (agent?.provider_type !== 'command' || !(model || effort)) return;
  const message = `The agent ${agentId} is a plain program, with no model or effort to choose.`;
  throw new GaryxError('invalid_request', message);
}
