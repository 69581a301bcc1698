// What a chat hears of its thread: each run's reply, and the notices. A run's failure is told by
// `core/alerts`, in one message with what becomes of its work.

import { HOUR_MS } from '../../../base/clock.ts';
import type { Problem } from '../../../protocol/common.ts';
import type { ThreadEvent } from '../../../protocol/events.ts';
import { shortId } from '../../../protocol/ids.ts';
import { ORIGINS } from '../../../protocol/origins.ts';
import type { Run } from '../../../protocol/runs.ts';
import { summaryLine } from '../../../protocol/words/changes.ts';
import { FILE_WITHHELD } from '../../files/attachments/reply-files.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Content } from '../../journal/tables/chats.ts';
import { chatFor, enqueue, plain, previewRef, quiet } from './outbox.ts';
import { replyOf } from './reply.ts';
import { headed } from './subject.ts';

/** A notice that comes with every run, as of a broken server, is told once in this time. */
const NOTICE_REPEAT_MS = HOUR_MS;

/** A thread hears of these notices, but its chat does not. */
const UNTOLD_NOTICES = [
  // A failing delivery would feed on itself.
  'delivery_failed',
  'delivery_unknown',
  // The message about the run's failure says these too.
  'waiting_for_limit',
  'handed_over',
  // The reply itself says which of its files are missing.
  FILE_WITHHELD,
];

/** Queues what the event's chat should hear of it, if it has a chat. */
export async function tellChat(tx: Transaction, event: ThreadEvent): Promise<void> {
  const isNotice = event.type === 'notice' && !UNTOLD_NOTICES.includes(event.code);
  if (!isNotice && event.type !== 'run_ended') return;
  const { thread_id, run_id } = event;
  const run = run_id ? await tx.runs.get(run_id) : undefined;
  const to = await chatFor(tx, thread_id, run);
  if (!to) return;

  if (event.type === 'notice') {
    const ref = noticeRef(thread_id, event);
    const toldAt = (await tx.outbox.find(to.account, ref))?.created_at;
    if (toldAt && Date.parse(tx.now) - Date.parse(toldAt) < NOTICE_REPEAT_MS) return;
    const note = plain(await headed(tx, run, `Note: ${event.message}`));
    await enqueue(tx, to, note, { thread_id, run_id, ref });
  } else if (run) {
    for (const content of endingOf(run)) await enqueue(tx, to, content, { thread_id, run_id });
  }
}

/** Whether it was taken out of the queue, which nobody needs to be told. */
export function wasWithdrawn({ started_at, status }: Run): boolean {
  return !started_at && status === 'interrupted';
}

/** The cause of a retry may hold a request's id, which would make each one news. */
function noticeRef(threadId: string, { code, message }: Problem): string {
  const gist = code === 'retrying' ? code : message.slice(0, 300);
  return `notice ${threadId} ${JSON.stringify(gist)}`;
}

function* endingOf(run: Run): Generator<Content> {
  const { run_id, origin, error, changes, silent, joined_run_id } = run;
  if (silent || joined_run_id || wasWithdrawn(run)) return;
  const { hasAsker } = ORIGINS[origin];

  const reply = replyOf(run);
  yield* reply;
  if (hasAsker && !error && reply.length === 0) yield plain('The run ended without a reply.');
  if (changes) yield quiet(`${summaryLine(changes)} /diff ${shortId(run_id)} shows it.`);
  if (hasAsker) yield { kind: 'amend', target: previewRef(run_id), text: null };
}
