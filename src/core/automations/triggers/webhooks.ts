// An automation that somebody else's server starts. Its secret opens this one thing. Checking a
// signature takes the secret itself, so it is stored whole, and is hidden wherever else it turns up.

import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { type Clock, DAY_MS } from '../../../base/clock.ts';
import { matchesGlob } from '../../../base/glob.ts';
import type { Logger } from '../../../base/logger.ts';
import { parseJson } from '../../../base/raw-json.ts';
import { oneLine } from '../../../base/text.ts';
import { Turns } from '../../../base/turns.ts';
import type { LiveConfig } from '../../../config/live.ts';
import type { Activity, WebhookReceipt } from '../../../protocol/automations.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { fieldAt, textOf } from '../../../protocol/json/fields.ts';
import { MAX_PAGE_SIZE } from '../../../protocol/limits.ts';
import { pagesOf } from '../../../protocol/pages.ts';
import type { Journal, Transaction } from '../../journal/journal.ts';
import { receiptFor } from '../../journal/receipts.ts';
import type { Store } from '../../journal/store.ts';
import type { StoredAutomation } from '../../journal/tables/automations.ts';
import { type AutomationRuns, ChangedMeanwhile, type Firing } from '../automation-runs.ts';

const MOST_IN_A_MINUTE = 60;
const MOST_QUEUED = 100;
const MINUTE_MS = 60_000;
/** GitHub offers to deliver again for three days. */
const KEY_LIFETIME_MS = 7 * DAY_MS;
const OCCASION = { scheduled_for: null, missed: 0, trigger: 'webhook' } as const;

export interface Delivery {
  bearer?: string;
  /** `sha256=`, and the HMAC of `bytes` in hexadecimal. */
  signature?: string;
  bytes: Buffer;
  /** What the bytes say, once any form around it is taken off. */
  text: string;
  key?: string;
  /** GitHub's name for what happened. */
  event?: string;
}

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  automationRuns: AutomationRuns;
  clock: Clock;
  log: Logger;
}

export function newWebhookSecret(tx: Transaction, automationId: string): string {
  const secret = randomBytes(32).toString('base64url');
  tx.redactor.add(secret);
  tx.signal('webhook_secret_made', automationId);
  return secret;
}

export class Webhooks {
  /** One at a time, an automation's deliveries keep their order and limits. */
  readonly #turns = new Turns();

  constructor(private readonly deps: Dependencies) {}

  /** Call it before any message is taken. A damaged automation does not keep the gateway down. */
  async hideStoredSecrets(): Promise<void> {
    const { store, config, log } = this.deps;
    const pages = pagesOf((cursor) => store.automations.list({ cursor, limit: MAX_PAGE_SIZE }));
    try {
      for await (const { automations } of pages) {
        for (const { webhook_secret = '' } of automations) config.redactor.add(webhook_secret);
      }
    } catch (err) {
      log.error({ err }, "The webhooks' secrets could not be read, and so may not be hidden");
    }
  }

  /** For a secret that another node has made. */
  async hideSecretOf(automationId: string): Promise<void> {
    const automation = await this.deps.store.automations.get(automationId);
    this.deps.config.redactor.add(automation?.webhook_secret ?? '');
  }

  /** Resolves once the run is stored. A rejection means that the sender should try again. */
  async receive(automationId: string, delivery: Delivery): Promise<WebhookReceipt> {
    await this.#authenticate(automationId, delivery);
    return this.#turns.take(automationId, () => this.#take(automationId, delivery));
  }

