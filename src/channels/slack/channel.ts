import { SocketModeClient } from '@slack/socket-mode';
import { type WebAPICallResult, WebClient } from '@slack/web-api';
import type { AccountConfig } from '../../config/schema/channels.ts';
import {
  type Channel,
  ChannelError,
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
import { Feed } from '../feed.ts';
import { apiRoot, contentOf, fetcher, socketFailure } from '../request.ts';
import { answerOf, clientOptions, SILENT_LOGGER } from './api.ts';
import { MAX_LENGTH, payloadOf } from './format.ts';
import { Discussions } from './history.ts';
import { fromEdit, fromMessage, fromPress, fromSlashCommand, pieceKeeper } from './inbound.ts';

const APP_TOKEN = 'app-level token';
const HELLO_TIMEOUT_MS = 120_000;
const REACTIONS = { queued: 'eyes', joined: 'ok_hand' };

interface Envelope {
  type: string;
  body?: { event?: unknown };
  ack(reply?: { text: string }): Promise<void>;
}

export class SlackChannel implements Channel {
  readonly limits: Limits = {
    length: MAX_LENGTH,
    roomGapMs: () => 1000,
    // Updates are limited to about 50 a minute for the whole app.
    previewGapMs: 1500,
    nonceLifeMs: 0,
  };
  readonly #root: string;
  readonly #fetch: Fetch;
  readonly #web: WebClient;
  readonly #discussions: Discussions;
  readonly #placePiece = pieceKeeper();
  #botId = '';

  constructor(
    private readonly config: AccountConfig['config'],
    private readonly network: Network,
    signal: AbortSignal,
  ) {
    this.#root = apiRoot(config.api_base, 'https://slack.com/api');
    this.#fetch = fetcher('Slack', network, signal);
    this.#web = new WebClient(config.token, clientOptions(this.#root, this.#fetch));
    this.#discussions = new Discussions(this.#web);
  }

  async identify(): Promise<string> {
    const { user_id = '', user } = await answerOf(this.#web.auth.test());
    this.#botId = user_id;
    return `@${user}`;
  }

  async checkListening(): Promise<void> {
    const app = new WebClient(this.config.app_token, clientOptions(this.#root, this.#fetch));
    await answerOf(app.apps.connections.open(), APP_TOKEN);
  }

  async listen(receiver: Receiver, signal: AbortSignal): Promise<void> {
    const feed = new Feed(signal);
    const network = this.network.another();
    const socket = new SocketModeClient({
      dispatcher: await network.dispatcher(),
      appToken: this.config.app_token ?? '',
      logger: SILENT_LOGGER,
      autoReconnectEnabled: false,
      clientOptions: clientOptions(this.#root, this.#fetch),
    });
    const giveUp = () => feed.end(socketFailure('Slack', network));
    const deadline = setTimeout(giveUp, HELLO_TIMEOUT_MS);

    socket.once('connected', () => {
      clearTimeout(deadline);
      socket.once('disconnected', () => feed.end());
      feed.catchUp(receiver, (chat, after) => this.#readHistory(chat, after, receiver, feed));
      feed.add(async () => receiver.ready());
    });
    socket.on('slack_event', (envelope) => feed.add(() => this.#take(envelope, receiver, feed)));
    answerOf(socket.start(), APP_TOKEN).catch((error) =>
      network.lastFailure ? giveUp() : feed.end(error),
    );

    await feed.ended().finally(() => {
      clearTimeout(deadline);
      void socket.disconnect();
      network.close();
    });
  }

  history(chat: string, range: Range): Promise<History> {
    return this.#discussions.read(chat, range, this.#botId);
  }

  nameOf(user: string): Promise<string | undefined> {
    return this.#discussions.nameOf(user);
  }

  async download({ source, name }: RemoteFile): Promise<Buffer> {
    // A file that was linked from another service has that service's address.
    const origin = URL.canParse(source) ? new URL(source).origin : '';
    if (origin !== new URL(this.#root).origin && !/^https:\/\/[\w.-]+\.slack\.com$/.test(origin)) {
      throw new ChannelError('refused', `${name} is not stored in Slack. Upload it there.`);
    }
    const headers = { authorization: `Bearer ${this.config.token}` };
    const response = await this.#fetch(source, { headers });
    if (response.headers.get('content-type')?.startsWith('text/html') && !/\.html?$/i.test(name)) {
      throw new ChannelError('refused', 'Slack gave a sign-in page. The app needs files:read.');
    }
    return contentOf(response);
  }

  async post(chat: string, post: Post): Promise<string> {
    // Unfurling would have Slack fetch whatever address an agent was led to write.
    const message = { ...payloadOf(post), unfurl_links: false, unfurl_media: false };
    const place = { channel: roomOf(chat), thread_ts: topicOf(chat) };
    return (await answerOf(this.#web.chat.postMessage({ ...place, ...message }))).ts ?? '';
  }

  async edit(chat: string, ts: string, post: Post): Promise<void> {
    await answerOf(this.#web.chat.update({ channel: roomOf(chat), ts, ...payloadOf(post) }));
  }

  async remove(chat: string, ts: string): Promise<void> {
    await answerOf(this.#web.chat.delete({ channel: roomOf(chat), ts }));
  }

  async upload(chat: string, { name, content, caption }: OutgoingFile): Promise<void> {
    const title = caption || name;
    const file = { channel_id: roomOf(chat), filename: name, title, file: content };
    const thread_ts = topicOf(chat);
    await answerOf(this.#web.filesUploadV2(thread_ts ? { ...file, thread_ts } : file));
  }

  async directChat(user: string): Promise<string> {
    const { channel } = await answerOf(this.#web.conversations.open({ users: user }));
    if (!channel?.id) throw new ChannelError('refused', `Slack opened no chat with ${user}.`);
    return channel.id;
  }

  async react(chat: string, timestamp: string, mark: Mark): Promise<void> {
    const reaction = { channel: roomOf(chat), timestamp, name: REACTIONS[mark] };
    await answerOf(this.#web.reactions.add(reaction)).catch((error) => {
      if (!String(error).includes('already_reacted')) throw error;
    });
  }

  async #take({ type, body, ack }: Envelope, receiver: Receiver, feed: Feed): Promise<void> {
    let isRefused = false;
    if (type === 'events_api') {
      await this.#takeEvent(body?.event, receiver, feed);
    } else if (type === 'interactive') {
      const press = fromPress(body);
      if (press) await receiver.receive(press);
    } else if (type === 'slash_commands') {
      const command = fromSlashCommand(body);
      if (command) {
        await feed.caughtUpOn(command.chat);
        isRefused = !(await receiver.receive(command));
      }
    }
    // If the socket has closed, Slack sends it again and its key is known.
    await ack(isRefused ? { text: NOT_ALLOWED } : undefined).catch(() => {});
  }

  async #takeEvent(event: unknown, receiver: Receiver, feed: Feed): Promise<void> {
    const [message, progress] = fromMessage(event, this.#botId) ?? [];
    const inbound = message ?? fromEdit(event, this.#botId);
    if (!inbound) return;
    await feed.caughtUpOn(inbound.chat);
    await receiver.receive(message ? this.#placePiece(message) : inbound, progress);
  }

  async #readHistory(chat: string, oldest: string, receiver: Receiver, feed: Feed) {
    const { conversations } = this.#web;
    const [channel, ts] = [roomOf(chat), topicOf(chat)];
    const messages: { ts?: string; reply_count?: number }[] = [];
    let cursor: string | undefined;
    do {
      const query = { channel, oldest, cursor, limit: 200 };
      const page = await feed.patiently<{ messages?: typeof messages } & WebAPICallResult>(() =>
        ts
          ? answerOf(conversations.replies({ ...query, ts }))
          : answerOf(conversations.history(query)),
      );
      messages.push(...(page?.messages ?? []));
      cursor = page?.response_metadata?.next_cursor;
    } while (cursor);

    // History comes newest first, and replies come with their root whatever its age.
    const missed = messages.filter(({ ts = '' }) => ts > oldest);
    for (const message of missed.sort(({ ts: a = '' }, { ts: b = '' }) => (a < b ? -1 : 1))) {
      const [inbound, progress] = fromMessage({ ...message, channel }, this.#botId) ?? [];
      const isAdmitted = inbound && (await receiver.receive(this.#placePiece(inbound), progress));
      // A thread that began meanwhile is not yet among the known chats.
      if (isAdmitted && message.ts && message.reply_count) {
        await this.#readHistory(`${channel}/${message.ts}`, message.ts, receiver, feed);
      }
    }
  }
}
