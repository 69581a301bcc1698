// What was said in a thread, and who said it.
import type { WebClient } from '@slack/web-api';
import * as z from 'zod';
import {
  failedAs,
  type History,
  personNamed,
  type Range,
  roomOf,
  topicOf,
} from '../../core/chat/channel.ts';
import { answerOf } from './api.ts';
import { Content, quotedText } from './content.ts';

const PAGE_SIZE = 200;
/** Replies come oldest first, so the newest take a walk through the rest. */
const MAX_PAGES = 10;
const REPLIES_KEPT = 100;
const NAMES_KEPT = 1000;

const Reply = Content.extend({
  ts: z.string(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  username: z.string().optional(),
  bot_profile: z.object({ name: z.string().optional() }).optional(),
});

export class Discussions {
  readonly #names = new Map<string, string | undefined>();

  constructor(private readonly web: WebClient) {}

  async read(chat: string, { after = '', before }: Range, botId: string): Promise<History> {
    const [channel, ts] = [roomOf(chat), topicOf(chat)];
    if (!ts || ts === before) return { messages: [], hasMore: false };

    // Every page begins with the root, whatever the range.
    const replies = new Map<string, z.infer<typeof Reply>>();
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MAX_PAGES); pages++) {
      const query = {
        channel,
        ts,
        oldest: after || undefined,
        latest: before,
        cursor,
        limit: PAGE_SIZE,
      };
      const page = await answerOf(this.web.conversations.replies(query));
      for (const reply of page.messages?.flatMap((one) => Reply.safeParse(one).data ?? []) ?? []) {
        if (reply.ts > after && reply.ts < before) replies.set(reply.ts, reply);
      }
      cursor = page.response_metadata?.next_cursor;
    }

    const kept = [...replies.values()].filter(
      (one, index) => one.ts === ts || index >= replies.size - REPLIES_KEPT,
    );
    const messages: History['messages'] = [];
    for (const reply of kept) {
      const { ts: id, user, bot_id } = reply;
      const botName = bot_id && (reply.username ?? reply.bot_profile?.name);
      const name = botName || (user && user !== botId ? await this.nameOf(user) : undefined);
      const author = personNamed(name, user ?? bot_id ?? '');
      messages.push({
        id,
        author,
        sentAt: Number(id) * 1000,
        text: quotedText(reply),
        isOwn: user === botId,
      });
    }
    return { messages, hasMore: Boolean(cursor) || kept.length < replies.size };
  }

  /** Without the scope users:read, people go by their ids. */
  async nameOf(user: string): Promise<string | undefined> {
    if (this.#names.has(user)) return this.#names.get(user);
    if (this.#names.size >= NAMES_KEPT) this.#names.clear();
    try {
      const { profile, name } = (await answerOf(this.web.users.info({ user }))).user ?? {};
      this.#names.set(user, profile?.display_name || profile?.real_name || name);
    } catch (error) {
      if (failedAs(error, 'refused')) this.#names.set(user, undefined);
    }
    return this.#names.get(user);
  }
}
