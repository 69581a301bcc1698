// What a chat is told. Each entry is written in the transaction of the event that causes it, so a
// crash cannot part them, and the node that holds the account sends it.

import { oneLine } from '../../../base/text.ts';
import { newId } from '../../../protocol/ids.ts';
import { ORIGINS } from '../../../protocol/origins.ts';
import type { ChatAddress, Run } from '../../../protocol/runs.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Content, Outgoing, Progress } from '../../journal/tables/chats.ts';
import type { NewFile } from '../../journal/tables/files.ts';
import { roomOf } from '../channel.ts';
import { currentAddress } from '../moves.ts';

/** An account that is this far behind is given no more alerts, or messages from the API. */
export const MAX_UNSENT = 1000;
const SUMMARY_LENGTH = 120;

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

export function plain(text: string): Content {
  return { kind: 'text', text, markdown: false };
}

/** Plain text that comes without a notification, where the platform can do that. */
export function quiet(text: string): Content {
  return { kind: 'text', text, markdown: false, quiet: true };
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

/** The part of an entry that sending it changes. */
export function progressOf(outgoing: Outgoing): Progress {
  const { status, sent_parts, message_id, unknown_attempts, in_doubt, as_plain, error } = outgoing;
  return { status, sent_parts, message_id, unknown_attempts, in_doubt, as_plain, error };
}
