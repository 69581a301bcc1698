import type { Clock } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Journal } from './journal.ts';
import type { DueWork } from './scheduler.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const CHAT_RETENTION_MS = 30 * DAY_MS;
/** Small enough that no other write waits long behind it. */
const PRUNE_BATCH = 1000;

/** Hourly work that deletes the audit rows which are older than the config says to keep. */
export function auditRetention(journal: Journal, config: LiveConfig, clock: Clock): DueWork {
  let dueAt = 0;
  return async () => {
    const now = clock.now();
    if (now < dueAt) return dueAt;

    const days = config.current.gateway.audit_retention_days;
    const cutoff = isoTime(Math.max(0, now - days * DAY_MS));
    const pruned = days && (await journal.commit((tx) => tx.toolCalls.prune(cutoff, PRUNE_BATCH)));
    dueAt = pruned ? now : now + HOUR_MS;
    return dueAt;
  };
}

/** Hourly work that forgets old chat messages' keys, old deliveries and expired pairing codes. */
export function chatRetention(journal: Journal, clock: Clock): DueWork {
  let dueAt = 0;
  return async () => {
    const now = clock.now();
    if (now < dueAt) return dueAt;

    const cutoff = isoTime(now - CHAT_RETENTION_MS);
    await journal.commit(async (tx) => {
      await tx.inbox.prune(cutoff);
      await tx.outbox.prune(cutoff);
      await tx.pairings.prune(tx.now);
    });
    dueAt = now + HOUR_MS;
    return dueAt;
  };
}
