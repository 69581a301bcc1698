// Passes on the approvals that nobody is watching. An open window proves nothing at night, so one
// that somebody may be looking at gets a minute. An approval ends with its process, as these timers do.

import { type Clock, pause } from '../../base/clock.ts';
import type { Logger } from '../../base/logger.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Approval } from '../../protocol/approvals.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import { describeApproval } from '../../protocol/words/questions.ts';
import { chatFor } from '../chat/outbox/outbox.ts';
import type { Journal } from '../journal/journal.ts';
import type { Store } from '../journal/store.ts';
import type { Alerts } from './alerts.ts';

const PATIENCE_MS = 60_000;

type Ids = Pick<Approval, 'approval_id' | 'thread_id' | 'run_id'>;

interface Dependencies {
  alerts: Alerts;
  store: Store;
  journal: Journal;
  config: LiveConfig;
  clock: Clock;
  log: Logger;
}

export function passOnUnanswered({ alerts, store, journal, config, clock, log }: Dependencies) {
  const waiting = new Map<string, AbortController>();

  async function passOn({ approval_id, thread_id, run_id }: Ids, answered: AbortSignal) {
    // A client of `mcp serve` has no run, and somebody is sitting at it.
    const run = await store.runs.get(run_id);
    const chat = await chatFor(store, thread_id, run);
    if (chat || !run || ORIGINS[run.origin].hasAsker) {
      const lifeMs = config.current.gateway.approval_timeout_seconds * 1000;
      await pause(clock, Math.min(PATIENCE_MS, lifeMs / 2), answered);
    }
    if (answered.aborted) return;
    await journal.commit(async (tx) => {
      const approval = await tx.approvals.get(approval_id);
      if (approval?.status !== 'pending') return;
      const text = textOf(approval, alerts.when(approval.expires_at, tx.now));
      const ids = { approval_id, thread_id, run_id, automation_id: run?.automation_id ?? null };
      await alerts.ask(tx, approval, { kind: 'approval', text, ...ids }, chat);
    });
  }

  journal.broadcast.onAny((event, source) => {
    if (event.type === 'approval_resolved') waiting.get(event.approval_id)?.abort();
    if (event.type !== 'approval_requested' || source !== 'here' || !event.run_id) return;
    if (!alerts.hasTargets) return;
    const { approval_id, thread_id, run_id } = event;
    const answered = new AbortController();
    waiting.set(approval_id, answered);
    passOn({ approval_id, thread_id, run_id }, answered.signal)
      .catch((err) => log.error({ err, approval_id }, 'An approval could not be passed on'))
      .finally(() => waiting.delete(approval_id));
  });
}

function textOf(approval: Approval, expiry: string): string {
  const need = approval.questions ? 'An answer is needed' : 'Approval is needed';
  return `${need}: ${describeApproval(approval)}\nIt expires at ${expiry}.`;
}
