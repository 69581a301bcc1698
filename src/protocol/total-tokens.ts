import type { Usage } from './runs.ts';

/** The tokens that a budget counts and a person is shown, cached ones included. */
export function totalTokens(usage: Omit<Usage, 'cost_usd'>): number {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = usage;
  return input_tokens + output_tokens + cache_read_tokens + cache_write_tokens;
}
