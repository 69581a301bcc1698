import {
  type APIInteraction,
  type APIMessage,
  type APIUser,
  InteractionType,
  MessageType,
} from 'discord-api-types/v10';
import type { Inbound } from '../../core/chat/channel.ts';
import { withQuote } from '../quote.ts';

export function fromMessage(
  message: APIMessage,
  isDirect: boolean,
  botId: string,
): Inbound | undefined {
  const { id, channel_id, author, type, content, mentions, attachments } = message;
  if (author.bot || (type !== MessageType.Default && type !== MessageType.Reply)) return undefined;

  const repliedTo = message.referenced_message;
  const answersBot = repliedTo?.author.id === botId;
  const own = content.replace(new RegExp(`<@!?${botId}>`, 'g'), '').trim();
  return {
    key: id,
    chat: channel_id,
    ...personOf(author),
    isDirect,
    isAddressed: answersBot || mentions.some((user) => user.id === botId),
    text: withQuote(own, answersBot ? undefined : repliedTo?.content),
    files: attachments.map(({ filename, size, url }) => ({
      name: filename,
      bytes: size,
      source: url,
    })),
  };
}

/** A press of a button, or a command from the menu. */
export function fromInteraction(interaction: APIInteraction): Inbound | undefined {
  const user = interaction.member?.user ?? interaction.user;
  if (!user || !interaction.channel) return undefined;
  const common = {
    key: interaction.id,
    chat: interaction.channel.id,
    ...personOf(user),
    isDirect: !interaction.guild_id,
    isAddressed: true,
    files: [],
  };

  if (interaction.type === InteractionType.MessageComponent) {
    return { ...common, text: '', pressed: interaction.data.custom_id };
  }
  if (interaction.type !== InteractionType.ApplicationCommand) return undefined;
  const { data } = interaction;
  const [option] = ('options' in data && data.options) || [];
  const args = option && 'value' in option ? ` ${option.value}` : '';
  return { ...common, text: `/${data.name}${args}` };
}

function personOf({ id, username }: APIUser) {
  return { sender: id, senderName: username };
}
