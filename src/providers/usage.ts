import type { Usage } from '../protocol/runs.ts';

export const NO_USAGE: Usage = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  cost_usd: null,
};

/** What a running total has grown by. One that fell was reset, so all of it is new. */
const growth = (from: number, to: number) => (to < from ? to : to - from);

export function dollarsSince(before: number | null | undefined, total: number | null) {
  // Subtraction leaves floating-point dust.
  return total === null ? null : Number(growth(before ?? 0, total).toFixed(10));
}

export function usageSince(before: Usage, total: Usage): Usage {
  return {
    input_tokens: growth(before.input_tokens, total.input_tokens),
    output_tokens: growth(before.output_tokens, total.output_tokens),
    cache_read_tokens: growth(before.cache_read_tokens, total.cache_read_tokens),
    cache_write_tokens: growth(before.cache_write_tokens, total.cache_write_tokens),
    cost_usd: dollarsSince(before.cost_usd, total.cost_usd),
  };
}
