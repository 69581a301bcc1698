import { totalTokens } from '../../../src/protocol/total-tokens.ts';
import type { BudgetStatus, UsageTotals } from '../../../src/protocol/usage.ts';
import { formatCost, formatCount, formatTime } from '../lib/format.ts';

export interface Measure {
  label: string;
  of(totals: UsageTotals): number;
  exactly(amount: number): string;
  /** For a chart's axis. */
  briefly(amount: number): string;
  isKnown?(totals: UsageTotals): boolean;
}

const COUNTED = { exactly: new Intl.NumberFormat('en').format, briefly: formatCount };
const DOLLARS = new Intl.NumberFormat('en', {
  style: 'currency',
  currency: 'USD',
  maximumFractionDigits: 4,
});

/** What each kind of budget counts. */
export const MEASURES: Record<BudgetStatus['name'], Measure> = {
  runs_per_day: { label: 'Runs', of: ({ runs }) => runs, ...COUNTED },
  tokens_per_day: { label: 'Tokens', of: totalTokens, ...COUNTED },
  usd_per_day: {
    label: 'Cost',
    of: ({ cost_usd }) => cost_usd,
    exactly: DOLLARS.format,
    briefly: formatCost,
    isKnown: ({ cost_usd, unpriced_runs }) => cost_usd > 0 || unpriced_runs === 0,
  },
  searches_per_day: { label: 'Searches', of: ({ searches }) => searches, ...COUNTED },
};

export function figureOf({ of, exactly, isKnown }: Measure, totals: UsageTotals): string {
  return isKnown?.(totals) === false ? 'Unknown' : exactly(of(totals));
}

export function isSpent({ used, limit }: BudgetStatus): boolean {
  return used >= limit;
}

export function describeSpent({ agent_id, name, used, limit }: BudgetStatus, resetsAt: string) {
  const { exactly } = MEASURES[name];
  const refused = name === 'searches_per_day' ? 'Searches' : 'Runs';
  const key = `${agent_id ? `agents.${agent_id}` : 'gateway'}.budget.${name}`;
  return {
    title: `${refused}${agent_id ? ` of ${agent_id}` : ''} are refused until ${formatTime(resetsAt)}`,
    detail: `Today's budget is spent: ${exactly(used)} of ${exactly(limit)}. To go on sooner, raise ${key} in garyx.json.`,
  };
}

/** The gateway warns at four fifths of a budget too. */
export function toneAt(used: number, limit: number | undefined): string {
  if (limit === undefined || used < limit * 0.8) return 'busy';
  return used < limit ? 'warning' : 'bad';
}
