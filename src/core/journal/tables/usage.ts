import type { UsageQuery, UsageRow, UsageTotals } from '../../../protocol/usage.ts';

/** Both days are included. */
export interface UsageFilter {
  from: string;
  to: string;
  agent_id?: string;
  thread_id?: string;
}

export interface UsageTable {
  add(key: Record<'day' | 'agent_id' | 'thread_id', string>, amounts: UsageTotals): Promise<void>;
  total(filter: UsageFilter): Promise<UsageTotals>;
  grouped(filter: UsageFilter, by: UsageQuery['by']): Promise<UsageRow[]>;
}
