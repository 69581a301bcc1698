import { Api, HttpError } from 'grammy';
import type { ApiError } from 'grammy/types';
import { ChannelError, ChatMoved } from '../../core/chat/channel.ts';
import type { Fetch } from '../../net/network.ts';
import { foreignAnswer } from '../request.ts';

/** A Bot API client whose calls reject with a `ChannelError`. */
export function botApi(token: string, apiRoot: string, fetch: Fetch): Api {
  const api = new Api(token, { apiRoot, fetch });
  api.config.use(async (call, method, payload) => {
    const reply = await call(method, payload).catch((error) => {
      const cause = error instanceof HttpError ? error.error : error;
      if (cause instanceof ChannelError) throw cause;
      throw foreignAnswer('Telegram');
    });
    if (!reply.ok) throw reply.error_code ? failureOf(reply) : foreignAnswer('Telegram');
    return reply;
  });
  return api;
}

function failureOf({ error_code, description, parameters }: ApiError): ChannelError {
  const said = `Telegram answered ${error_code}: ${description}.`;
  const movedTo = parameters?.migrate_to_chat_id;
  if (movedTo) return new ChatMoved(said, String(movedTo));
  switch (error_code) {
    case 401:
    case 404:
      return new ChannelError('unauthorized', `${said} Check the bot's token with @BotFather.`);
    case 409: {
      const fix = /webhook/i.test(description)
        ? "Delete the bot's webhook, or use another bot."
        : 'Another program is polling with this token: stop it, or use another bot.';
      return new ChannelError('unavailable', `${said} ${fix}`);
    }
    case 429:
      return new ChannelError('rate_limited', said, (parameters?.retry_after ?? 0) * 1000);
    default:
      return new ChannelError('refused', said);
  }
}
