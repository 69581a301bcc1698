import { type Clock, DAY_MS } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import type { Journal } from '../journal/journal.ts';
import { pruneReceipts } from '../journal/receipts.ts';
import { type DueWork, hourly } from '../journal/scheduler.ts';

const KEPT_MS = 30 * DAY_MS;

/** Forgets the keys of old messages and commands, old deliveries and expired pairing codes. */
export function chatRetention(journal: Journal, clock: Clock): DueWork {
  return hourly(clock, (now) =>
    journal.commit(async (tx) => {
      const cutoff = isoTime(now - KEPT_MS);
      await tx.inbox.prune(cutoff);
      await tx.outbox.prune(cutoff);
      await pruneReceipts(tx);
      await tx.pairings.prune(tx.now);
      return { hasMore: false };
    }),
  );
}
