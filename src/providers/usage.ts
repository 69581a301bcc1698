import type { Usage } from '../protocol/runs.ts';

export const NO_USAGE: Usage = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  cost_usd: null,
};

/** What a running total has grown by. One that fell was reset, so all of it is new. */
export function usageSince(before: Usage, total: Usage): Usage {
  const growth = (from: number, to: number) => (to < from ? to : to - from);
  const dollars = total.cost_usd === null ? null : growth(before.cost_usd ?? 0, total.cost_usd);
  return {
    input_tokens: growth(before.input_tokens, total.input_tokens),
    output_tokens: growth(before.output_tokens, total.output_tokens),
    cache_read_tokens: growth(before.cache_read_tokens, total.cache_read_tokens),
    cache_write_tokens: growth(before.cache_write_tokens, total.cache_write_tokens),
    // Subtraction leaves floating-point dust.
    cost_usd: dollars === null ? null : Number(dollars.toFixed(10)),
  };
}
