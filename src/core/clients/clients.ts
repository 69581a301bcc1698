// Clients that a person has started, such as an editor, which reach the broker through `mcp serve`.
//
// A connection gets a grant as a run does, and from there on its calls take the one path. It is no
// run, so it has no slot, no budget and no place in a queue. Its events go to a thread that is kept
// for that client in that folder.

import { hash } from 'node:crypto';
import { basename, dirname } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newId } from '../../protocol/ids.ts';
import {
  ALL_SERVERS,
  type ConnectClient,
  type ConnectionEvent,
} from '../../protocol/mcp-connections.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Workspaces } from '../files/workspaces.ts';
import type { Transaction } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import { requireThread } from '../runs/queue.ts';
import { ClientConnection, type ConnectionDependencies, type Seat } from './connection.ts';

/** The clients that load a tool's schema only when the model asks for it, by the names that they give. */
const DEFERRING_CLIENTS = ['claude-code', 'codex-mcp-client'];

interface Dependencies extends ConnectionDependencies {
  store: Store;
  workspaces: Workspaces;
}

export class Clients {
  readonly #open = new Set<ClientConnection>();
  /** The threads that a first call will make, by key, so that windows which open together share one. */
  readonly #planned = new Map<string, { threadId: string; seats: number }>();
  #isStopped = false;

  constructor(private readonly deps: Dependencies) {}

  /** Resolves once the connection has ended, which `signal` brings about. */
  async serve(
    request: ConnectClient,
    sender: string | null,
    send: (event: ConnectionEvent) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const client = request.client.replace(/[^\p{L}\p{N}._]+/gu, '-').slice(0, 64);
    if (client === BUILT_IN_SERVER) {
      const message = 'Garyx cannot be one of its own servers. Remove it with `garyx mcp remove`.';
      throw new GaryxError('invalid_request', message);
    }
    const seat = await (request.thread_id === undefined
      ? this.#seatApart(request, client, sender)
      : this.#seatIn(request.thread_id, request));
    try {
      const agent = this.deps.agents.get(seat.agentId);
      if (this.#isStopped) throw new GaryxError('unavailable', 'The gateway is stopping.');

      const asked = request.tool_loading ?? agent.tool_loading;
      const toolLoading = asked === 'auto' && DEFERRING_CLIENTS.includes(client) ? 'all' : asked;
      const { server = ALL_SERVERS } = request;
      const terms = { ...seat, client, sender, server, toolLoading };
      const connection = new ClientConnection(terms, send, this.deps);
      this.#open.add(connection);
      await connection.lastUntil(signal).finally(() => this.#open.delete(connection));
    } finally {
      await seat.leave?.();
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#open].map((connection) => connection.end()));
  }

  async #seatIn(threadId: string, { agent_id }: ConnectClient): Promise<Seat> {
    const thread = await requireThread(this.deps.store, threadId);
    if (thread.node_id !== this.deps.cluster.nodeId) {
      throw new GaryxError(
        'conflict',
        `The thread is on the node ${thread.node_id}. Connect there.`,
      );
    }
    const agentId = agent_id ?? thread.agent_id;
    return { threadId, agentId, workspaceDir: thread.workspace_dir };
  }

  /** A seat in the client's own thread, which is stored only once a call needs it. */
  async #seatApart(request: ConnectClient, client: string, sender: string | null): Promise<Seat> {
    const { store, agents, workspaces, cluster } = this.deps;
    const agentId = request.agent_id ?? agents.defaultId();
    const agent = agents.get(agentId);
    const { found, problem } = await this.#folderAt(request.workspace_dir);
    const folder = found ?? agent.workspace_dir;
    const key = hash('sha256', JSON.stringify([client, sender, agentId, folder, cluster.nodeId]));
    const known = await store.connections.threadOf(key);
    const plan = this.#planned.get(key) ?? { threadId: known ?? newId('thread'), seats: 0 };
    if (!known) this.#planned.set(key, plan);
    const dropPlan = () => this.#planned.get(key) === plan && this.#planned.delete(key);
    plan.seats++;
    const { threadId } = plan;
    const site = { thread_id: threadId, ...(await workspaces.create(threadId, folder)) };

    const makeThread = async (tx: Transaction) => {
      if (await tx.threads.get(threadId)) return;
      await tx.threads.insert({
        ...site,
        agent_id: agentId,
        title: folder ? `${client} in ${basename(folder)}` : client,
        sandboxed: Boolean(agent.sandbox),
        node_id: cluster.nodeId,
        created_at: tx.now,
      });
      await tx.connections.setThread(key, threadId);
      dropPlan();
    };
    const leave = async () => {
      if (--plan.seats > 0) return;
      dropPlan();
      if (!(await store.threads.get(threadId))) await workspaces.discard(site);
    };
    const workspaceDir = site.workspace_dir;
    const warning = problem && `${problem} Until then, the servers work in ${workspaceDir}.`;
    return { threadId, agentId, workspaceDir, warning, makeThread, leave };
  }

  /** Desktop apps start their servers in `/`, and a client may be on another machine. */
  async #folderAt(path: string | undefined): Promise<{ found?: string; problem?: string }> {
    if (path === undefined || dirname(path) === path) return {};
    return this.deps.workspaces.locate(path).then(
      (found) => ({ found }),
      (error) => ({ problem: messageOf(error) }),
    );
  }
}
