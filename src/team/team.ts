// A gateway as one node of a team.
//
// Every node runs the whole core on one Postgres, and none leads. A thread lives on one node, where
// its workspace and its CLI's session are. Any node can queue a run on it; only its own starts one.
// Writes take turns under one lock (store/postgres), which gives all commits one order.
//
// This folder adds what separate machines lack:
// - bulletins.ts carries each transaction's events and signals to the other nodes, in that order.
//   That is also how a node hears that one of its threads has a run to start.
// - duties.ts hands each duty, such as a chat account, to one holder.
// - heartbeats.ts says who has gone silent. Any node may evict one, which interrupts its runs.
// - lease.ts is the other half of that: a node that cannot confirm its term stops acting before
//   the others would evict it, and every write checks the term. It then starts afresh (rejoin.ts).
import { setTimeout as sleep } from 'node:timers/promises';
import { type DatabaseOptions, PgBoss } from 'pg-boss';
import { messageOf } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import type { Cluster, Duties, News } from '../core/journal/cluster.ts';
import type { Journal } from '../core/journal/journal.ts';
import type { Store } from '../core/journal/store.ts';
import type { StoredNode } from '../core/journal/tables/nodes.ts';
import { type Nodes, requireNode } from '../core/threads/nodes/nodes.ts';
import type { Placement } from '../core/threads/nodes/placement.ts';
import { Bulletins, CHANNEL } from './bulletins.ts';
import { sharedDuties } from './duties.ts';
import { HEARTBEAT_SECONDS, Heartbeats } from './heartbeats.ts';
import type { Lease } from './lease.ts';

const ROUND_MS = 1000;
const ROUNDS_BETWEEN_PRUNES = 60;
const CLOSE_WAIT_MS = 2000;
const DISCONNECT = `select pg_terminate_backend(pid) from pg_stat_activity
  where application_name = $1::name and datname = current_database() and usename = current_user`;

interface Dependencies {
  /** The settings of a node's connections, whose `application_name` tells them from others'. */
  connectionOf(nodeId: string): DatabaseOptions;
  store: Store;
  lease: Lease;
  log: Logger;
}

interface Core {
  journal: Journal;
  nodes: Nodes;
  placement: Placement;
}

export class Team implements Cluster {
  readonly nodeId: string;
  readonly lost: AbortSignal;
  readonly relay: Bulletins;
  readonly duties: Duties;
  readonly #boss: PgBoss;
  readonly #heartbeats: Heartbeats;
  readonly #closing = new AbortController();
  /** The faults that were logged lately. */
  readonly #reported = new Set<string>();
  #nodes: Nodes | undefined;
  #stopListening = async () => {};

  constructor(private readonly deps: Dependencies) {
    const { connectionOf, store, lease, log } = deps;
    this.nodeId = lease.nodeId;
    this.lost = lease.lost;
    this.#boss = new PgBoss({
      ...connectionOf(this.nodeId),
      max: 4,
      instanceName: this.nodeId,
      instanceHeartbeatSeconds: HEARTBEAT_SECONDS,
      useListenNotify: true,
      schedule: false,
      superviseIntervalSeconds: 2,
      monitorIntervalSeconds: 2,
      maintenanceIntervalSeconds: 600,
    }).on('error', (error) => this.#report(error));
    this.#heartbeats = new Heartbeats(this.#boss, lease);
    this.relay = new Bulletins(store, lease);
    this.duties = sharedDuties(this.#boss, lease.timeoutMs / 1000, log);
  }

  async join(core: Core): Promise<void> {
    const { journal, nodes } = core;
    const { store, lease } = this.deps;
    await this.#boss.start();
    // This home's lock is ours, so an earlier term from here is over, unless the machine is a copy.
    const hasTwin = nodes.ranHere(await store.nodes.get(this.nodeId))
      ? await this.#heartbeats.hasLiveTwin()
      : await this.#heartbeats.hasRecentTwin();
    lease.watch();
    await journal.commit(async (tx) => {
      await nodes.join(tx, this.nodeId, lease.term, hasTwin);
      const newest = await this.relay.newest(tx);
      tx.afterCommit(() => this.relay.readAfter(newest));
    });

    this.#nodes = nodes;
    const listener = await this.#boss.getDb().listen?.(
      CHANNEL,
      (payload) => this.#hear(journal, this.relay.hear(payload)),
      () => this.#catchUp(journal),
    );
    this.#stopListening = async () => listener?.close();
    void this.#makeRounds(() => this.#keepWatch(core));
    void this.#makeRounds((round) => this.#doChores(core, round));
  }

  isInForce(): boolean {
    return this.deps.lease.isInForce();
  }

  /** Asks for no more threads. Should this fail, the others find out by the silence. */
  async leave(): Promise<void> {
    await this.#nodes?.leave(this.nodeId).catch((error) => this.#report(error));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.deps.lease.stop();
    const closed = Promise.allSettled([
      this.#stopListening(),
      this.#boss.stop({ graceful: false }),
    ]);
    await Promise.race([closed, sleep(CLOSE_WAIT_MS, undefined, { ref: false })]);
  }

  async #makeRounds(work: (round: number) => Promise<void>): Promise<void> {
    const { signal } = this.#closing;
    for (let round = 0; !signal.aborted; round++) {
      await work(round).catch((error) => this.#report(error));
      await sleep(ROUND_MS, undefined, { signal }).catch(() => {});
    }
  }

  /** Waits for no write, since a frozen node can hold those up until it is disconnected here. */
  async #keepWatch({ journal, nodes }: Core): Promise<void> {
    const { store, lease, connectionOf } = this.deps;
    const { members } = await lease.confirmWith(async () => {
      const members = await store.nodes.list();
      return { members, term: members.find((node) => node.node_id === this.nodeId)?.term ?? null };
    });
    this.#catchUp(journal);
    for (const node of await this.#heartbeats.findDead(members)) {
      this.#evict(nodes, node).catch((error) => this.#report(error));
      // Postgres has no time-out for one that stops half way through sending a statement.
      await store.execute(DISCONNECT, [connectionOf(node.node_id).application_name]);
    }
  }

  async #doChores({ nodes, placement }: Core, round: number): Promise<void> {
    const own = await requireNode(this.deps.store, this.nodeId);
    await nodes.advertise(own);
    await placement.rescueStranded();
    if (round % ROUNDS_BETWEEN_PRUNES === 0) {
      await this.relay.prune();
      this.#reported.clear();
    }
  }

  #hear(journal: Journal, pages: AsyncIterable<News[]>): void {
    journal.hear(pages).catch((error) => this.#report(error));
  }

  /** For the notifications that were sent while this node was not listening. */
  #catchUp(journal: Journal): void {
    this.#hear(journal, this.relay.receive(this.deps.store));
  }

  async #evict(nodes: Nodes, node: StoredNode): Promise<void> {
    if (await nodes.evict(node)) this.deps.log.warn({}, `The node ${node.node_id} is down`);
  }

  /** An outage fails every poll in the same few ways, each of which is worth one line. */
  #report(err: unknown): void {
    const fault = messageOf(err);
    if (this.#reported.has(fault) || this.#closing.signal.aborted) return;
    this.#reported.add(fault);
    this.deps.log.warn({ err }, "The team's database failed a request");
  }
}
