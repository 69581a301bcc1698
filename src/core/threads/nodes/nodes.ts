// The record of a team's nodes. Each start of a node is a term, and only the holder of the
// current term can write.
import { hostname } from 'node:os';
import type { Home } from '../../../config/home.ts';
import type { LiveConfig } from '../../../config/live.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import type { TeamNode, UpdateNode } from '../../../protocol/nodes.ts';
import type { Agents } from '../../agents/agents.ts';
import type { Journal, Transaction } from '../../journal/journal.ts';
import type { Tables } from '../../journal/store.ts';
import type { StoredNode } from '../../journal/tables/nodes.ts';
import type { RecoverRuns } from '../../runs/recovery.ts';

interface Dependencies {
  version: string;
  home: Home;
  config: LiveConfig;
  journal: Journal;
  agents: Agents;
  recoverRuns: RecoverRuns;
}

export class Nodes {
  constructor(private readonly deps: Dependencies) {}

  /** Begins a term, which ends the last. `hasTwin` if another of its name may be running. */
  async join(tx: Transaction, node_id: string, term: string, hasTwin: boolean): Promise<void> {
    const { version, home, config } = this.deps;
    const before = await tx.nodes.get(node_id);
    if (hasTwin && before?.state === 'up') {
      throw new GaryxError(
        'conflict',
        `The node "${node_id}" is up already, from ${before.origin}. ` +
          'Give this one another gateway.node_id, or stop that one.',
      );
    }
    await tx.nodes.save({
      ...this.#offer(),
      node_id,
      term,
      origin: this.#origin,
      version,
      state: 'up',
      draining: before?.draining ?? false,
      workspaces_dir: home.workspaces,
      timeout_seconds: config.current.gateway.node_timeout_seconds,
      joined_at: tx.now,
    });
  }

  /** Whether the node last ran on a machine of this name, from a home of this path. */
  ranHere(node: StoredNode | undefined): boolean {
    return node?.origin === this.#origin;
  }

  /** Tells the others what this node can run, if that has changed. */
  async advertise({ node_id, agents, folders, max_concurrent_runs }: StoredNode): Promise<void> {
    const offer = this.#offer();
    if (JSON.stringify(offer) === JSON.stringify({ agents, folders, max_concurrent_runs })) return;
    await this.deps.journal.commit((tx) => change(tx, node_id, offer));
  }

  async leave(nodeId: string): Promise<void> {
    await this.deps.journal.commit((tx) => change(tx, nodeId, { state: 'stopped' }));
  }

  /** Ends the term of a node that has gone silent, and its runs. False if it was already over. */
  evict({ node_id, term }: StoredNode): Promise<boolean> {
    return this.deps.journal.commit(async (tx) => {
      if ((await tx.nodes.get(node_id))?.term !== term) return false;
      await change(tx, node_id, { state: 'down', term: null });
      await this.deps.recoverRuns(tx, node_id);
      return true;
    });
  }

  update(nodeId: string, { draining }: UpdateNode): Promise<TeamNode> {
    return this.deps.journal.commit(async (tx) => {
      const node = await change(tx, nodeId, { draining });
      const waiting = draining ? [] : await tx.runs.waitingThreads(nodeId);
      for (const threadId of waiting) tx.signal('thread_placed', threadId);
      return { ...node, running: (await tx.runs.running(nodeId)).length };
    });
  }

  /** Its threads are then like those of any node that is down. */
  remove(nodeId: string): Promise<TeamNode> {
    return this.deps.journal.commit(async (tx) => {
      const node = await requireNode(tx, nodeId);
      if (node.state !== 'down') {
        const fix =
          node.state === 'up'
            ? 'Stop it, and wait until it is down.'
            : `Try again once it counts as down, about ${node.timeout_seconds} s after it stopped.`;
        throw new GaryxError('conflict', `The node ${nodeId} is ${node.state}. ${fix}`);
      }
      await tx.nodes.delete(nodeId);
      return { ...node, running: 0 };
    });
  }

  get #origin(): string {
    return `${hostname()}:${this.deps.home.root}`;
  }

  #offer() {
    const { agents, config } = this.deps;
    const ids = agents.status().flatMap(({ agent_id, installed }) => (installed ? agent_id : []));
    const folders = Object.fromEntries(ids.map((id) => [id, agents.get(id).workspace_dir]));
    return {
      agents: ids,
      folders,
      max_concurrent_runs: config.current.gateway.max_concurrent_runs,
    };
  }
}

export async function requireNode(tables: Tables, nodeId: string) {
  const node = await tables.nodes.get(nodeId);
  if (node) return node;
  const message = `There is no node "${nodeId}". In team mode, \`garyx status\` lists the nodes.`;
  throw new GaryxError('not_found', message);
}

async function change(tx: Transaction, nodeId: string, changes: Partial<StoredNode>) {
  const node = { ...(await requireNode(tx, nodeId)), ...changes };
  await tx.nodes.save(node);
  return node;
}