  /** A caller without the secret does not learn whether there is such an automation. */
  async #authenticate(automationId: string, delivery: Delivery): Promise<StoredAutomation> {
    const automation = await this.deps.store.automations.get(automationId);
    if (automation?.webhook_secret && provesSecret(delivery, automation.webhook_secret)) {
      // A delivery may come before the news of the node that made it.
      this.deps.config.redactor.add(automation.webhook_secret);
      return automation;
    }
    throw new GaryxError(
      'unauthorized',
      'The secret or the address is wrong. `garyx automation update <id> --new-secret` shows ' +
        'the address with a new secret.',
    );
  }

  async #take(automationId: string, delivery: Delivery): Promise<WebhookReceipt> {
    const { journal, automationRuns } = this.deps;
    const { key, text, event } = delivery;
    const automation = await this.#authenticate(automationId, delivery);
    const receipt = key && receiptFor<WebhookReceipt>(automationId, key, text, KEY_LIFETIME_MS);
    const earlier = receipt && (await journal.commit(receipt.find));
    if (earlier) return earlier;

    const objection = whyIgnored(automation, delivery);
    if (objection) return { outcome: 'ignored', message: objection, thread_id: null, run_id: null };
    if (automation.paused) {
      throw await this.#refuse(automation, new GaryxError('conflict', 'The automation is paused.'));
    }
    const excess = await this.#excess(automationId);
    if (excess) throw await this.#refuse(automation, new GaryxError('limit_reached', excess));

    const firing: Firing = {
      occasion: OCCASION,
      payload: { cause: 'its webhook got a delivery', text, attributes: { event } },
      async spend(tx, _current, activity) {
        if (!receipt || activity.outcome !== 'queued') return {};
        // Another node may have been sent the same delivery.
        if (await receipt.find(tx).catch(() => true)) throw new ChangedMeanwhile();
        await receipt.save(tx, receiptOf(activity));
        return {};
      },
    };
    const activity = await automationRuns.fire(automation, firing);
    if (!activity) return this.#take(automationId, delivery);
    if (activity.outcome === 'queued') return receiptOf(activity);
    // The cause may name the user's folders, which are none of the sender's business.
    const message = 'No run could be queued. `garyx automation activity <id>` gives the cause.';
    throw new GaryxError('unavailable', message);
  }

  async #excess(automationId: string): Promise<string | undefined> {
    const { store, clock } = this.deps;
    if ((await store.automations.countQueued(automationId)) >= MOST_QUEUED) {
      return `The automation has reached its limit of ${MOST_QUEUED} queued runs.`;
    }
    const { activity } = await store.automations.activity(automationId, {
      limit: MOST_IN_A_MINUTE,
    });
    const oldest = activity[MOST_IN_A_MINUTE - 1];
    if (!oldest || clock.now() - Date.parse(oldest.at) >= MINUTE_MS) return undefined;
    return `The automation has reached its limit of ${MOST_IN_A_MINUTE} deliveries a minute.`;
  }

  /** A flood of refusals is one entry, or it would push everything else out of the activity. */
  async #refuse(automation: StoredAutomation, cause: GaryxError): Promise<GaryxError> {
    const { store, automationRuns } = this.deps;
    const message = `${cause.message} Deliveries are refused, and can be sent again later.`;
    const { activity } = await store.automations.activity(automation.automation_id, { limit: 1 });
    if (activity[0]?.message !== message) {
      const outcome = automation.paused ? 'skipped' : 'failed';
      const firing = { occasion: OCCASION, spend: async () => ({}) };
      await automationRuns.note(automation, firing, { outcome, message });
    }
    return new GaryxError(cause.code, message);
  }
}

function provesSecret({ bearer, signature, bytes }: Delivery, secret: string): boolean {
  const same = (given: string, expected: string) =>
    timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));
  if (bearer && same(bearer, secret)) return true;
  const signed = () => `sha256=${createHmac('sha256', secret).update(bytes).digest('hex')}`;
  return signature !== undefined && same(signature.toLowerCase(), signed());
}

/** Why the delivery is not one that the automation wants, if it is not. */
function whyIgnored({ schedule }: StoredAutomation, { event, text }: Delivery): string | undefined {
  if (event === 'ping') return 'The address and the secret work. A ping starts no run.';
  const conditions = schedule.kind === 'webhook' ? Object.entries(schedule.when ?? {}) : [];
  if (conditions.length === 0) return undefined;
  let payload: unknown;
  try {
    payload = parseJson(text);
  } catch {
    throw new GaryxError('invalid_request', 'This webhook has a filter, so send it JSON.');
  }
  for (const [path, wanted] of conditions) {
    const found = textOf(fieldAt(payload, path));
    if (found === undefined) return `The filter needs text, a number or a boolean at ${path}.`;
    if (![wanted].flat().some((one) => matchesGlob(String(one), found))) {
      return `The filter does not take ${path} "${oneLine(found, 100)}".`;
    }
  }
  return undefined;
}

function receiptOf({ thread_id, run_id }: Activity): WebhookReceipt {
  return { outcome: 'queued', message: null, thread_id, run_id };
}
