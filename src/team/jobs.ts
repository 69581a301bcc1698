// What pg-boss carries: the call to start a thread's next run, and the duties that one node holds.
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PgBoss } from 'pg-boss';
import type { Logger } from '../base/logger.ts';
import type { Duties, News } from '../core/journal/cluster.ts';
import type { Tables } from '../core/journal/store.ts';

const DAY_SECONDS = 86_400;
const FOR_EVER = 2 ** 31 - 1;
const RETRY_MS = 1000;
/** The least that pg-boss takes. */
const SHORTEST_HEARTBEAT_SECONDS = 10;
/** NOTIFY wakes a worker at once. This covers the time in which its connection is down. */
const POLLING = { pollingIntervalSeconds: 1, notifyPollingIntervalSeconds: 1 };

/** A node that is down needs no call: it looks through its threads when it comes back. */
const HOMES = `select thread_id, node_id from threads join nodes using (node_id)
  where thread_id = any($1) and term is not null`;

/**
 * A job means "look at this thread". The `runs` table owns the order and the rule of one run at a
 * time, so a job that comes twice, or late, does no harm.
 */
export class RunCalls {
  constructor(private readonly boss: PgBoss) {}

  async open(nodeId: string): Promise<void> {
    const options = { notify: true, retryLimit: 0, deleteAfterSeconds: 60 };
    await this.boss.createQueue(queueOf(nodeId), options);
  }

  async take(nodeId: string, listener: (threadId: string) => void): Promise<void> {
    const options = { ...POLLING, batchSize: 500, burstWhenBatchFull: true };
    await this.boss.work<{ threadId: string }>(queueOf(nodeId), options, async (jobs) => {
      for (const job of jobs) listener(job.data.threadId);
    });
  }

  /** Calls the node of each thread that `news` gives work, in the transaction of `tables`. */
  async send(tables: Tables, news: readonly News[]): Promise<void> {
    const db = {
      executeSql: async (text: string, values?: unknown[]) => ({
        rows: await tables.execute(text, values),
      }),
    };
    const threadIds = news.flatMap(threadWithWork);
    if (threadIds.length === 0) return;
    const homes = await tables.execute<{ thread_id: string; node_id: string }>(HOMES, [threadIds]);
    for (const { thread_id, node_id } of homes) {
      await this.boss.send(queueOf(node_id), { threadId: thread_id }, { db });
    }
  }
}

function queueOf(nodeId: string): string {
  return `runs/${nodeId}`;
}

function threadWithWork(news: News): string[] {
  if (!('type' in news)) return news.name === 'thread_placed' ? [news.subject] : [];
  return news.type === 'run_queued' ? [news.thread_id] : [];
}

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
