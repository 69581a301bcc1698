import type { BudgetStatus, UsageTotals } from '../../../src/protocol/usage.ts';
import { formatCost, formatCount, tokensOf } from '../lib/format.ts';

export interface Measure {
  label: string;
  of(totals: UsageTotals): number;
  format(amount: number): string;
}

/** What each kind of budget counts. */
export const MEASURES: Record<BudgetStatus['name'], Measure> = {
  runs_per_day: { label: 'Runs', of: ({ runs }) => runs, format: formatCount },
  tokens_per_day: { label: 'Tokens', of: tokensOf, format: formatCount },
  usd_per_day: { label: 'Cost', of: ({ cost_usd }) => cost_usd, format: formatCost },
  searches_per_day: { label: 'Searches', of: ({ searches }) => searches, format: formatCount },
};

/** The gateway warns at four fifths of a budget too. */
export function toneAt(used: number, limit: number | undefined): string {
  if (limit === undefined || used < limit * 0.8) return 'busy';
  return used < limit ? 'warning' : 'bad';
}
