import type { Environment } from '../base/environment.ts';
import { messageOf } from '../base/errors.ts';
import { Redactor } from '../base/redactor/redactor.ts';
import type { AccountConfig } from '../config/schema/channels.ts';
import type { Channel, OpenChannel } from '../core/chat/channel.ts';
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

type Visit = [
  platform: Platform,
  config: AccountConfig['config'],
  env: Environment,
  signal: AbortSignal,
];

/** Gives the bot's name. */
export function checkCredentials(...visit: Visit): Promise<string> {
  return briefly(visit, async (channel) => {
    const name = await channel.identify();
    await channel.checkListening?.();
    return name;
  });
}

export function directChatOf(user: string, ...visit: Visit): Promise<string> {
  return briefly(visit, (channel) => channel.directChat(user));
}

/** It reads no message, so it does not disturb a gateway that is running. */
async function briefly(
  [platform, config, env, signal]: Visit,
  use: (channel: Channel) => Promise<string>,
): Promise<string> {
  try {
    return await use(await channelOpener(env)(platform, config, signal));
  } catch (error) {
    const redactor = new Redactor();
    for (const token of [config.token, config.app_token ?? '']) redactor.add(token);
    throw new GaryxError('unavailable', redactor.text(messageOf(error)));
  }
}
