import type { Usage } from '../../protocol/runs.ts';
import { NO_USAGE, usageSince } from '../usage.ts';
import type { ModelUsage } from './messages.ts';

/** A session's running totals by model. Unlike a result's `usage`, they count subagents and compaction. */
export class ClaudeTotals {
  readonly #byModel = new Map<string, Usage>();

  /** Takes newer totals, and gives what each model has used since the last. */
  advance(models: ModelUsage): Usage[] {
    return Object.entries(models).flatMap(([name, model]) => {
      const total = {
        input_tokens: model.inputTokens,
        output_tokens: model.outputTokens,
        cache_read_tokens: model.cacheReadInputTokens,
        cache_write_tokens: model.cacheCreationInputTokens,
        cost_usd: model.costUSD,
      };
      const used = usageSince(this.#byModel.get(name) ?? NO_USAGE, total);
      this.#byModel.set(name, total);
      if (!Object.values(used).some(Boolean)) return [];
      // For a model that it does not know, Claude Code gives the price of another.
      return model.costBasis === 'unknown' ? { ...used, cost_usd: null } : used;
    });
  }
}
