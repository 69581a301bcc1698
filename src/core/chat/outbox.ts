// What a chat is told. Each entry is written in the transaction of the event that causes it, so a
// crash cannot part them, and the node that holds the account sends it.

import { oneLine } from '../../base/text.ts';
import { summaryLine } from '../../protocol/change-words.ts';
import type { ThreadEvent } from '../../protocol/events.ts';
import { newId, shortId } from '../../protocol/ids.ts';
import { ORIGINS } from '../../protocol/origins.ts';
import type { ChatAddress, Run } from '../../protocol/runs.ts';
import { FILE_WITHHELD } from '../files/reply-files.ts';
import type { Content, Outgoing, Progress } from '../journal/chat-store.ts';
import type { Transaction } from '../journal/journal.ts';
import type { NewFile } from '../journal/store.ts';
import { roomOf } from './channel.ts';
import { currentAddress } from './moves.ts';
import { replyOf } from './reply.ts';
import { headed } from './subject.ts';

const SUMMARY_LENGTH = 120;
/** A notice that comes with every run, as of a broken server, is told once in this time. */
const NOTICE_REPEAT_MS = 3_600_000;

const UNTRIED: Progress = {
  status: 'pending',
  sent_parts: 0,
  message_id: null,
  unknown_attempts: 0,
  in_doubt: false,
  as_plain: false,
  error: null,
};

type Writer = Pick<Transaction, 'outbox' | 'chats' | 'now' | 'signal' | 'redactor'>;
type Reader = Pick<Transaction, 'runs' | 'bindings'>;
type Extras = Partial<
  Pick<Outgoing, 'thread_id' | 'run_id' | 'ref' | 'summary' | 'status' | 'message_id'>
>;
type Send = (content: Content, ref?: string) => Promise<unknown>;

export function plain(text: string): Content {
  return { kind: 'text', text, markdown: false };
}

export function previewRef(runId: string): string {
  return `preview ${runId}`;
}

/** The one way to a chat. Text loses its secrets here, and a file goes as it is. */
export async function enqueue(
  tx: Writer,
  to: ChatAddress,
  given: Content | null,
  extras: Extras = {},
): Promise<Outgoing> {
  const { account, chat } = await currentAddress(tx, to);
  const content = tx.redactor.record(given);
  const summary = summaryOf(content);
  const outgoing: Outgoing = {
    delivery_id: newId('delivery'),
    account,
    chat,
    room: roomOf(chat),
    summary: oneLine(summary.slice(0, 2 * SUMMARY_LENGTH), SUMMARY_LENGTH),
    thread_id: null,
    run_id: null,
    ref: null,
    ...UNTRIED,
    created_at: tx.now,
    ...extras,
  };
  await tx.outbox.add(outgoing, content);
  if (content) tx.signal('outbox', account);
  return outgoing;
}

function summaryOf(content: Content | null): string {
  if (content?.kind === 'file') return content.name;
  return content?.kind === 'text' ? content.text : '';
}

export async function enqueueFile(tx: Transaction, to: ChatAddress, file: NewFile, extras: Extras) {
  const { name, file_id } = file;
  const outgoing = await enqueue(tx, to, { kind: 'file', name, file_id }, extras);
  await tx.files.insert(file, { delivery_id: outgoing.delivery_id });
  return outgoing;
}

/** The chat that hears of a run, if any does. A message that came through the API is answered there. */
export async function chatFor(tx: Reader, threadId: string, run: Run | undefined) {
  const hasAsker = run && ORIGINS[run.origin].hasAsker;
  return run?.reply_to ?? (hasAsker ? undefined : await tx.bindings.chatOf(threadId));
}

/** Queues what the event's chat should hear of it, if it has a chat. */
export async function tellChat(tx: Transaction, event: ThreadEvent): Promise<void> {
  if (!isNews(event)) return;
  const { thread_id, run_id } = event;
  const run = run_id ? await tx.runs.get(run_id) : undefined;
  const to = await chatFor(tx, thread_id, run);
  if (!to) return;
  const send: Send = (content, ref) =>
    enqueue(tx, to, content, { thread_id, run_id, ref: ref ?? null });

  if (event.type === 'run_ended') {
    if (run) await tellEnding(run, send);
  } else {
    // The cause of a retry may hold a request's id, which would make each one news.
    const gist = event.code === 'retrying' ? event.code : event.message.slice(0, 300);
    const ref = `notice ${thread_id} ${JSON.stringify(gist)}`;
    const toldAt = (await tx.outbox.find(to.account, ref))?.created_at;
    const isRepeat = toldAt && Date.parse(tx.now) - Date.parse(toldAt) < NOTICE_REPEAT_MS;
    if (!isRepeat) await send(plain(await headed(tx, run, `Note: ${event.message}`)), ref);
  }
}

/** A thread hears of these, but its chat does not, or a failing delivery would feed on itself. */
const DELIVERY_NOTICES = ['delivery_failed', 'delivery_unknown'] as const;
export type DeliveryNotice = (typeof DELIVERY_NOTICES)[number];

/** A run's failure is told by `core/alerts`, in one message with what becomes of its work. */
const TOLD_WITH_THE_FAILURE = ['waiting_for_limit', 'handed_over'];

const NEWS = ['run_ended', 'notice'] as const;

function isNews(
  event: ThreadEvent,
): event is Extract<ThreadEvent, { type: (typeof NEWS)[number] }> {
  if (event.type === 'notice' && TOLD_WITH_THE_FAILURE.includes(event.code)) return false;
  // The reply itself says which of its files are missing.
  if (event.type === 'notice') return ![...DELIVERY_NOTICES, FILE_WITHHELD].includes(event.code);
  return NEWS.some((type) => type === event.type);
}

async function tellEnding(run: Run, send: Send): Promise<void> {
  const { run_id, status, origin, error, silent, started_at, joined_run_id } = run;
  const { hasAsker } = ORIGINS[origin];
  const wasWithdrawn = !started_at && status === 'interrupted';
  if (silent || wasWithdrawn || joined_run_id) return;

  const reply = replyOf(run);
  for (const content of reply) await send(content);
  if (!error && reply.length === 0 && hasAsker) {
    await send(plain('The run ended without a reply.'));
  }
  if (run.changes) {
    const text = `${summaryLine(run.changes)} /diff ${shortId(run_id)} shows it.`;
    await send({ kind: 'text', text, markdown: false, quiet: true });
  }
  if (hasAsker) await send({ kind: 'amend', target: previewRef(run_id), text: null });
}
