import {
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  type WebClientOptions,
} from '@slack/web-api';
import { ChannelError } from '../../core/chat/channel.ts';
import type { Fetch } from '../../net/network.ts';
import { foreignAnswer } from '../request.ts';

const BAD_TOKEN = /^(invalid_auth|not_authed|account_inactive|token_\w+|not_allowed_token_type)$/;
const SERVER_FAULT = /^(internal_error|fatal_error|request_timeout|service_unavailable)$/;

/** The libraries would write to the console, past the redactor. Their errors are thrown as well. */
export const SILENT_LOGGER = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};

/** By default the library repeats a failed post for half an hour. */
export function clientOptions(slackApiUrl: string, fetch: Fetch): WebClientOptions {
  return {
    slackApiUrl,
    fetch,
    logger: SILENT_LOGGER,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
  };
}

/** The result of a library's call, which rejects with a `ChannelError`. */
export function answerOf<Reply>(call: Promise<Reply>, token = 'bot token'): Promise<Reply> {
  return call.catch((error) => {
    throw failureOf(error, token);
  });
}

function failureOf(error: unknown, token: string): ChannelError {
  if (error instanceof WebAPIRequestError && error.original instanceof ChannelError) {
    return error.original;
  }
  if (error instanceof WebAPIRateLimitedError) {
    return new ChannelError('rate_limited', 'Slack asked for a pause.', error.retryAfter * 1000);
  }
  if (error instanceof WebAPIHTTPError) {
    return new ChannelError('refused', `Slack answered with HTTP ${error.statusCode}.`);
  }
  if (!(error instanceof WebAPIPlatformError)) {
    return new ChannelError('unknown', 'The connection to Slack failed.');
  }

  const code = error.data.error;
  if (!/^\w+$/.test(code)) {
    return foreignAnswer('Slack');
  }
  const said = `Slack answered ${code}.`;
  if (BAD_TOKEN.test(code)) return new ChannelError('unauthorized', `${said} Check the ${token}.`);
  if (code === 'ratelimited') return new ChannelError('rate_limited', said);
  const fix = code === 'missing_scope' ? ` The ${token} lacks a scope of the app's manifest.` : '';
  return new ChannelError(SERVER_FAULT.test(code) ? 'unknown' : 'refused', said + fix);
}
