import * as z from 'zod';
import { Time } from './common.ts';

export const UsageTotals = z.object({
  runs: z.int(),
  input_tokens: z.int(),
  output_tokens: z.int(),
  cache_read_tokens: z.int(),
  cache_write_tokens: z.int(),
  cost_usd: z.number().describe('Only what the CLIs reported: see `unpriced_runs`.'),
  unpriced_runs: z.int().describe('The runs whose cost is unknown, and so not in `cost_usd`.'),
  searches: z.int(),
});
export type UsageTotals = z.infer<typeof UsageTotals>;

export const UsageQuery = z.object({
  by: z.enum(['day', 'agent', 'thread']).default('day'),
  days: z.coerce.number<number>().int().min(1).max(1000).default(7).describe('Ending today.'),
  agent_id: z.string().optional(),
  thread_id: z.string().optional(),
});
export type UsageQuery = z.infer<typeof UsageQuery>;

export const UsageRow = UsageTotals.extend({
  key: z.string().describe('The day as YYYY-MM-DD, the agent id or the thread id.'),
});
export type UsageRow = z.infer<typeof UsageRow>;

export const BudgetStatus = z.object({
  agent_id: z.string().nullable().describe('Null for a budget of the whole gateway.'),
  name: z.enum(['runs_per_day', 'tokens_per_day', 'usd_per_day', 'searches_per_day']),
  limit: z.number(),
  used: z.number(),
});
export type BudgetStatus = z.infer<typeof BudgetStatus>;

export const UsageReport = z
  .object({
    from: z.iso.date(),
    to: z.iso.date(),
    timezone: z.string(),
    usage: z.array(UsageRow).describe('Days in order; else the 1,000 that used most tokens.'),
    total: UsageTotals,
    budgets: z.array(BudgetStatus).describe("Every budget, with today's use."),
    resets_at: Time,
  })
  .meta({ id: 'UsageReport' });
export type UsageReport = z.infer<typeof UsageReport>;
