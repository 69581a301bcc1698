// What a person sends in one go may reach a bot as several messages: an album, a long text that
// their app cut up, or forwards with a comment. Nothing marks the last, so it is waited for.

import { pause } from '../../../base/clock.ts';
import type { ChatAddress } from '../../../protocol/runs.ts';
import { isBuiltIn, parseCommand } from '../../../protocol/slash-commands.ts';
import type { Tables } from '../../journal/store.ts';
import { type Inbound, SENT_TOGETHER_MS } from '../channel.ts';
import type { AccountContext } from '../context.ts';

/** The pieces of one paste have been seen to come 1.2 s apart. */
const QUIET_MS = 2000;
const LOOKAHEAD = 50;

/** The chat's oldest waiting message, with all that belongs to it once no more of that comes. */
export async function gather(context: AccountContext, from: ChatAddress): Promise<Inbound[]> {
  const { store, channel, clock, signal } = context;
  for (let seen = 0; ; ) {
    const [first, ...later] = await store.inbox.waiting(from, LOOKAHEAD);
    if (!first) return [];
    const parts = [first];
    let last = first;
    for (const next of later.filter(({ sender }) => sender === first.sender)) {
      if (!continues(last, next)) return parts;
      parts.push(next);
      last = next;
    }
    const commentMs = standsAlone(last) ? 0 : (channel.limits.forwardLagMs ?? 0);
    const waitMs = expectsMore(last) ? QUIET_MS : commentMs;
    if (waitMs === 0 || parts.length === seen) return parts;
    seen = parts.length;
    await pause(clock, waitMs, signal);
  }
}

/** Whether a message that does not name the bot may yet turn out to be part of one that does. */
export async function mayBeAPart(tables: Tables, account: string, inbound: Inbound) {
  if (expectsMore(inbound)) return true;
  const waiting = await tables.inbox.waiting({ account, chat: inbound.chat }, LOOKAHEAD);
  const last = waiting.findLast(({ sender }) => sender === inbound.sender);
  return last !== undefined && continues(last, inbound);
}

/** The parts as the one message that they were meant to be. It has the key of the last. */
export function joined(parts: Inbound[]): Inbound {
  return parts.reduce((whole, part) => ({
    ...part,
    text: [whole.text, part.text].filter(Boolean).join(whole.joint ?? '\n\n'),
    isAddressed: whole.isAddressed || part.isAddressed,
    isUnreadable: whole.isUnreadable && part.isUnreadable,
    repliesTo: whole.repliesTo ?? part.repliesTo,
    files: [...whole.files, ...part.files],
    quotedFiles: whole.quotedFiles ?? part.quotedFiles,
    // Each part may repeat what the whole replies to.
    quotes: [
      ...(whole.quotes ?? []),
      ...(part.quotes ?? []).filter(({ kind }) => kind !== 'replied_to' || !isReply(whole)),
    ],
  }));
}

function continues(last: Inbound, next: Inbound): boolean {
  if (last.album && last.album === next.album) return true;
  if (standsAlone(last) || standsAlone(next)) return false;
  // The platform's clock tells messages apart even when they are caught up on together.
  if ((next.sentAt ?? 0) - (last.sentAt ?? 0) > SENT_TOGETHER_MS) return false;
  return last.joint !== undefined || isBareForward(last) || isBareForward(next);
}

function expectsMore(part: Inbound): boolean {
  return Boolean(part.album) || part.joint !== undefined || isBareForward(part);
}

/** A piece of a pasted text may begin like a command, but is seldom a single line. */
function standsAlone({ text, pressed, editOf, joint }: Inbound): boolean {
  const isCommand =
    isBuiltIn(parseCommand(text).name) && !text.includes('\n') && joint === undefined;
  return Boolean(pressed || editOf) || isCommand;
}

function isBareForward({ text, quotes = [] }: Inbound): boolean {
  return !text && quotes.some(({ kind }) => kind === 'forwarded');
}

function isReply({ quotes = [] }: Inbound): boolean {
  return quotes.some(({ kind }) => kind === 'replied_to');
}
