import {
  type APIInteraction,
  type APIMessage,
  type APIUser,
  InteractionType,
  MessageType,
} from 'discord-api-types/v10';
import { type Inbound, personNamed, type Said } from '../../core/chat/channel.ts';
import type { Quote } from '../../protocol/context.ts';
import { filesOf, quotedText, wordsOf } from './content.ts';

/** An id holds the milliseconds since the start of 2015, above its lowest 22 bits. */
const EPOCH_MS = 1_420_070_400_000;

export interface Bot {
  id: string;
  /** Its own role, if the message mentions that. */
  roleId?: string;
}

export function fromMessage(message: APIMessage, isDirect: boolean, bot: Bot): Inbound | undefined {
  const { id, channel_id, author, mentions, message_snapshots = [] } = message;
  if (author.bot || !isWritten(message)) return undefined;

  const repliedTo = message.referenced_message ?? undefined;
  const answersBot = repliedTo?.author.id === bot.id;
  const written = wordsOf(message);
  const names = [`<@${bot.id}>`, `<@!${bot.id}>`, `<@&${bot.roleId}>`];
  const forwarded = message_snapshots.map((snapshot) => snapshot.message);
  const files = [message, ...forwarded].flatMap(filesOf);
  const quotes: Quote[] = forwarded.map((one) => ({ kind: 'forwarded', text: quotedText(one) }));
  const isUnreadable = !written && files.length === 0 && !quotes[0]?.text;
  if (repliedTo) {
    quotes.push({ kind: 'replied_to', author: authorOf(repliedTo), text: quotedText(repliedTo) });
  }
  return {
    key: id,
    messageId: id,
    sentAt: timeOf(id),
    chat: channel_id,
    ...personOf(author),
    isDirect,
    isAddressed: answersBot || Boolean(bot.roleId) || mentions.some((user) => user.id === bot.id),
    text: names.reduce((text, name) => text.replaceAll(name, ''), written).trim(),
    files,
    quotes,
    quotedFiles: repliedTo && !answersBot ? filesOf(repliedTo) : undefined,
    repliesTo: repliedTo?.id,
    // A thread has the id of the message that it was started from.
    startedFrom: isDirect ? undefined : channel_id,
    isUnreadable,
  };
}

/** An update without a time of editing is a link's preview or a pin. */
export function fromEdit(message: APIMessage, isDirect: boolean, bot: Bot): Inbound | undefined {
  const { id, edited_timestamp } = message;
  const inbound = edited_timestamp ? fromMessage(message, isDirect, bot) : undefined;
  return inbound && { ...inbound, key: `edit ${id} ${edited_timestamp}`, editOf: id };
}

/** A thread's first entry only points to the message that it was started from. */
export function asSaid(entry: APIMessage, botId: string): Said[] {
  const isStarter = entry.type === MessageType.ThreadStarterMessage;
  const message = isStarter ? entry.referenced_message : entry;
  if (!message || !(message.author.bot || isWritten(message))) return [];
  const { id, author } = message;
  return [
    {
      id,
      author: authorOf(message),
      sentAt: timeOf(id),
      text: quotedText(message),
      isOwn: author.id === botId,
    },
  ];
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

function authorOf({ author }: APIMessage): string {
  return personNamed(author.username, author.id);
}

/** The other types report an event, such as a pin or a new member. */
function isWritten({ type }: APIMessage): boolean {
  return type === MessageType.Default || type === MessageType.Reply;
}

function timeOf(id: string): number {
  return Number(BigInt(id) >> 22n) + EPOCH_MS;
}
