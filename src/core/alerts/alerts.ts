// Tells the chats and URLs of `gateway.notify` what a person who is away should know.
//
// An alert is put in the outbox in the transaction of its cause, so a crash cannot part them. Each
// place gets it once, under a line that says which thread and automation it is about. If the same
// comes again soon it is only counted, and the count is told afterwards.

import { hash } from 'node:crypto';
import type { Logger } from '../../base/logger.ts';
import { formatDuration, isoTime, oneLine, truncate } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { AlertKind } from '../../protocol/alerts.ts';
import type { Approval } from '../../protocol/approvals.ts';
import type { ChatAddress } from '../../protocol/runs.ts';
import { askIn } from '../chat/approvals/approvals.ts';
import { roomOf } from '../chat/channel.ts';
import { enqueue, MAX_UNSENT, plain } from '../chat/outbox/outbox.ts';
import { subjectOf } from '../chat/outbox/subject.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { DueWork } from '../journal/scheduler.ts';
import type { Store } from '../journal/store.ts';
import type { Alert, Repeat } from '../journal/tables/alerts.ts';
import { timezoneOf } from '../usage/calendar.ts';
import { addressOf, isUrl } from './targets.ts';

/** Just under an hour, so that an hourly automation is not folded by a second's chance. */
const FOLD_MS = 55 * 60_000;
const POSTED_LENGTH = 16_000;
const QUOTED_LENGTH = 800;
const SWEEP_BATCH = 100;

interface Options {
  /** Alerts of one kind and subject that have this in common are repeats. By default, the text. */
  gist?: string;
  /** It has one cause and one fix, so it is a repeat whichever thread runs into it. */
  isShared?: boolean;
  /** The chat that the matter belongs to. It is told whatever `gateway.notify` says. */
  alsoTo?: ChatAddress;
  /** A chat that has heard of it by other means. */
  notTo?: ChatAddress;
}

export class Alerts {
  constructor(private readonly deps: { config: LiveConfig; log: Logger }) {}

  get hasTargets(): boolean {
    return this.deps.config.current.gateway.notify.length > 0;
  }

  async raise(tx: Transaction, given: Alert, options: Options = {}): Promise<void> {
    const alert = { ...given, text: tx.redactor.text(given.text) };
    const { gist = alert.text, isShared, alsoTo, notTo } = options;
    const subject = alert.automation_id ?? alert.thread_id;
    // In its own chat, one automation's trouble never stands for another's.
    if (alsoTo) await this.#fold(tx, alsoTo, alert, subject, gist);
    for (const to of this.#targets(alert.kind, alsoTo ?? notTo)) {
      await this.#fold(tx, to, alert, isShared ? null : subject, gist);
    }
  }

  /** A chat gets its buttons, and a URL its id. Each needs an answer, so none is folded. */
  async ask(tx: Transaction, approval: Approval, alert: Alert, notTo?: ChatAddress): Promise<void> {
    for (const to of this.#targets(alert.kind, notTo)) {
      if (isUrl(to)) await this.#send(tx, to, { ...alert, text: tx.redactor.text(alert.text) });
      else await askIn(tx, to, approval, (await subjectOf(tx, alert)).heading);
    }
  }

  /** The scheduler's work of telling each count when its time has come. */
  countsDue(store: Store, journal: Journal, now: () => number): DueWork {
    return async () => {
      const [first] = await store.repeats.soonest(1);
      const dueAt = first && Date.parse(first.folded_until);
      if (dueAt === undefined || dueAt > now()) return dueAt;
      await journal.commit((tx) => this.#tellCounts(tx));
      return now();
    };
  }

  /** A time as a person reads it on a phone, such as "2027-03-01 06:00 Europe/Prague, in 2 h". */
  when(time: string, now: string): string {
    const timeZone = timezoneOf(this.deps.config.current);
    // Swedish writes a date and a time as ISO 8601 does.
    const format = { timeZone, dateStyle: 'short', timeStyle: 'short' } as const;
    const wait = formatDuration(Date.parse(time) - Date.parse(now));
    return `${new Date(time).toLocaleString('sv', format)} ${timeZone}, in ${wait}`;
  }

  #targets(kind: AlertKind, except?: ChatAddress): ChatAddress[] {
    const keyOf = ({ account, chat }: ChatAddress) => `${account} ${chat}`;
    const wanting = this.deps.config.current.gateway.notify.filter(
      ({ on }) => on?.includes(kind) ?? true,
    );
    const targets = new Map(wanting.map(addressOf).map((to) => [keyOf(to), to]));
    if (except) {
      targets.delete(keyOf(except));
      // What was said in a topic was said in its room too.
      targets.delete(keyOf({ ...except, chat: roomOf(except.chat) }));
    }
    return [...targets.values()];
  }

