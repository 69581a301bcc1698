// Idempotency for the requests that make no run. A message's key is kept with its run instead.
import { hash } from 'node:crypto';
import { DAY_MS } from '../../base/clock.ts';
import { isoTime } from '../../base/text.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Transaction } from './journal.ts';

const LIFETIME_MS = DAY_MS;

export function keyReused(key: string | null, what: string): GaryxError {
  const message = `The idempotency key "${key}" was used for a different ${what}. Use a new key.`;
  return new GaryxError('conflict', message);
}

/** The reply to `request`, under a key that need only be unique within `scope`. */
export function receiptFor<Reply>(
  scope: string,
  key: string,
  request: unknown,
  keptMs = LIFETIME_MS,
) {
  const name = `${scope} ${key}`;
  const request_sha256 = hash('sha256', JSON.stringify(request));
  return {
    /** Rejects if the key came with another request. */
    async find(tx: Transaction): Promise<Reply | undefined> {
      await pruneReceipts(tx);
      const earlier = await tx.receipts.get<Reply>(name);
      const isOther = earlier?.request_sha256 && earlier.request_sha256 !== request_sha256;
      if (isOther) throw keyReused(key, 'request');
      return earlier?.reply;
    },
    save(tx: Transaction, reply: Reply) {
      // Pruning counts from this time, so one that is to be kept longer is dated ahead.
      const dated = isoTime(Date.parse(tx.now) + keptMs - LIFETIME_MS);
      return tx.receipts.save(name, { request_sha256, reply }, dated);
    },
  };
}

export function pruneReceipts(tx: Transaction): Promise<void> {
  return tx.receipts.prune(isoTime(Date.parse(tx.now) - LIFETIME_MS));
}
