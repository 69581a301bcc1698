import {
  type APIApplication,
  type APIMessage,
  type APIUser,
  ApplicationCommandOptionType,
  ButtonStyle,
  ComponentType,
  MessageFlags,
  Routes,
} from 'discord-api-types/v10';
import { oneLine } from '../../base/text.ts';
import type { AccountConfig } from '../../config/schema/channels.ts';
import type {
  Button,
  Channel,
  History,
  Limits,
  Mark,
  OutgoingFile,
  Post,
  Range,
  Receiver,
  RemoteFile,
} from '../../core/chat/channel.ts';
import type { Fetch, Network } from '../../net/network.ts';
import type { Command } from '../../protocol/commands.ts';
import { apiRoot, contentOf, fetcher, foreignAnswer } from '../request.ts';
import { Method, type Rest, restApi } from './api.ts';
import { contentFor, MAX_LENGTH } from './format.ts';
import { asSaid } from './inbound.ts';
import { Listener } from './listener.ts';

const BUTTONS_IN_A_ROW = 5;
const NO_PINGS = { allowed_mentions: { parse: [] } };
const REACTIONS = { queued: '👀', joined: '👌' };
const HISTORY_SIZE = 100;

export class DiscordChannel implements Channel {
  readonly limits: Limits = {
    length: MAX_LENGTH,
    roomGapMs: () => 1000,
    previewGapMs: 250,
    // Discord says "a few minutes".
    nonceLifeMs: 120_000,
  };
  readonly #fetch: Fetch;
  readonly #rest: Rest;
  readonly #listener: Listener;
  #botId = '';

  constructor({ token, api_base }: AccountConfig['config'], network: Network, signal: AbortSignal) {
    this.#fetch = fetcher('Discord', network, signal);
    this.#rest = restApi(token, apiRoot(api_base, 'https://discord.com/api'), this.#fetch, signal);
    this.#listener = new Listener(this.#rest, network, token);
  }

  async identify(): Promise<string> {
    const { id, username } = await this.#rest<Partial<APIUser>>(Method.Get, Routes.user());
    if (!id || !username) {
      throw foreignAnswer('Discord');
    }
    this.#botId = id;
    return username;
  }

  listen(receiver: Receiver, signal: AbortSignal): Promise<void> {
    return this.#listener.listen(this.#botId, receiver, signal);
  }

  async history(chat: string, { after = '0', before }: Range): Promise<History> {
    const query = new URLSearchParams({ before, limit: String(HISTORY_SIZE) });
    const page = await this.#rest<APIMessage[]>(Method.Get, Routes.channelMessages(chat), {
      query,
    });
    const unseen = page.filter(({ id }) => BigInt(id) > BigInt(after)).reverse();
    const messages = unseen.flatMap((message) => asSaid(message, this.#botId));
    return { messages, hasMore: unseen.length === HISTORY_SIZE };
  }

  async download({ source }: RemoteFile): Promise<Buffer> {
    return contentOf(await this.#fetch(source));
  }

  async post(chat: string, post: Post): Promise<string> {
    // An embed would have Discord fetch whatever address an agent was led to write.
    const flags =
      MessageFlags.SuppressEmbeds | (post.quiet ? MessageFlags.SuppressNotifications : 0);
    const body = { ...payloadOf(post), ...once(post.nonce), flags };
    return (await this.#rest<APIMessage>(Method.Post, Routes.channelMessages(chat), { body })).id;
  }

  async edit(chat: string, messageId: string, post: Post): Promise<void> {
    await this.#rest(Method.Patch, Routes.channelMessage(chat, messageId), {
      body: payloadOf(post),
    });
  }

  async remove(chat: string, messageId: string): Promise<void> {
    await this.#rest(Method.Delete, Routes.channelMessage(chat, messageId));
  }

  async upload(
    chat: string,
    { name, content, caption }: OutgoingFile,
    nonce: string,
  ): Promise<void> {
    const words = payloadOf({ text: caption ?? '', markdown: false });
    const body = { ...words, ...once(nonce), flags: MessageFlags.SuppressEmbeds };
    const request = { body, files: [{ name, data: content }] };
    await this.#rest(Method.Post, Routes.channelMessages(chat), request);
  }

  async directChat(user: string): Promise<string> {
    const body = { recipient_id: user };
    return (await this.#rest<{ id: string }>(Method.Post, Routes.userChannels(), { body })).id;
  }

  async react(chat: string, messageId: string, mark: Mark): Promise<void> {
    await this.#rest(
      Method.Put,
      Routes.channelMessageOwnReaction(chat, messageId, REACTIONS[mark]),
    );
  }

  async typing(chat: string): Promise<void> {
    await this.#rest(Method.Post, Routes.channelTyping(chat));
  }

  async publishCommands(commands: Command[]): Promise<void> {
    const { id } = await this.#rest<APIApplication>(Method.Get, Routes.currentApplication());
    const body = commands.slice(0, 100).map(({ name, description, arguments: args }) => ({
      name,
      description: oneLine(description, 100) || name,
      options: args
        ? [{ type: ApplicationCommandOptionType.String, name: 'text', description: args }]
        : [],
    }));
    await this.#rest(Method.Put, Routes.applicationCommands(id), { body });
  }
}

function payloadOf(post: Post) {
  return {
    content: contentFor(post),
    components: rowsOf(post.buttons ?? []),
    ...NO_PINGS,
  };
}

function rowsOf(buttons: Button[]) {
  const count = Math.ceil(buttons.length / BUTTONS_IN_A_ROW);
  return Array.from({ length: count }, (_, index) =>
    row(buttons.slice(index * BUTTONS_IN_A_ROW, (index + 1) * BUTTONS_IN_A_ROW)),
  );
}

function row(buttons: Button[]) {
  const components = buttons.map(({ label, value }) => ({
    type: ComponentType.Button,
    style: ButtonStyle.Secondary,
    label,
    custom_id: value,
  }));
  return { type: ComponentType.ActionRow, components };
}

function once(nonce: string | undefined) {
  return nonce ? { nonce, enforce_nonce: true } : {};
}
