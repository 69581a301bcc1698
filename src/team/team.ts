// A gateway as one node of a team. pg-boss says who is alive, and carries the calls and duties.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Instance, PgBoss } from 'pg-boss';
import type { Cluster, News } from '../core/cluster.ts';
import type { Duties } from '../core/duties.ts';
import type { Journal } from '../core/journal.ts';
import type { Logger } from '../core/logger.ts';
import type { Nodes } from '../core/nodes.ts';
import type { Placement } from '../core/placement.ts';
import type { Store, StoredNode } from '../core/store.ts';
import { messageOf } from '../protocol/errors.ts';
import { Bulletins, CHANNEL } from './bulletins.ts';
import { RunCalls, sharedDuties } from './jobs.ts';
import type { Standing } from './standing.ts';

const ROUND_MS = 1000;
const ROUNDS_BETWEEN_SWEEPS = 10;
const ROUNDS_BETWEEN_PRUNES = 60;
const PAGE_SIZE = 500;
const CLOSE_WAIT_MS = 2000;

interface Dependencies {
  url: string;
  store: Store;
  standing: Standing;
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
  readonly #calls: RunCalls;
  readonly #closing = new AbortController();
  /** For each term that pg-boss has no heartbeat of, since when this node has seen it so. */
  #silentSince = new Map<string, number>();
  #lastLookAt = 0;
  #lastFault = '';
  #nodes: Nodes | undefined;
  #onWork = (_threadId: string) => {};
  #stopListening = async () => {};

  constructor(private readonly deps: Dependencies) {
    const { url, store, standing, log } = deps;
    this.nodeId = standing.nodeId;
    this.lost = standing.lost;
    this.#boss = new PgBoss({
      connectionString: url,
      max: 4,
      instanceName: this.nodeId,
      instanceHeartbeatSeconds: 1,
      useListenNotify: true,
      schedule: false,
      superviseIntervalSeconds: 2,
      monitorIntervalSeconds: 2,
      maintenanceIntervalSeconds: 600,
    }).on('error', (error) => this.#report(error));
    this.#calls = new RunCalls(this.#boss);
    this.relay = new Bulletins(store, standing, (tables, news) => this.#calls.send(tables, news));
    this.duties = sharedDuties(this.#boss, standing.timeoutMs / 1000, log);
  }

  async join(core: Core): Promise<void> {
    const { journal, nodes } = core;
    const { standing } = this.deps;
    await this.#boss.start();
    await this.#calls.open(this.nodeId);
    const hasTwin = await this.#hasTwin();
    standing.watch();
    await journal.commit(async (tx) => {
      await nodes.join(tx, this.nodeId, standing.term, hasTwin);
      const newest = await this.relay.newest(tx);
      tx.afterCommit(() => this.relay.readAfter(newest));
    });

    this.#nodes = nodes;
    const listener = await this.#boss.getDb().listen?.(
      CHANNEL,
      (payload) => this.#hear(journal, () => this.relay.hear(payload)),
      () => this.#catchUp(journal),
    );
    this.#stopListening = async () => listener?.close();
    void this.#makeRounds(core);
  }

  isInForce(): boolean {
    return this.deps.standing.isInForce();
  }

  onWork(listener: (threadId: string) => void): Promise<void> {
    this.#onWork = listener;
    return this.#calls.take(this.nodeId, listener);
  }

  /** Asks for no more threads. Should this fail, the others find out by the silence. */
  async leave(): Promise<void> {
    await this.#nodes?.leave(this.nodeId).catch((error) => this.#report(error));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.deps.standing.stop();
    const closed = Promise.allSettled([
      this.#stopListening(),
      this.#boss.stop({ graceful: false }),
    ]);
    await Promise.race([closed, sleep(CLOSE_WAIT_MS, undefined, { ref: false })]);
  }

  async #makeRounds({ journal, nodes, placement }: Core): Promise<void> {
    const { store, standing } = this.deps;
    const { signal } = this.#closing;
    for (let round = 0; !signal.aborted; round++) {
      try {
        // Not in the journal's turn, which a frozen node can hold up until Postgres drops it.
        const own = await standing.confirmWith(() => store.nodes.get(this.nodeId));
        this.#catchUp(journal);
        await nodes.advertise(own);
        const members = await store.nodes.list();
        for (const node of await this.#findDead(members)) await this.#evict(nodes, node);
        await placement.rescueStranded();
        if (round % ROUNDS_BETWEEN_SWEEPS === 0 && !own.draining) await this.#sweep();
        if (round % ROUNDS_BETWEEN_PRUNES === 0) await this.relay.prune();
      } catch (error) {
        this.#report(error);
      }
      await sleep(ROUND_MS, undefined, { signal }).catch(() => {});
    }
  }

  /** A job is lost if the connection breaks between its fetch and the answer. */
  async #sweep(): Promise<void> {
    const waiting = await this.deps.store.runs.waitingThreads(this.nodeId);
    for (const threadId of waiting) this.#onWork(threadId);
  }

  #hear(journal: Journal, read: () => Promise<News[]>): void {
    journal.hear(read).catch((error) => this.#report(error));
  }

  /** For the notifications that were sent while this node was not listening. */
  #catchUp(journal: Journal): void {
    this.#hear(journal, () => this.relay.receive(this.deps.store));
  }

  /** Silence counts only while this node can hear: after an outage, every node looks silent. */
  async #findDead(members: readonly StoredNode[]): Promise<StoredNode[]> {
    const alive = new Set(
      (await this.#instances()).flatMap(({ live, name }) => (live ? name : [])),
    );
    const now = performance.now();
    const hasKeptWatch = now - this.#lastLookAt < this.deps.standing.timeoutMs / 2;
    const earlier = hasKeptWatch ? this.#silentSince : undefined;
    this.#lastLookAt = now;
    this.#silentSince = new Map();

    return members.filter(({ node_id, term, timeout_seconds }) => {
      if (!term || alive.has(node_id) || node_id === this.nodeId) return false;
      const since = earlier?.get(term) ?? now;
      this.#silentSince.set(term, since);
      return now - since >= timeout_seconds * 1000;
    });
  }

  /** Times are the database's: the newest heartbeat of this name is as good as now. */
  async #hasTwin(): Promise<boolean> {
    const heartbeats = (await this.#instances())
      .filter(({ name, stoppedOn }) => name === this.nodeId && !stoppedOn)
      .map(({ heartbeatOn }) => heartbeatOn.getTime());
    const [own = 0, other = Number.NEGATIVE_INFINITY] = heartbeats.sort((a, b) => b - a);
    return own - other < this.deps.standing.timeoutMs + 2 * ROUND_MS;
  }

  async #instances(): Promise<Instance[]> {
    const all: Instance[] = [];
    for (;;) {
      const page = await this.#boss.getInstances({ after: all.at(-1)?.id, limit: PAGE_SIZE });
      all.push(...page);
      if (page.length < PAGE_SIZE) return all;
    }
  }

  async #evict(nodes: Nodes, node: StoredNode): Promise<void> {
    if (await nodes.evict(node)) this.deps.log.warn({}, `The node ${node.node_id} is down`);
  }

  /** An outage fails every poll in the same way, which is worth one line. */
  #report(err: unknown): void {
    const fault = messageOf(err);
    if (fault === this.#lastFault || this.#closing.signal.aborted) return;
    this.#lastFault = fault;
    this.deps.log.warn({ err }, "The team's database failed a request");
  }
}
