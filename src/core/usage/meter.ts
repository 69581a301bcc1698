import type { Clock } from '../../base/clock.ts';
import type { Problem } from '../../protocol/common.ts';
import type { LiveEvent } from '../../protocol/events.ts';
import type { Usage } from '../../protocol/runs.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { RunIdentity } from '../tools/grants.ts';
import { type Budgets, NO_USAGE } from './budgets.ts';

const RECHECK_MS = 1000;

export interface MeterDependencies {
  store: Store;
  journal: Journal;
  budgets: Budgets;
  clock: Clock;
}

/** Charges one run's usage as it is reported, and says when a budget is used up. */
export class Meter {
  readonly #startDay: string;
  #charged: Usage | null = null;
  #spentBudget: Problem | undefined;

  constructor(
    private readonly identity: RunIdentity,
    private readonly deps: MeterDependencies,
  ) {
    this.#startDay = deps.budgets.today().date;
  }

  /** `usage` is the run's total so far. What a failed write missed, the next one charges. */
  async update(tx: Transaction, usage: Usage | null): Promise<void> {
    await this.#charge(tx, usage);
    this.#spentBudget = await this.deps.budgets.stopReason(tx, this.identity.agentId);
  }

  /**
   * Calls back when a tool starts although a budget is used up, until the result is called. A run
   * that calls no more tools ends by itself, and its reply has been paid for.
   */
  enforce(onSpent: (problem: Problem) => void): () => void {
    const { store, journal, budgets, clock } = this.deps;
    const { threadId, agentId } = this.identity;
    const report = (spent: Problem | undefined) => spent && onSpent(spent);
    let checkedAt = clock.now();
    const onEvent = ({ type }: LiveEvent) => {
      if (type !== 'tool_started') return;
      report(this.#spentBudget);
      // Other runs use up the same budgets.
      if (Math.abs(clock.now() - checkedAt) < RECHECK_MS) return;
      checkedAt = clock.now();
      budgets.stopReason(store, agentId).then(report, () => {});
    };
    return journal.broadcast.onThread(threadId, onEvent, () => {});
  }

  async #charge(tx: Transaction, usage: Usage | null): Promise<void> {
    const before = this.#charged;
    if (!usage || usage === before) return;

    const since = (key: keyof Usage) => (usage[key] ?? 0) - (before?.[key] ?? 0);
    await this.deps.budgets.charge(tx, this.identity, {
      input_tokens: since('input_tokens'),
      output_tokens: since('output_tokens'),
      cache_read_tokens: since('cache_read_tokens'),
      cache_write_tokens: since('cache_write_tokens'),
      cost_usd: since('cost_usd'),
    });

    const isFirstPrice = usage.cost_usd !== null && (before?.cost_usd ?? null) === null;
    if (isFirstPrice) {
      const { agentId, threadId } = this.identity;
      const row = { day: this.#startDay, agent_id: agentId, thread_id: threadId };
      await tx.usage.add(row, { ...NO_USAGE, unpriced_runs: -1 });
    }
    tx.afterCommit(() => {
      this.#charged = usage;
    });
  }
}