  async #fold(
    tx: Transaction,
    to: ChatAddress,
    alert: Alert,
    subject: string | null,
    gist: string,
  ) {
    const key = hash('sha256', JSON.stringify([to.account, to.chat, alert.kind, subject, gist]));
    const last = { ...alert, text: truncate(alert.text, QUOTED_LENGTH), markdown: false };
    const earlier = await tx.repeats.get(key);
    if (earlier && isFolding(earlier, tx.now)) {
      return tx.repeats.save({ ...earlier, count: earlier.count + 1, last });
    }
    await beginFolding(tx, { key, subject, to, last });
    await this.#send(tx, to, alert);
  }

  /** Trouble that lasts is told once an hour. After a quiet hour, the next is news again. */
  async #tellCounts(tx: Transaction): Promise<void> {
    for (const repeat of await tx.repeats.soonest(SWEEP_BATCH)) {
      const { key, to, count, last, told_at, folded_until } = repeat;
      if (folded_until > tx.now) return;
      if (count === 0) {
        await tx.repeats.delete(key);
        continue;
      }
      const times = count === 1 ? 'once more' : `${count} more times`;
      const span = formatDuration(Date.parse(tx.now) - Date.parse(told_at));
      const text = `The same happened ${times} in the last ${span}. The last time:\n${last.text}`;
      await beginFolding(tx, repeat);
      await this.#send(tx, to, { ...last, text });
    }
  }

  async #send(tx: Transaction, to: ChatAddress, alert: Alert): Promise<void> {
    const { markdown, text, ...facts } = alert;
    const { kind, thread_id, run_id } = facts;
    if ((await tx.outbox.countUnsent(to.account)) >= MAX_UNSENT) {
      const message = `An alert was dropped, since ${to.account} has ${MAX_UNSENT} unsent messages`;
      return this.deps.log.warn({ kind, thread_id, run_id }, message);
    }
    const { heading, ...names } = await subjectOf(tx, alert);
    const whole = heading ? `${heading}\n${text}` : text;
    const extras = { thread_id, run_id };
    if (isUrl(to)) {
      const shown = truncate(whole, POSTED_LENGTH);
      const body = JSON.stringify({ text: shown, ...facts, ...names, at: tx.now });
      await enqueue(tx, to, plain(body), { ...extras, summary: oneLine(shown, 120) });
    } else if (markdown) {
      // A title is anybody's text, and in a code span it is only that.
      const span = `\`${heading.replaceAll('`', "'")}\``;
      await enqueue(tx, to, { kind: 'text', text: `${span}\n\n${text}`, markdown }, extras);
    } else {
      await enqueue(tx, to, plain(whole), extras);
    }
  }
}

/** A clock that was set back must not silence an alert until it has caught up. */
function isFolding({ told_at, folded_until, count }: Repeat, now: string): boolean {
  return told_at <= now && (now < folded_until || count > 0);
}

async function beginFolding(
  tx: Transaction,
  repeat: Pick<Repeat, 'key' | 'subject' | 'to' | 'last'>,
): Promise<void> {
  const folded_until = isoTime(Date.parse(tx.now) + FOLD_MS);
  await tx.repeats.save({ ...repeat, count: 0, told_at: tx.now, folded_until });
  tx.signal('due', folded_until);
}
