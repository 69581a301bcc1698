// Empties the outbox of each URL in `gateway.notify`, in order, on whichever node has its duty.
// An entry is marked only once it is answered, so after a crash it goes again, under the same key.

import { unescape as percentDecoded } from 'node:querystring';
import { type Clock, DAY_MS, HOUR_MS, pause } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { NotifyTarget } from '../../config/schema/gateway.ts';
import { reasonOf, Unreachable } from '../../net/failure.ts';
import { Network } from '../../net/network.ts';
import { Lanes } from '../chat/lanes.ts';
import { progressOf } from '../chat/outbox/outbox.ts';
import type { Duties } from '../journal/cluster.ts';
import type { Journal } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { Outgoing, Progress } from '../journal/tables/chats.ts';
import { addressOf } from './targets.ts';

const TIMEOUT_MS = 30_000;
/** The store is also looked at unasked, since a signal from another node can be missed. */
const SWEEP_MS = 30_000;
const MAX_UNKNOWN_ATTEMPTS = 5;
const LONGEST_RETRY_AFTER_MS = HOUR_MS;
/** These say that nothing was done, and that it may work later. */
const PASSING = [408, 425, 429, 502, 503];

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  duties: Duties;
  clock: Clock;
  log: Logger;
}

interface Attempt {
  outcome: 'sent' | 'refused' | 'passing' | 'unknown';
  error: string | null;
  retryAfterMs?: number;
}

export class Posters {
  readonly #releases = new Map<string, () => Promise<void>>();
  #lastChange = Promise.resolve();
  #isRunning = false;

  constructor(private readonly deps: Dependencies) {}

  start(): Promise<void> {
    this.#isRunning = true;
    this.deps.config.onChange(() => void this.#followConfig());
    return this.#followConfig();
  }

  stop(): Promise<void> {
    this.#isRunning = false;
    return this.#followConfig();
  }

  /** The config's URLs, by their accounts in the outbox. */
  #targets(): Map<string, NotifyTarget> {
    const targets = this.deps.config.current.gateway.notify.filter(({ url }) => url);
    return new Map(targets.map((target) => [addressOf(target).account, target]));
  }

  #followConfig(): Promise<void> {
    this.#lastChange = this.#lastChange.then(async () => {
      const wanted = this.#isRunning ? [...this.#targets().keys()] : [];
      for (const [account, release] of this.#releases) {
        if (!wanted.includes(account) && this.#releases.delete(account)) await release();
      }
      for (const account of wanted.filter((one) => !this.#releases.has(one))) {
        const release = this.deps.duties.hold(account, (signal) => this.#serve(account, signal));
        this.#releases.set(account, release);
      }
    });
    return this.#lastChange;
  }

  async #serve(account: string, signal: AbortSignal): Promise<void> {
    const { journal, config, clock, log } = this.deps;
    const network = new Network(config.env);
    const step = (room: string) => this.#postNext(account, room, network, signal);
    const lanes = new Lanes(step, { clock, log, signal });
    const wake = () => lanes.wake('url');
    const unsubscribe = journal.broadcast.onSignal('outbox', (one) => one === account && wake());
    while (!signal.aborted) {
      wake();
      await pause(clock, SWEEP_MS, signal);
    }
    unsubscribe();
    await lanes.settled();
    network.close();
  }

  /** It throws if the entry is to be tried again after a wait. */
  async #postNext(account: string, room: string, network: Network, signal: AbortSignal) {
    const { store, journal, clock, log } = this.deps;
    const target = this.#targets().get(account);
    const outgoing = target && (await store.outbox.next(account, room));
    const content = outgoing && (await store.outbox.content(outgoing.delivery_id));
    if (!target || !outgoing || content?.kind !== 'text') return false;

    const { delivery_id, thread_id, run_id } = outgoing;
    const attempt = await post(network, target, delivery_id, content.text, signal);
    if (signal.aborted && attempt.outcome !== 'sent') return false;
    const progress = progressAfter(outgoing, attempt, clock.now());
    await journal.commit((tx) => tx.outbox.update(delivery_id, progress));
    if (progress.status === 'sent') return true;

    const message = `An alert to the URL ${account} was not delivered. ${attempt.error}`;
    if (progress.status === 'pending') {
      if (attempt.retryAfterMs) await pause(clock, attempt.retryAfterMs, signal);
      throw new Error(message);
    }
    log.warn({ delivery_id }, message);
    if (thread_id) {
      journal.notice({ threadId: thread_id, runId: run_id }, 'delivery_failed', message);
    }
    return true;
  }
}

/** No error names the URL or repeats the answer, since either may hold the secret. */
async function post(
  network: Network,
  { url = '', headers }: NotifyTarget,
  key: string,
  body: string,
  stopped: AbortSignal,
): Promise<Attempt> {
  const address = new URL(url);
  const { username, password } = address;
  const login = Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64');
  const request = new AbortController();
  const cancel = () => request.abort(new DOMException('', 'TimeoutError'));
  const timer = setTimeout(cancel, TIMEOUT_MS);
  stopped.addEventListener('abort', cancel);
  try {
    const response = await network.request(address, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'idempotency-key': key,
        ...((username || password) && { authorization: `Basic ${login}` }),
        ...headers,
      },
      body,
      signal: request.signal,
    });
    response.body.destroy();
    const { status } = response;
    if (status >= 200 && status < 300) return { outcome: 'sent', error: null };
    const error = `It answered with HTTP ${status}.`;
    if (!PASSING.includes(status)) return { outcome: status < 500 ? 'refused' : 'unknown', error };
    const asked = Number(response.header('retry-after')) * 1000 || 0;
    return { outcome: 'passing', error, retryAfterMs: Math.min(asked, LONGEST_RETRY_AFTER_MS) };
  } catch (error) {
    return error instanceof Unreachable
      ? { outcome: 'passing', error: `It could not be reached (${error.message}).` }
      : { outcome: 'unknown', error: `It did not answer (${reasonOf(error)}).` };
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener('abort', cancel);
  }
}

function progressAfter(outgoing: Outgoing, { outcome, error }: Attempt, now: number): Progress {
  const unknown_attempts = outgoing.unknown_attempts + Number(outcome === 'unknown');
  const isStale = now - Date.parse(outgoing.created_at) > DAY_MS;
  const statuses = {
    sent: 'sent',
    refused: 'failed',
    passing: isStale ? 'failed' : 'pending',
    unknown: unknown_attempts >= MAX_UNKNOWN_ATTEMPTS ? 'unknown' : 'pending',
  } as const;
  return { ...progressOf(outgoing), status: statuses[outcome], unknown_attempts, error };
}
