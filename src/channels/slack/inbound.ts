// The libraries leave events untyped, so these schemas say which parts are relied on.
import * as z from 'zod';
import type { Inbound, ReadProgress } from '../../core/chat/channel.ts';

const File = z.object({
  name: z.string().nullish(),
  size: z.number().optional(),
  url_private: z.string().optional(),
});

/** What a person wrote: no bot's message, edit or notice of joining. */
const Message = z.object({
  type: z.enum(['message', 'app_mention']),
  subtype: z.enum(['file_share', 'thread_broadcast']).nullish(),
  bot_id: z.null().optional(),
  channel: z.string(),
  user: z.string(),
  user_profile: z.object({ real_name: z.string().optional() }).optional(),
  ts: z.string(),
  thread_ts: z.string().optional(),
  parent_user_id: z.string().optional(),
  text: z.string().default(''),
  files: z.array(File).default([]),
});

const SlashCommand = z.object({
  trigger_id: z.string(),
  channel_id: z.string(),
  user_id: z.string(),
  user_name: z.string().optional(),
  text: z.string().default(''),
});

const Press = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ thread_ts: z.string().optional() }).optional(),
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })]),
});

export function fromMessage(event: unknown, botId: string): [Inbound, ReadProgress] | undefined {
  const message = Message.safeParse(event).data;
  if (!message || message.user === botId) return undefined;
  const { channel, user, ts, thread_ts = ts, text, files } = message;

  // In a channel, a message that is in no thread starts one, and is answered there.
  const isTopLevel = thread_ts === ts;
  const chat = isTopLevel && isDirect(channel) ? channel : `${channel}/${thread_ts}`;
  const withoutBot = text.replace(new RegExp(`<@${botId}(\\|[^>]*)?>`, 'g'), '');
  const inbound: Inbound = {
    // A mention comes as `message` and as `app_mention`, and only these are the same in both.
    key: `${channel}/${ts}`,
    chat,
    sender: user,
    senderName: message.user_profile?.real_name ?? user,
    isDirect: isDirect(channel),
    isAddressed: withoutBot !== text || message.parent_user_id === botId,
    text: asWritten(withoutBot),
    files: files.map(({ name, size, url_private }) => ({
      name: name ?? 'file',
      bytes: size,
      source: url_private ?? '',
    })),
  };
  return [inbound, { positions: { [chat]: ts, ...(isTopLevel && { [channel]: ts }) } }];
}

/** Slack keeps names such as /status for itself, so the app has one command: `/garyx status`. */
export function fromSlashCommand(body: unknown): Inbound | undefined {
  const command = SlashCommand.safeParse(body).data;
  if (!command) return undefined;
  const { trigger_id, channel_id, user_id, user_name = user_id } = command;
  return {
    key: `command ${trigger_id}`,
    chat: channel_id,
    sender: user_id,
    senderName: user_name,
    isDirect: isDirect(channel_id),
    isAddressed: true,
    files: [],
    text: `/${asWritten(command.text).replace(/^\//, '') || 'help'}`,
  };
}

export function fromPress(body: unknown): Inbound | undefined {
  const press = Press.safeParse(body).data;
  if (!press) return undefined;
  const { user, channel, message, actions } = press;
  return {
    key: `press ${channel.id}/${actions[0].action_ts}`,
    chat: message?.thread_ts ? `${channel.id}/${message.thread_ts}` : channel.id,
    sender: user.id,
    senderName: user.id,
    isDirect: isDirect(channel.id),
    isAddressed: true,
    text: '',
    files: [],
    pressed: actions[0].value,
  };
}

function isDirect(channel: string): boolean {
  return channel.startsWith('D');
}

/** Undoes what Slack does to links and to three characters. */
function asWritten(text: string): string {
  const link = (_all: string, url: string, label?: string) => {
    if (!label) return url;
    return url.replace(/^\w+:(\/\/)?/, '') === label || url === label ? label : `${label} (${url})`;
  };
  return text
    .replace(/<(\w+:[^|>]+)(?:\|([^>]*))?>/g, link)
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trim();
}
