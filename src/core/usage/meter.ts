import type { Usage } from '../../protocol/runs.ts';
import type { Transaction } from '../journal/journal.ts';
import type { RunIdentity } from '../tools/grants.ts';
import { type Budgets, NO_USAGE } from './budgets.ts';

/** Charges one run's usage as it is reported. What a failed write missed, the next one charges. */
export class Meter {
  readonly #startDay: string;
  #charged: Usage | null = null;

  constructor(
    private readonly identity: RunIdentity,
    private readonly budgets: Budgets,
  ) {
    this.#startDay = budgets.today().date;
  }

  /** `usage` is the run's total so far. */
  async settle(tx: Transaction, usage: Usage | null): Promise<void> {
    const before = this.#charged;
    if (!usage || usage === before) return;

    const since = (key: keyof Usage) => (usage[key] ?? 0) - (before?.[key] ?? 0);
    await this.budgets.charge(tx, this.identity, {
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
