// A node that has lost its place in a team does not repair its state: it stops whole, which ends
// its agents and grants, and starts afresh.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from './base/errors.ts';
import type { Logger } from './base/logger.ts';

const RETRY_MS = 1000;

export interface Term {
  /** Aborts when the node is out of its team. A gateway on its own has none. */
  lost?: AbortSignal;
  log: Logger;
  stop(options?: { hurry?: boolean }): Promise<void>;
}

/** Follows each term that is lost with a new one, until `stop` is called. */
export function keepRejoining<Running extends Term>(
  first: Running,
  startAgain: () => Promise<Running>,
) {
  let current = first;
  let isStopping = false;
  let rejoined = Promise.resolve();

  async function rejoin(): Promise<void> {
    const { log, lost } = current;
    log.error({ err: lost?.reason }, 'The node stops its runs, and will join again');
    await current.stop({ hurry: true }).catch(() => {});
    let lastReason: string | undefined;
    for (let attempt = 1; !isStopping; attempt++) {
      try {
        current = await startAgain();
        return watch();
      } catch (err) {
        const isNews = messageOf(err) !== lastReason;
        lastReason = messageOf(err);
        if (isNews || attempt % 60 === 1) log.warn({ err }, 'The node cannot join yet');
        await sleep(RETRY_MS);
      }
    }
  }

  function watch(): void {
    const onLoss = () => {
      rejoined = rejoin();
    };
    if (current.lost?.aborted) onLoss();
    else current.lost?.addEventListener('abort', onLoss);
  }

  watch();
  return {
    current: () => current,
    async stop(options?: { hurry?: boolean }) {
      isStopping = true;
      await rejoined;
      await current.stop(options).catch((error) => {
        if (!current.lost?.aborted) throw error;
      });
    },
  };
}
