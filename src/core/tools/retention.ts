import { type Clock, DAY_MS } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Journal } from '../journal/journal.ts';
import { type DueWork, hourly } from '../journal/scheduler.ts';

/** Small enough that no other write waits long behind it. */
const PRUNE_BATCH = 1000;

/** Deletes the audit rows which are older than the config says to keep. */
export function auditRetention(journal: Journal, config: LiveConfig, clock: Clock): DueWork {
  return hourly(clock, async (now) => {
    const days = config.current.gateway.audit_retention_days;
    const cutoff = isoTime(Math.max(0, now - days * DAY_MS));
    const pruned = days && (await journal.commit((tx) => tx.toolCalls.prune(cutoff, PRUNE_BATCH)));
    return { hasMore: pruned > 0 };
  });
}
