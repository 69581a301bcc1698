// Every platform's library makes its requests through here, so that all have one time-out, one
// size limit and one account of what a failure means. No error names a URL, which may hold a token.

import { formatBytes } from '../base/bytes.ts';
import { readAtMost } from '../base/read.ts';
import { ChannelError } from '../core/chat/channel.ts';
import { reasonOf, Unreachable } from '../net/failure.ts';
import type { Fetch, Network } from '../net/network.ts';
import { MAX_ATTACHMENT_BYTES } from '../protocol/limits.ts';

/** Longer than a long poll, and enough for the largest file on a slow line. */
const TIMEOUT_MS = 90_000;

/** A fetch that reads the whole reply, and rejects with a `ChannelError` on a 5xx or no answer. */
export function fetcher(service: string, network: Network, signal: AbortSignal): Fetch {
  return async (url, init) => {
    const request = new AbortController();
    const cancel = () => request.abort(signal.reason);
    const timer = setTimeout(() => request.abort(new DOMException('', 'TimeoutError')), TIMEOUT_MS);
    signal.addEventListener('abort', cancel);
    let response: Response;
    try {
      signal.throwIfAborted();
      response = await buffered(await network.fetch(url, { ...init, signal: request.signal }));
    } catch (error) {
      throw error instanceof ChannelError ? error : unanswered(service, error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
    }
    if (response.status < 500) return response;
    const kind = [502, 503].includes(response.status) ? 'unavailable' : 'unknown';
    throw new ChannelError(kind, `${service} answered with HTTP ${response.status}.`);
  };
}

export async function contentOf(response: Response): Promise<Buffer> {
  if (response.ok) return Buffer.from(await response.arrayBuffer());
  const kind = response.status === 429 ? 'unavailable' : 'refused';
  throw new ChannelError(kind, `The download was answered with HTTP ${response.status}.`);
}

/** For a WebSocket that did not open, on a network that nothing else uses. */
export function socketFailure(service: string, { lastFailure }: Network): ChannelError {
  const reason = lastFailure ? ` (${lastFailure})` : '';
  return new ChannelError('unavailable', `${service}'s socket did not open${reason}.`);
}

export function foreignAnswer(service: string): ChannelError {
  return new ChannelError('unknown', `The answer was not ${service}'s. Check config.api_base.`);
}

export function apiRoot(configured: string | undefined, standard: string): string {
  return (configured ?? standard).replace(/\/+$/, '');
}

async function buffered(response: Response): Promise<Response> {
  const body = await readAtMost(response.body, MAX_ATTACHMENT_BYTES);
  if (!body) throw new ChannelError('refused', `It is over ${formatBytes(MAX_ATTACHMENT_BYTES)}.`);
  return new Response(body.length > 0 ? body : null, response);
}

function unanswered(service: string, error: unknown): ChannelError {
  return error instanceof Unreachable
    ? new ChannelError('unavailable', `${service} could not be reached (${error.message}).`)
    : new ChannelError('unknown', `${service} did not answer (${reasonOf(error)}).`);
}
