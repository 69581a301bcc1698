import { once } from 'node:events';
import type { Logger } from '../../base/logger.ts';
import type { LiveConfig } from '../../config/live.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { LiveEvent } from '../../protocol/events.ts';
import { newId, shortId } from '../../protocol/ids.ts';
import { ALL_SERVERS, type ConnectionEvent } from '../../protocol/mcp-connections.ts';
import type { ToolLoading } from '../../protocol/mcp-servers.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import type { Agents } from '../agents/agents.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import { cancelApprovals } from '../tools/approvals/records.ts';
import type { Grants, MintedGrant } from '../tools/grants.ts';
import type { ToolCalls } from '../tools/tool-calls.ts';
import type { UpstreamSelection, Upstreams } from '../tools/upstreams.ts';

/** Where a connection works. */
export interface Seat {
  threadId: string;
  agentId: string;
  workspaceDir: string;
  /** Why that is not the folder which was asked for. */
  warning?: string;
  /** For a thread that is the client's own, and may not exist yet. */
  makeThread?(tx: Transaction): Promise<void>;
  leave?(): Promise<void>;
}

interface Terms extends Seat {
  client: string;
  sender: string | null;
  server: string;
  toolLoading: ToolLoading;
}

export interface ConnectionDependencies {
  agents: Agents;
  journal: Journal;
  config: LiveConfig;
  cluster: Cluster;
  grants: Grants;
  toolCalls: ToolCalls;
  upstreams: Upstreams;
  log: Logger;
}

/** One client's grant, from its connecting until its calls are all on record. */
export class ClientConnection {
  readonly #firstServers: UpstreamSelection;
  readonly #minted: MintedGrant;
  readonly #told = new Set<string>();
  #enrolled: Promise<void> | undefined;
  #ended: Promise<void> | undefined;

  constructor(
    private readonly terms: Terms,
    private readonly send: (event: ConnectionEvent) => void,
    private readonly deps: ConnectionDependencies,
  ) {
    const { threadId, agentId, workspaceDir, client, sender, toolLoading, makeThread } = terms;
    this.#firstServers = this.#selectServers();
    this.#minted = deps.grants.mint({
      threadId,
      runId: newId('connection'),
      agentId,
      channel: `mcp:${client}`,
      sender,
      workspaceDir,
      servers: [],
      toolLoading,
      onToolsListed() {},
      client: {
        isApart: makeThread !== undefined,
        enrol: () => this.#enrol(),
        tell: (message) => this.#tell(message),
      },
    });
  }

  async lastUntil(signal: AbortSignal): Promise<void> {
    const { journal, config } = this.deps;
    const { grant, token, revoke } = this.#minted;
    const path = `/mcp/${grant.threadId}/${grant.runId}/${encodeURIComponent(this.terms.server)}`;
    this.send({ type: 'granted', path, token });
    if (this.terms.warning) this.#tell(this.terms.warning);
    this.#take(this.#firstServers);

    const stopFollowing = config.onChange(() => this.#followConfig());
    const stopHearing = journal.broadcast.onThread(grant.threadId, (it) => this.#hear(it), revoke);
    signal.addEventListener('abort', revoke);
    if (!signal.aborted) await once(grant.signal, 'abort');
    stopFollowing();
    stopHearing();
    await this.end();
  }

  end(): Promise<void> {
    this.#ended ??= this.#close().catch((err) => {
      // The next start finds it as a crash would have left it.
      this.deps.log.warn({ err }, "A client's leaving could not be stored");
    });
    return this.#ended;
  }

  async #close(): Promise<void> {
    const { grant, revoke } = this.#minted;
    revoke();
    await this.deps.toolCalls.settled(grant);
    if (!this.#enrolled) return;
    await this.deps.journal.commit(async (tx) => {
      await cancelApprovals(tx, grant.threadId, grant.runId);
      await tx.connections.delete(grant.runId);
    });
  }

  /** An editor stays open for days, so its servers follow the config. */
  #followConfig(): void {
    try {
      this.#take(this.#selectServers());
    } catch {
      // The client connects again, and is told the reason for as long as it holds.
      this.#minted.revoke();
    }
  }

  /** It throws if the config lacks the agent, or the one server that was asked for. */
  #selectServers(): UpstreamSelection {
    const { agents, upstreams } = this.deps;
    const { agentId, server, workspaceDir } = this.terms;
    const given = agents.get(agentId).mcp_servers;
    if (server === ALL_SERVERS) return upstreams.select(given, workspaceDir);

    const selection = upstreams.select([server], workspaceDir);
    const isGiven = given?.includes(server) ?? true;
    if (isGiven && selection.brokered.length > 0) return selection;
    const obstacle = isGiven ? 'is switched off, or is "direct"' : `is not given to ${agentId}`;
    const problem = selection.unavailable[0] ?? `The MCP server "${server}" ${obstacle}.`;
    throw new GaryxError('not_found', `${problem} See \`garyx mcp list\`.`);
  }

  #take({ brokered, direct, unavailable }: UpstreamSelection): void {
    const { grant } = this.#minted;
    grant.servers = brokered;
    this.deps.upstreams.reserve(grant);
    for (const reason of unavailable) this.#tell(reason);
    for (const name of Object.keys(direct)) {
      this.#tell(`The MCP server "${name}" is "direct", so it is not offered here.`);
    }
  }

  #enrol(): Promise<void> {
    const { journal, cluster } = this.deps;
    const { threadId: thread_id, runId: run_id, agentId, channel, sender } = this.#minted.grant;
    this.#enrolled ??= journal
      .commit(async (tx) => {
        await this.terms.makeThread?.(tx);
        const message = `${this.terms.client} is calling tools through \`garyx mcp serve\`, as the agent ${agentId}.`;
        const notice = { type: 'notice', code: 'client_connected', message } as const;
        const queued_seq = await tx.record({ ...notice, thread_id, run_id });
        const connection = { thread_id, run_id, agent_id: agentId, channel, sender, queued_seq };
        await tx.connections.insert(connection, cluster.nodeId);
        await tx.threads.markActive(thread_id);
      })
      .catch((error) => {
        this.#enrolled = undefined;
        throw error;
      });
    return this.#enrolled;
  }

  #hear(event: LiveEvent): void {
    if (event.type !== 'approval_requested' || event.run_id !== this.#minted.grant.runId) return;
    const answer = `garyx approval allow ${shortId(event.approval_id)}`;
    const message = `${qualifiedName(event)} waits for approval: \`${answer}\`, or use the console.`;
    this.send({ type: 'notice', message });
  }

  #tell(message: string): void {
    if (!this.#told.has(message)) this.send({ type: 'notice', message });
    this.#told.add(message);
  }
}
