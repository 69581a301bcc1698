import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { type Clock, DAY_MS } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import { isoTime } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Chore } from '../files/housekeeping.ts';
import type { Cluster } from '../journal/cluster.ts';
import type { Store } from '../journal/store.ts';
import type { Deletion } from './deletion.ts';

const BATCH = 100;

interface Dependencies {
  store: Store;
  config: LiveConfig;
  deletion: Deletion;
  cluster: Cluster;
  clock: Clock;
  log: Logger;
}

/**
 * Deletes the threads that have gone unused for longer than the config says to keep them. It looks
 * once a day, since each batch of deletions has the search index rewritten. A node deletes only its
 * own threads, whose workspaces it can reach.
 */
export function threadRetention(deps: Dependencies): Chore {
  const { store, config, deletion, cluster, clock, log } = deps;
  const keptDays = () => config.current.gateway.thread_retention_days;
  let lastLook = { days: 0, at: 0 };

  return async (signal) => {
    const days = keptDays();
    const now = clock.now();
    if (days === 0 || (days === lastLook.days && now < lastLook.at + DAY_MS)) return;
    const disuse = { since: isoTime(Math.max(0, now - days * DAY_MS)), nodeId: cluster.nodeId };

    for (let hasMore = true; hasMore; ) {
      const threadIds = await store.threads.unused(disuse, BATCH);
      for (const threadId of threadIds) {
        if (signal.aborted || keptDays() !== days) return;
        const deleted = await deletion.deleteIfUnused(threadId, disuse);
        if (deleted) log.info(deleted, `A thread was deleted after ${days} day(s) without use`);
        await nextLoopTurn();
      }
      hasMore = threadIds.length === BATCH;
    }
    lastLook = { days, at: now };
  };
}
