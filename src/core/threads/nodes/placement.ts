// Which node of a team holds a thread. A thread stays where its workspace and its provider
// session are, until that node cannot run it.

import { isAbsolute } from 'node:path';
import { GaryxError } from '../../../protocol/errors.ts';
import type { MoveThread } from '../../../protocol/nodes.ts';
import type { Thread } from '../../../protocol/threads.ts';
import { folderWorkspace, privateWorkspace, type Workspace } from '../../files/places.ts';
import type { Journal, Transaction } from '../../journal/journal.ts';
import type { Store, Tables } from '../../journal/store.ts';
import type { LoadedNode, StoredNode } from '../../journal/tables/nodes.ts';
import type { StoredThread } from '../../journal/tables/threads.ts';
import { requireThread } from '../../runs/queue.ts';
import { requireNotRunning } from '../status.ts';
import { requireNode } from './nodes.ts';

type Remedy = (tx: Transaction) => Promise<void>;

export class Placement {
  #turn = 0;

  constructor(private readonly deps: { store: Store; journal: Journal }) {}

  async choose(tables: Tables, agentId: string): Promise<StoredNode | undefined> {
    return this.#pick(await nodesFor(tables, agentId));
  }

  move(threadId: string, { node_id, workspace_dir }: MoveThread): Promise<Thread> {
    return this.deps.journal.commit(async (tx) => {
      const thread = await requireThread(tx, threadId);
      const node = await requireNode(tx, node_id);
      requireAgentOn(node, thread.agent_id);
      requireNotRunning(thread);
      if (thread.node_id === node_id && workspace_dir === undefined) return thread;

      if (thread.workspace_kind === 'worktree' && workspace_dir === undefined) {
        const message = `A worktree stays on its node. Give a workspace folder on ${node_id}.`;
        throw new GaryxError('invalid_workspace', message);
      }
      const kept = thread.workspace_kind === 'folder' ? thread.workspace_dir : undefined;
      await relocate(tx, thread, node, workspaceOn(node, threadId, workspace_dir ?? kept));
      return requireThread(tx, threadId);
    });
  }

  /** Moves the threads that have work and no node to do it, or tells them why they must wait. */
  async rescueStranded(): Promise<void> {
    const { store, journal } = this.deps;
    for (const threadId of await store.nodes.strandedThreads()) {
      // Looking first keeps a thread that can only wait from taking the write lock each time.
      while (await this.#remedyFor(store, threadId)) {
        await journal.commit(async (tx) => (await this.#remedyFor(tx, threadId))?.(tx));
      }
    }
  }

  /** The nodes with room take turns. When none has any, the least busy one is chosen. */
  #pick(able: LoadedNode[]): StoredNode | undefined {
    const withRoom = able.filter((node) => loadOf(node) < 1);
    if (withRoom.length === 0) return able.sort((a, b) => loadOf(a) - loadOf(b))[0];
    return withRoom[this.#turn++ % withRoom.length];
  }

  async #remedyFor(tables: Tables, threadId: string): Promise<Remedy | undefined> {
    const thread = await tables.threads.get(threadId);
    if (!thread?.node_id || thread.status === 'running') return undefined;
    const home = await tables.nodes.get(thread.node_id);
    if (home && home.state !== 'down' && !home.draining) return undefined;

    const isPrivate = thread.workspace_kind === 'private';
    const able = isPrivate ? await nodesFor(tables, thread.agent_id) : [];
    if (able.length > 0) {
      return async (tx) => {
        const node = this.#pick(able);
        if (node) await relocate(tx, thread, node, workspaceOn(node, threadId));
      };
    }

    const untold = await tables.runs.queued(threadId, thread.told_to_wait_seq);
    if (untold.length === 0) return undefined;
    const state = home?.state === 'up' ? 'being drained' : 'down';
    const tie = isPrivate ? `no other has the agent ${thread.agent_id}` : 'holds its workspace';
    const message =
      `This run waits for the node ${thread.node_id}, which is ${state}, and ${tie}. ` +
      '`garyx thread move` takes the thread elsewhere.';
    return async (tx) => {
      for (const { run_id } of untold) {
        const notice = { code: 'waiting_for_node', message };
        await tx.record({ type: 'notice', thread_id: threadId, run_id, ...notice });
      }
      await tx.threads.update(threadId, { told_to_wait_seq: untold.at(-1)?.queued_seq });
    };
  }
}

/** A workspace on another machine, where a folder can only be checked once a run starts. */
export function workspaceOn(node: StoredNode, threadId: string, folder?: string): Workspace {
  if (folder === undefined) return privateWorkspace(node.workspaces_dir, threadId);
  if (isAbsolute(folder)) return folderWorkspace(folder);
  const message = `The workspace "${folder}" must be an absolute path on ${node.node_id}.`;
  throw new GaryxError('invalid_workspace', message);
}

export function requireAgentOn({ node_id, agents }: StoredNode, agentId: string): void {
  if (agents.includes(agentId)) return;
  const message = `The node ${node_id} has no agent "${agentId}". It has ${agents.join(', ')}.`;
  throw new GaryxError('unknown_agent', message);
}

async function nodesFor(tables: Tables, agentId: string): Promise<LoadedNode[]> {
  return (await tables.nodes.list()).filter(
    (node) => node.state === 'up' && !node.draining && node.agents.includes(agentId),
  );
}

function loadOf({ running, waiting, max_concurrent_runs }: LoadedNode): number {
  return (running + waiting) / max_concurrent_runs;
}

async function relocate(tx: Transaction, thread: StoredThread, to: StoredNode, place: Workspace) {
  const { thread_id } = thread;
  const { node_id } = to;
  await tx.threads.update(thread_id, {
    node_id,
    ...place,
    worktree_due: false,
    session: null,
    told_to_wait_seq: 0,
  });
  const message =
    `The thread moved from the node ${thread.node_id} to ${node_id}, and continues from its ` +
    `stored history. Files in ${thread.workspace_dir} did not move with it.`;
  const [next] = await tx.runs.queued(thread_id);
  const run_id = next?.run_id ?? null;
  await tx.record({ type: 'notice', thread_id, run_id, code: 'thread_moved', message });
  tx.signal('thread_moved', thread_id);
  tx.signal('thread_placed', thread_id);
}
