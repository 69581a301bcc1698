// What a chat's message comes with: who speaks, what it quotes, and what was said before it.

import { messageOf } from '../../../base/errors.ts';
import { isoTime, truncate } from '../../../base/text.ts';
import type { MessageContext, Quote } from '../../../protocol/context.ts';
import { isBuiltIn, parseCommand } from '../../../protocol/slash-commands.ts';
import { failedAs, type Inbound, isLater, personNamed, type Said, topicOf } from '../channel.ts';
import type { AccountContext } from '../context.ts';

const REPLIED_LENGTH = 16_000;
const EARLIER_LENGTH = 4000;
const ALL_EARLIER_LENGTH = 24_000;

export interface Surroundings {
  context: MessageContext | undefined;
  /** The message up to which the chat will have been seen, once this one is passed on. */
  seen?: string;
  /** Why the earlier messages are missing. */
  problem?: string;
}

interface Options {
  /** The messages that it was made of. */
  parts: Inbound[];
  threadId: string;
  /** False for a reply that leaves the chat's own thread, and so its discussion. */
  withEarlier: boolean;
  /** A failure that may pass is thrown, so that the message is taken up again. */
  mayRetry: boolean;
}

export async function surroundingsOf(
  context: AccountContext,
  inbound: Inbound,
  options: Options,
): Promise<Surroundings> {
  const speaker = inbound.isDirect ? undefined : await speakerOf(context, inbound);
  const own = (inbound.quotes ?? []).map((quote) =>
    quote.kind === 'replied_to' ? { ...quote, text: truncate(quote.text, REPLIED_LENGTH) } : quote,
  );
  const earlier = await earlierThan(context, inbound, options);
  const { incomplete, seen, problem } = earlier;
  const quotes = [...(earlier.quotes ?? []), ...own];
  const hasAny = speaker || quotes.length > 0 || incomplete;
  return { context: hasAny ? { speaker, quotes, incomplete } : undefined, seen, problem };
}

async function speakerOf({ channel }: AccountContext, { sender, senderName }: Inbound) {
  return personNamed((await channel.nameOf?.(sender)) ?? senderName, sender);
}

async function earlierThan(
  { store, channel, config, account, settings, signal }: AccountContext,
  { chat, isDirect, messageId, repliesTo, startedFrom }: Inbound,
  { parts, threadId, withEarlier, mayRetry }: Options,
): Promise<Omit<Surroundings, 'context'> & MessageContext> {
  const limit = settings().earlier_messages;
  // All that is written in a direct chat is for the bot, and so has been seen.
  if (!withEarlier || !messageId || limit === 0 || (isDirect && !topicOf(chat))) return {};

  const { seen, seen_by } = (await store.chats.get({ account, chat })) ?? {};
  // An old message has been edited to name the bot.
  if (seen && !isLater(messageId, seen)) return {};
  // A thread that takes the chat over starts afresh, but is told what the discussion is about.
  const needsOpener = startedFrom !== undefined && seen_by !== threadId;
  const after = (!needsOpener && seen) || undefined;
  try {
    const { messages, hasMore } = await channel.history(chat, { after, before: messageId });
    const isNews = ({ id, isOwn, text }: Said) => {
      const isInMessage = id === repliesTo || parts.some((part) => part.messageId === id);
      if (text === '' || isInMessage) return false;
      if (id === startedFrom) return true;
      return (!seen || isLater(id, seen)) && !isOwn && !isBuiltIn(parseCommand(text).name);
    };
    // Secrets are hidden before any cut, which would leave half of one unrecognised.
    const news = config.redactor.forAgent(messages.filter(isNews));
    const kept = newestThatFit(news, limit, startedFrom);
    const quotes = kept.map(
      ({ author, sentAt, text, isOwn }): Quote => ({
        kind: isOwn ? 'replied_to' : 'earlier',
        author,
        at: isoTime(sentAt),
        text: truncate(text, EARLIER_LENGTH),
      }),
    );
    return {
      quotes,
      seen: messageId,
      incomplete: hasMore || kept.length < news.length || undefined,
    };
  } catch (error) {
    const isFinal = failedAs(error, 'refused');
    if (signal.aborted || (mayRetry && !isFinal)) throw error;
    const problem = `The agent did not get this chat's earlier messages. ${messageOf(error)}`;
    return { incomplete: true, problem };
  }
}

/** The message that opened the discussion, such as an alert, is kept however old it is. */
function newestThatFit(messages: Said[], limit: number, openerId: string | undefined): Said[] {
  const opener = messages.filter(({ id }) => id === openerId);
  const kept = new Set<Said>();
  let length = 0;
  for (const message of new Set([...opener, ...messages.toReversed()])) {
    length += Math.min(message.text.length, EARLIER_LENGTH);
    if (kept.size === limit || length > ALL_EARLIER_LENGTH) break;
    kept.add(message);
  }
  return messages.filter((message) => kept.has(message));
}
