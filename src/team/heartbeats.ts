// What pg-boss's heartbeats say of the nodes. Each beats under its node's name.
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Instance, PgBoss } from 'pg-boss';
import type { StoredNode } from '../core/journal/tables/nodes.ts';
import type { Lease } from './lease.ts';

export const HEARTBEAT_SECONDS = 1;
const HEARTBEAT_MS = HEARTBEAT_SECONDS * 1000;
/** pg-boss takes an instance for live until it has missed three beats. */
const FADING_MS = 3.5 * HEARTBEAT_MS;
const FADING_CHECK_MS = 200;
const PAGE_SIZE = 500;

export class Heartbeats {
  /** For each term that has no heartbeat, since when this node has seen it so. */
  #silentSince = new Map<string, number>();
  #lastLookAt = 0;

  constructor(
    private readonly boss: PgBoss,
    private readonly lease: Lease,
  ) {}

  /** Silence counts only while this node can hear: after an outage, every node looks silent. */
  async findDead(members: readonly StoredNode[]): Promise<StoredNode[]> {
    const alive = new Set(
      (await this.#instances()).flatMap(({ live, name }) => (live ? name : [])),
    );
    const now = performance.now();
    const hasKeptWatch = now - this.#lastLookAt < this.lease.timeoutMs / 2;
    const earlier = hasKeptWatch ? this.#silentSince : undefined;
    this.#lastLookAt = now;
    this.#silentSince = new Map();

    return members.filter(({ node_id, term, timeout_seconds }) => {
      if (!term || alive.has(node_id) || node_id === this.lease.nodeId) return false;
      const since = earlier?.get(term) ?? now;
      this.#silentSince.set(term, since);
      return now - since >= timeout_seconds * 1000;
    });
  }

  /** Whether another of this name was heard of so lately that it may not have given up yet. */
  async hasRecentTwin(): Promise<boolean> {
    const times = (await this.#namesakes()).map(({ heartbeatOn }) => heartbeatOn.getTime());
    // Times are the database's: the newest heartbeat of this name is as good as now.
    const [own = 0, other = Number.NEGATIVE_INFINITY] = times.sort((a, b) => b - a);
    return own - other < this.lease.timeoutMs + 2 * HEARTBEAT_MS;
  }

  /** Whether another process of this name goes on beating, which one that was killed does not. */
  async hasLiveTwin(): Promise<boolean> {
    const isTwin = ({ live, host, pid }: Instance) =>
      live && (pid !== process.pid || host !== hostname());
    const fadedAt = performance.now() + FADING_MS;
    for (;;) {
      const isLastLook = performance.now() > fadedAt;
      const isBeating = (await this.#namesakes()).some(isTwin);
      if (!isBeating || isLastLook) return isBeating;
      await sleep(FADING_CHECK_MS);
    }
  }

  async #namesakes(): Promise<Instance[]> {
    const all = await this.#instances();
    return all.filter(({ name, stoppedOn }) => name === this.lease.nodeId && !stoppedOn);
  }

  async #instances(): Promise<Instance[]> {
    const all: Instance[] = [];
    for (;;) {
      const page = await this.boss.getInstances({ after: all.at(-1)?.id, limit: PAGE_SIZE });
      all.push(...page);
      if (page.length < PAGE_SIZE) return all;
    }
  }
}
