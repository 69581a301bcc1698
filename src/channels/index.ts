import { messageOf } from '../base/errors.ts';
import { Redactor } from '../base/redactor/redactor.ts';
import type { Environment } from '../config/home.ts';
import type { AccountConfig } from '../config/schema.ts';
import type { OpenChannel } from '../core/chat/channel.ts';
import { Network } from '../net/network.ts';
import { GaryxError } from '../protocol/errors.ts';
import type { Platform } from '../protocol/platforms.ts';

const CHANNELS = {
  telegram: async () => (await import('./telegram/channel.ts')).TelegramChannel,
  discord: async () => (await import('./discord/channel.ts')).DiscordChannel,
  slack: async () => (await import('./slack/channel.ts')).SlackChannel,
};

export function channelOpener(env: Environment): OpenChannel {
  return async (platform, config, signal) => {
    const network = new Network(env);
    signal.addEventListener('abort', () => network.close());
    return new (await CHANNELS[platform]())(config, network, signal);
  };
}

/** Gives the bot's name. It reads no message, so it does not disturb a gateway that is running. */
export async function checkCredentials(
  platform: Platform,
  config: AccountConfig['config'],
  env: Environment,
  signal: AbortSignal,
): Promise<string> {
  try {
    const channel = await channelOpener(env)(platform, config, signal);
    const name = await channel.identify();
    await channel.checkListening?.();
    return name;
  } catch (error) {
    const redactor = new Redactor();
    for (const token of [config.token, config.app_token ?? '']) redactor.add(token);
    throw new GaryxError('unavailable', redactor.text(messageOf(error)));
  }
}
