import { isDeepStrictEqual } from 'node:util';
import type { Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { sandboxOf } from '../../config/sandbox/sandbox.ts';
import type { AgentConfig } from '../../config/schema/agents.ts';
import { serveEntry } from '../../config/serve-entry.ts';
import { builtFile } from '../../package.ts';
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
import { type Providers, RunFailure } from '../agents/provider.ts';
import { type Sessions, tokenFor } from '../agents/sessions.ts';
import type { Attachments } from '../files/attachments/attachments.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import { receiptFor } from '../journal/receipts.ts';
import type { Disuse, Site, Store, StoredNode, StoredThread, Tables } from '../journal/store.ts';
import { requireThread } from '../runs/queue.ts';
import type { Runs } from '../runs/runs.ts';
import type { Upstreams } from '../tools/upstreams.ts';
import { requireNode } from './nodes/nodes.ts';
import { type Placement, requireAgentOn, workspaceOn } from './nodes/placement.ts';

interface Dependencies {
  home: Home;
  store: Store;
  journal: Journal;
  config: LiveConfig;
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

interface NewThread extends CreateThread {
  /** It is confined even if its agent is not. */
  sandboxed?: boolean;
  /** Its worktree is removed after a run that leaves it unchanged. */
  isDisposable?: boolean;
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
        await tx.threads.insert({
          thread_id,
          agent_id,
          model,
          effort,
          title,
          sandboxed,
          ...site,
          created_at: tx.now,
        });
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
    await this.#check(store, before, request);
    const place =
      workspace_dir === undefined ? undefined : await workspaces.change(before, workspace_dir);
    const hasMoved = place && place.workspace_dir !== before.workspace_dir;

    const { after, closed } = await journal.commit(async (tx) => {
      const thread = await requireThread(tx, threadId);
      await this.#check(tx, thread, request);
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
        await tx.record({
          type: 'notice',
          thread_id: threadId,
          run_id: null,
          code: 'workspace_changed',
          message,
        });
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

  async #check(tables: Tables, thread: StoredThread, request: UpdateThread): Promise<void> {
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

    if (thread.status === 'running') {
      throw new GaryxError(
        'conflict',
        'The thread has a running run. Wait for it, or run `garyx thread stop`.',
      );
    }
    if (!isHere && (workspace_dir !== undefined || sandboxed === false)) {
      throw new GaryxError(
        'conflict',
        `The thread's folder is on the node ${node_id}. Send it this request.`,
      );
    }
    const next = agent_id ?? thread.agent_id;
    if (sandboxed === false && agents.find(next)?.sandbox) {
      throw new GaryxError(
        'conflict',
        `The agent ${next} always runs in a sandbox. Give the thread another agent too, or set agents.${next}.sandbox to false.`,
      );
    }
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

  async #dispose(thread: StoredThread): Promise<DeletedThread> {
    const removed = await this.#remove(thread);
    return {
      thread_id: thread.thread_id,
      kept_workspace_dir: removed ? null : thread.workspace_dir,
    };
  }

  /** Removes what is left of deleted threads, as after a crash. */
  async finishDeleting(signal: AbortSignal): Promise<void> {
    for (const site of await this.deps.store.threads.deleted()) {
      if (!signal.aborted) await this.#remove(site, signal);
    }
  }

  /** Another node has deleted this thread, which may have left something here before it moved. */
  async cleanUpAfter(threadId: string): Promise<void> {
    await this.#release(threadId);
    await this.deps.workspaces.discard({
      thread_id: threadId,
      workspace_kind: 'private',
      worktree: null,
    });
  }

  /** Lets go of the thread's provider session, and says how to resume it by hand. */
  async handOver(threadId: string): Promise<TerminalCommand> {
    const { journal, config, cluster, agents, providers, sessions, workspaces } = this.deps;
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

    const agent = agents.forThread(thread);
    const provider = await providers[agent.provider_type]();
    if (!provider.terminalArgs) {
      throw new GaryxError(
        'conflict',
        `The agent ${thread.agent_id} has no session that a terminal can open. Use \`garyx chat\`.`,
      );
    }
    const token = tokenFor(thread, agent);
    if (!token) {
      throw new GaryxError('conflict', 'The thread has no session yet. Send it a message first.');
    }
    await this.deps.attachments.lend(threadId);
    const isConfined = Boolean(sandboxOf(config.current, thread));
    // In a sandbox, `mcp serve` would find no token and no way to the gateway.
    const tools = isConfined ? undefined : serveEntry(this.deps.home, ['--thread', threadId]);
    const args = [...agent.args, ...provider.terminalArgs(token, agent, tools)];
    await workspaces.enter(thread, true).catch((error) => {
      throw error instanceof RunFailure ? new GaryxError('conflict', error.message) : error;
    });
    const cli = { command: agent.command, args };
    const cwd = thread.workspace_dir;
    if (!isConfined) return { ...cli, cwd };
    // A client that knows nothing of sandboxes runs the command as it stands.
    const open = [builtFile('../bin.js'), 'thread', 'open', threadId];
    return { command: process.execPath, args: open, cwd, confined: cli };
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

  /**
   * True if the workspace is gone. The thread's own row says where that is, so it goes last, and
   * only once the node that has the folder has seen to it.
   */
  async #remove(site: Site, signal?: AbortSignal): Promise<boolean> {
    const { store, journal, cluster, workspaces } = this.deps;
    const { thread_id, node_id, workspace_kind } = site;
    const isHere = node_id === null || node_id === cluster.nodeId;
    await this.#release(thread_id);
    const own = isHere ? site : ({ thread_id, workspace_kind: 'private', worktree: null } as const);
    const removed = await workspaces.discard(own);
    const keepSite =
      !isHere && workspace_kind !== 'folder' && Boolean(await store.nodes.get(node_id));
    await journal.inSlices((tx) => tx.threads.removeSlice(thread_id, { keepSite }), signal);
    return removed && isHere;
  }

  /** Ends and removes all that this gateway has of a deleted thread, but its workspace. */
  async #release(threadId: string): Promise<void> {
    const { sessions, upstreams, attachments } = this.deps;
    await Promise.all([sessions.discard(threadId), upstreams.releaseThread(threadId)]);
    await attachments.discardThread(threadId);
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

class CreatedMeanwhile extends Error {}

async function beginDeleting(tx: Transaction, threadId: string): Promise<StoredThread> {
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
