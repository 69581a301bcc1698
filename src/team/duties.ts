import { hash } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PgBoss } from 'pg-boss';
import type { Logger } from '../base/logger.ts';
import type { Duties } from '../core/journal/cluster.ts';

const DAY_SECONDS = 86_400;
const FOR_EVER = 2 ** 31 - 1;
const RETRY_MS = 1000;
/** The least that pg-boss takes. */
const SHORTEST_HEARTBEAT_SECONDS = 10;
/** NOTIFY wakes a worker at once. This covers the time in which its connection is down. */
const POLLING = { pollingIntervalSeconds: 1, notifyPollingIntervalSeconds: 1 };

/** A job keeps the time-out of the node that made it, and pg-boss changes none that is active. */
const SET_HEARTBEAT = 'update pgboss.job set heartbeat_seconds = $3 where name = $1 and id = $2';

/** A duty is one job that never completes. When its holder fails, another node gets the retry. */
export function sharedDuties(boss: PgBoss, timeoutSeconds: number, log: Logger): Duties {
  const options = {
    policy: 'exclusive',
    notify: true,
    retryLimit: FOR_EVER,
    expireInSeconds: 14 * DAY_SECONDS,
    // By then a holder that is cut off has given up by itself.
    heartbeatSeconds: Math.max(SHORTEST_HEARTBEAT_SECONDS, timeoutSeconds + 2),
  };

  return {
    hold(name, work) {
      const queue = `duties/${hash('sha256', name).slice(0, 32)}`;
      const released = new AbortController();
      let working = Promise.resolve();

      const serve = async (signal: AbortSignal) => {
        if (!signal.aborted) await Promise.all([work(signal), once(signal, 'abort')]);
      };
      const apply = async (): Promise<void> => {
        await boss.createQueue(queue, options);
        await boss.send(queue, { name });
        await boss.work(queue, { ...POLLING, heartbeatRefreshSeconds: 1 }, async ([job]) => {
          if (!job) return;
          await boss.getDb().executeSql(SET_HEARTBEAT, [queue, job.id, options.heartbeatSeconds]);
          working = working.then(() => serve(AbortSignal.any([job.signal, released.signal])));
          await working;
          throw new Error('The duty was given up.');
        });
      };
      const applied = (async () => {
        while (!released.signal.aborted) {
          try {
            return await apply();
          } catch (err) {
            log.warn({ err, duty: name }, 'A duty could not be applied for yet');
            await sleep(RETRY_MS);
          }
        }
      })();

      return async () => {
        // The worker stops first, or it would take the retry itself.
        const withdrawn = applied.then(() => boss.offWork(queue)).catch(() => {});
        released.abort();
        await working;
        await Promise.race([withdrawn, sleep(RETRY_MS, undefined, { ref: false })]);
      };
    },
  };
}
