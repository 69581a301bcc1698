// Discord makes a role for each bot, with the bot's name, and its picker offers that as readily as
// the bot itself. A mention of either is meant for the bot.
import { type APIMessage, type APIRole, Routes } from 'discord-api-types/v10';
import type { Feed } from '../feed.ts';
import { Method, type Rest } from './api.ts';
import type { Bot } from './inbound.ts';

export class BotRoles {
  /** By role, whether it is the bot's own. */
  readonly #known = new Map<string, boolean>();

  constructor(private readonly rest: Rest) {}

  /** The bot, with its role if the message mentions that. */
  async botIn(
    { mention_roles = [] }: APIMessage,
    guildId: string | undefined,
    botId: string,
    feed: Feed,
  ): Promise<Bot> {
    if (guildId && mention_roles.some((id) => !this.#known.has(id))) {
      const read = () => this.rest<APIRole[]>(Method.Get, Routes.guildRoles(guildId));
      const own = (await feed.patiently(read))?.find(({ tags }) => tags?.bot_id === botId);
      for (const id of mention_roles) this.#known.set(id, id === own?.id);
    }
    return { id: botId, roleId: mention_roles.find((id) => this.#known.get(id)) };
  }
}
