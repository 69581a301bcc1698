// A resumed session replays what was missed. One that has lapsed does not, so the history of the
// known chats is read as well.
import {
  type APIChannel,
  type APIGatewayBotInfo,
  type APIInteraction,
  type APIMessage,
  ChannelType,
  GatewayDispatchEvents,
  type GatewayDispatchPayload,
  InteractionResponseType,
  MessageFlags,
  Routes,
} from 'discord-api-types/v10';
import { truncate } from '../../base/text.ts';
import { ChannelError, type Inbound, NOT_ALLOWED, type Receiver } from '../../core/chat/channel.ts';
import type { Network } from '../../net/network.ts';
import { Feed } from '../feed.ts';
import { foreignAnswer } from '../request.ts';
import { Method, type Rest } from './api.ts';
import { MAX_LENGTH } from './format.ts';
import { fromEdit, fromInteraction, fromMessage } from './inbound.ts';
import { BotRoles } from './roles.ts';
import { type Session, Socket } from './socket.ts';

const PAGE_SIZE = 100;
/** Discord resets the token of a bot that uses up its 1,000 sessions a day. */
const SPARE_SESSIONS = 50;

export class Listener {
  /** The session as of the last event that was handled. It is undefined until the store is read. */
  #session: Session | null | undefined;
  readonly #roles: BotRoles;

  constructor(
    private readonly rest: Rest,
    private readonly network: Network,
    private readonly token: string,
  ) {
    this.#roles = new BotRoles(rest);
  }

  async listen(botId: string, receiver: Receiver, signal: AbortSignal): Promise<void> {
    if (this.#session === undefined) {
      this.#session = JSON.parse((await receiver.session()) ?? 'null');
    }
    const gateway = await this.rest<APIGatewayBotInfo>(Method.Get, Routes.gatewayBot());
    const { remaining, reset_after } = gateway.session_start_limit;
    if (!this.#session && remaining < SPARE_SESSIONS) {
      const message = `Discord allows this bot only ${remaining} more connections today.`;
      throw new ChannelError('rate_limited', message, reset_after);
    }

    const feed = new Feed(signal);
    let isConnected = false;
    const socket = new Socket({
      network: this.network.another(),
      token: this.token,
      url: gateway.url,
      session: this.#session ?? null,
      onEvent: (event) => {
        // History is read only once the socket is connected, so that no message falls between the two.
        if (!isConnected) {
          feed.catchUp(receiver, (chat, after) =>
            this.#readHistory(chat, after, botId, receiver, feed),
          );
        }
        isConnected = true;
        feed.add(() => this.#take(event, botId, receiver, feed));
      },
      onEnd: ({ canResume, failure }) => {
        if (!canResume && !feed.isOver) this.#session = null;
        feed.end(failure);
      },
    });
    socket.connect().catch(() => feed.end(foreignAnswer('Discord')));
    await feed.ended().finally(() => socket.close());
  }

  async #take({ t, d, s }: GatewayDispatchPayload, botId: string, receiver: Receiver, feed: Feed) {
    if (t === GatewayDispatchEvents.Ready) {
      this.#session = { sessionId: d.session_id, resumeURL: d.resume_gateway_url, sequence: s };
    }
    if (t === GatewayDispatchEvents.Ready || t === GatewayDispatchEvents.Resumed) {
      return receiver.ready();
    }

    const session = this.#session && JSON.stringify({ ...this.#session, sequence: s });
    const progress = { session: session ?? undefined };
    const receive = async (inbound: Inbound) => {
      await feed.caughtUpOn(inbound.chat);
      return receiver.receive(inbound, progress);
    };
    if (t === GatewayDispatchEvents.MessageCreate) {
      const inbound = fromMessage(
        d,
        !d.guild_id,
        await this.#roles.botIn(d, d.guild_id, botId, feed),
      );
      const positions = { [d.channel_id]: d.id };
      await feed.caughtUpOn(d.channel_id);
      if (inbound) await receiver.receive(inbound, { ...progress, positions });
    } else if (t === GatewayDispatchEvents.MessageUpdate) {
      const inbound = fromEdit(d, !d.guild_id, await this.#roles.botIn(d, d.guild_id, botId, feed));
      if (inbound) await receive(inbound);
    } else if (t === GatewayDispatchEvents.InteractionCreate) {
      const inbound = fromInteraction(d);
      if (inbound) this.#answer(d, inbound, await receive(inbound));
    }
    if (this.#session) this.#session = { ...this.#session, sequence: s };
  }

  async #readHistory(chat: string, start: string, botId: string, receiver: Receiver, feed: Feed) {
    const readPlace = () => this.rest<APIChannel>(Method.Get, Routes.channel(chat));
    let place: { type?: ChannelType; guild_id?: string } | undefined;
    for (let after: string | undefined = start; after; ) {
      const query: URLSearchParams = new URLSearchParams({ after, limit: String(PAGE_SIZE) });
      const request = () =>
        this.rest<APIMessage[]>(Method.Get, Routes.channelMessages(chat), { query });
      const page = (await feed.patiently(request)) ?? [];
      page.sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
      for (const message of page.filter(({ author }) => !author.bot)) {
        place ??= (await feed.patiently(readPlace)) ?? {};
        const bot = await this.#roles.botIn(message, place.guild_id, botId, feed);
        const inbound = fromMessage(message, place.type === ChannelType.DM, bot);
        if (inbound) await receiver.receive(inbound, { positions: { [chat]: message.id } });
      }
      after = page[PAGE_SIZE - 1]?.id;
    }
  }

  /** Discord wants this within 3 s. If it is late, what was asked for is done all the same. */
  #answer({ id, token }: APIInteraction, { text, pressed }: Inbound, isAdmitted: boolean): void {
    const data = isAdmitted
      ? { content: truncate(`> ${text}`, MAX_LENGTH), allowed_mentions: { parse: [] } }
      : { content: NOT_ALLOWED, flags: MessageFlags.Ephemeral };
    const body =
      isAdmitted && pressed
        ? { type: InteractionResponseType.DeferredMessageUpdate }
        : { type: InteractionResponseType.ChannelMessageWithSource, data };
    const route = Routes.interactionCallback(id, token);
    this.rest(Method.Post, route, { body, auth: false }).catch(() => {});
  }
}
