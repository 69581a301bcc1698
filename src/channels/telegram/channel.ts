import { setTimeout as sleep } from 'node:timers/promises';
import { type Api, InputFile } from 'grammy';
import type { Message, Update, User } from 'grammy/types';
import { oneLine } from '../../base/text.ts';
import type { AccountConfig } from '../../config/schema/channels.ts';
import {
  type Channel,
  type History,
  type Limits,
  type Mark,
  NOT_ALLOWED,
  type OutgoingFile,
  type Post,
  type Range,
  type Receiver,
  type RemoteFile,
  roomOf,
  topicOf,
} from '../../core/chat/channel.ts';
import type { Fetch, Network } from '../../net/network.ts';
import type { Command } from '../../protocol/commands.ts';
import { apiRoot, contentOf, fetcher } from '../request.ts';
import { botApi } from './api.ts';
import { mentionsAsCode, toHtml } from './format.ts';
import { asSaid, fromEdit, fromMessage, fromPress, MAX_LENGTH, placeOf } from './inbound.ts';
import { Overheard } from './overheard.ts';

const POLL_SECONDS = 30;
const MAX_PHOTO_BYTES = 10_000_000;
/** Keeps a server that does not hold polls from being asked without end. */
const IDLE_PAUSE_MS = 100;
/** A bot can react only with the emoji of a short list. */
const REACTIONS = { queued: '👀', joined: '👌' } as const;

export class TelegramChannel implements Channel {
  readonly limits: Limits = {
    length: MAX_LENGTH,
    // A message a second in a chat, and 20 a minute in a group.
    roomGapMs: (room) => (/^[-@]/.test(room) ? 3000 : 1000),
    previewGapMs: 250,
    nonceLifeMs: 0,
    forwardLagMs: 250,
  };
  readonly #token: string;
  readonly #root: string;
  readonly #fetch: Fetch;
  readonly #api: Api;
  readonly #overheard = new Overheard();
  #bot: User | undefined;

  constructor(
    config: AccountConfig['config'],
    private readonly network: Network,
    signal: AbortSignal,
  ) {
    this.#token = config.token;
    this.#root = apiRoot(config.api_base, 'https://api.telegram.org');
    this.#fetch = fetcher('Telegram', network, signal);
    this.#api = botApi(this.#token, this.#root, this.#fetch);
  }

  async identify(): Promise<string> {
    this.#bot = await this.#api.getMe();
    return `@${this.#bot.username}`;
  }

  /**
   * The next poll's offset is what confirms an update. None is saved or kept while idle: without
   * one Telegram gives all that is unconfirmed, and after a quiet week its numbering starts anew.
   */
  async listen(receiver: Receiver, signal: AbortSignal): Promise<void> {
    const bot = this.#bot ?? (await this.#api.getMe());
    const poller = botApi(this.#token, this.#root, fetcher('Telegram', this.network, signal));
    let offset: number | undefined;
    for (let timeout = 0; !signal.aborted; timeout = POLL_SECONDS) {
      const allowed_updates = ['message', 'edited_message', 'callback_query'] as const;
      const updates = await poller
        .getUpdates({ offset, timeout, allowed_updates })
        .catch((error) => {
          if (signal.aborted) return [];
          throw error;
        });
      if (signal.aborted) return;
      if (timeout === 0) receiver.ready();
      for (const update of updates) await this.#take(update, bot, receiver);

      const last = updates.at(-1);
      offset = last && last.update_id + 1;
      if (!last) await sleep(IDLE_PAUSE_MS);
    }
  }

  async history(chat: string, range: Range): Promise<History> {
    return this.#overheard.between(chat, range);
  }

  async download({ source }: RemoteFile): Promise<Buffer> {
    const { file_path } = await this.#api.getFile(source);
    const url = `${this.#root}/file/bot${this.#token}/${file_path}`;
    return contentOf(await this.#fetch(url));
  }

  async post(chat: string, post: Post): Promise<string> {
    const { text, ...format } = formatted(post);
    const rows = post.buttons?.map(({ label, value }) => [{ text: label, callback_data: value }]);
    const { message_id } = await this.#api.sendMessage(roomOf(chat), text, {
      ...inTopic(chat),
      ...format,
      disable_notification: post.quiet,
      reply_markup: rows && { inline_keyboard: rows },
    });
    return String(message_id);
  }

  async edit(chat: string, messageId: string, post: Post): Promise<void> {
    const { text, ...format } = formatted(post);
    await this.#api
      .editMessageText(roomOf(chat), Number(messageId), text, format)
      .catch((error) => {
        if (!String(error).includes('message is not modified')) throw error;
      });
  }

  async remove(chat: string, messageId: string): Promise<void> {
    await this.#api.deleteMessage(roomOf(chat), Number(messageId));
  }

  async upload(chat: string, { name, content, caption, isPicture }: OutgoingFile): Promise<void> {
    const words = caption ? { caption, caption_entities: mentionsAsCode(caption) } : {};
    const send = isPicture && content.length <= MAX_PHOTO_BYTES ? 'sendPhoto' : 'sendDocument';
    const file = new InputFile(content, name);
    await this.#api[send](roomOf(chat), file, { ...inTopic(chat), ...words });
  }

  /** It has the user's id, though a bot can write there only once the user has. */
  async directChat(user: string): Promise<string> {
    return user;
  }

  async react(chat: string, messageId: string, mark: Mark): Promise<void> {
    const reaction = { type: 'emoji', emoji: REACTIONS[mark] } as const;
    await this.#api.setMessageReaction(roomOf(chat), Number(messageId), [reaction]);
  }

  async typing(chat: string): Promise<void> {
    await this.#api.sendChatAction(roomOf(chat), 'typing', inTopic(chat));
  }

  async publishCommands(commands: Command[]): Promise<void> {
    const menu = commands
      .filter(({ name }) => !name.includes('-'))
      .map(({ name, description }) => ({
        command: name,
        description: oneLine(description, 256) || name,
      }));
    await this.#api.setMyCommands(menu.slice(0, 100));
  }

  async #take(update: Update, bot: User, receiver: Receiver) {
    const { message, edited_message: edited, callback_query: press } = update;
    const latest = message ?? edited;
    if (latest) await this.#overhear(latest, receiver);
    const inbound =
      (press && fromPress(press)) ??
      (message && fromMessage(message, bot)) ??
      (edited && fromEdit(edited, bot));
    const isAdmitted = inbound && (await receiver.receive(inbound));
    if (!press) return;
    // This only stops the button's spinner, and is refused for a press of long ago.
    const toast = { text: isAdmitted ? undefined : NOT_ALLOWED };
    this.#api.answerCallbackQuery(press.id, toast).catch(() => {});
  }

  /** A group that becomes a supergroup says so in both chats, in either order. */
  async #overhear(message: Message, receiver: Receiver): Promise<void> {
    const { migrate_from_chat_id: from, migrate_to_chat_id: to } = message;
    const { chat, isDirect } = placeOf(message);
    if (from || to) await receiver.moved(String(from ?? chat), String(to ?? chat));
    else if (!isDirect) this.#overheard.add(chat, asSaid(message));
  }
}

function formatted({ text, markdown }: Post) {
  // A preview would have Telegram fetch whatever address an agent was led to write.
  const link_preview_options = { is_disabled: true };
  return markdown
    ? { text: toHtml(text), parse_mode: 'HTML' as const, link_preview_options }
    : { text, entities: mentionsAsCode(text), link_preview_options };
}

function inTopic(chat: string) {
  const topic = topicOf(chat);
  return topic ? { message_thread_id: Number(topic) } : {};
}
