// Telegram lets no bot read a chat's history, so what goes by in groups is remembered. It is
// mostly not meant for the bot, and so is kept in memory alone.
import type { History, Range, Said } from '../../core/chat/channel.ts';

const MAX_MESSAGES = 2000;
const MAX_LENGTH = 1_000_000;

export class Overheard {
  /** By chat and id, oldest first. An edit takes its message's place. */
  readonly #messages = new Map<string, Said & { chat: string }>();
  #length = 0;

  add(chat: string, message: Said): void {
    const key = `${chat} ${message.id}`;
    this.#length += message.text.length - (this.#messages.get(key)?.text.length ?? 0);
    this.#messages.set(key, { ...message, chat });
    for (const [oldest, { text }] of this.#messages) {
      if (this.#messages.size <= MAX_MESSAGES && this.#length <= MAX_LENGTH) break;
      this.#messages.delete(oldest);
      this.#length -= text.length;
    }
  }

  between(chat: string, { after = '0', before }: Range): History {
    const messages = [...this.#messages.values()].filter(
      (one) =>
        one.chat === chat && Number(one.id) > Number(after) && Number(one.id) < Number(before),
    );
    return { messages, hasMore: false };
  }
}
