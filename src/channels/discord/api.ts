import {
  DiscordAPIError,
  RateLimitError,
  REST,
  type RESTOptions,
  type RequestData,
  RequestMethod,
  type RouteLike,
} from '@discordjs/rest';
import { ChannelError } from '../../core/chat/channel.ts';
import type { Fetch } from '../../net/network.ts';
import { foreignAnswer } from '../request.ts';

export const Method = RequestMethod;

/** Calls the REST API, and rejects with a `ChannelError`. */
export type Rest = <Reply>(
  method: RequestMethod,
  route: RouteLike,
  data?: RequestData,
) => Promise<Reply>;

export function restApi(token: string, api: string, fetch: Fetch, signal: AbortSignal): Rest {
  const rest = new REST({
    api,
    makeRequest: fetch as RESTOptions['makeRequest'],
    retries: 0,
    rejectOnRateLimit: () => true,
  });
  signal.addEventListener('abort', () => {
    rest.clearHashSweeper();
    rest.clearHandlerSweeper();
  });

  return async <Reply>(method: RequestMethod, fullRoute: RouteLike, data?: RequestData) => {
    try {
      // The library forgets the token after any 401.
      return (await rest.setToken(token).request({ ...data, method, fullRoute })) as Reply;
    } catch (error) {
      throw failureOf(error);
    }
  };
}

function failureOf(error: unknown): ChannelError {
  if (error instanceof ChannelError) return error;
  if (error instanceof RateLimitError) {
    const waitMs = Math.max(error.retryAfter, error.timeToReset);
    return new ChannelError('rate_limited', 'Discord asked for a pause.', waitMs);
  }
  if (!(error instanceof DiscordAPIError)) {
    return foreignAnswer('Discord');
  }
  const said = `Discord answered ${error.status}: ${error.message}.`;
  if (error.status !== 401) return new ChannelError('refused', said);
  return new ChannelError('unauthorized', `${said} Check the bot's token in the Developer Portal.`);
}
