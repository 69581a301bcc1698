// A reply to something that the gateway posted belongs to the thread that wrote it.

import { whyBarred } from '../../commands/standing.ts';
import type { Tables } from '../../journal/store.ts';
import type { Standing } from '../../runs/runs.ts';
import { type Inbound, roomOf } from '../channel.ts';

const SEARCHED = 10_000;

/** The gateway's post under which the message's chat was opened, if it was. */
export async function openingPost(tables: Tables, account: string, inbound: Inbound) {
  const { chat, startedFrom } = inbound;
  if (!startedFrom) return undefined;
  // A chat that has taken its id from a message lies in a room that it does not name.
  return tables.outbox.findPosted(account, startedFrom === chat ? null : roomOf(chat), startedFrom);
}

interface Answered {
  /** Set if it is not the chat's own. */
  threadId?: string;
  /** The message is an aside to that thread, and no part of the chat's discussion. */
  isAside?: boolean;
  /** The sender may not go to the thread that wrote the post. */
  isBarred?: boolean;
}

/** The thread whose post the message answers. */
export async function threadAnswered(
  tables: Tables,
  account: string,
  inbound: Inbound,
  standing: Standing,
): Promise<Answered> {
  const { chat, sender, repliesTo } = inbound;
  const bound = await tables.bindings.threadOf({ account, chat });
  const opener = bound ? undefined : await openingPost(tables, account, inbound);
  const answered = repliesTo && (await tables.outbox.findPosted(account, roomOf(chat), repliesTo));
  const post = answered || opener;
  const thread = post?.thread_id && (await tables.threads.get(post.thread_id));
  if (!thread || thread.thread_id === bound) return {};
  const threadId = thread.thread_id;
  const there = { threadId, isAside: Boolean(answered) && !opener };
  if (standing.role === 'owner') return there;

  // A member may use the threads that they started, and that of the chat where the post stands.
  const isTheirs =
    threadId === (await tables.bindings.threadOf({ account, chat: (opener ?? post).chat })) ||
    (await tables.bindings.createdBy(account, sender, SEARCHED)).includes(threadId);
  const mayUse = isTheirs && !(await whyBarred(standing, thread));
  return mayUse ? there : { isBarred: true };
}
