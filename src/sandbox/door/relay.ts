// Passes one HTTP request on, and its answer back. Neither is held in memory, and no redirect is followed.
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { untilAborted } from '../../base/abort.ts';
import { reasonOf } from '../../net/failure.ts';
import { GaryxError } from '../../protocol/errors.ts';

const OF_ONE_HOP =
  /^(connection|expect|host|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;

export function endToEnd(headers: IncomingHttpHeaders, dropped?: RegExp): IncomingHttpHeaders {
  const entries = Object.entries(headers);
  return Object.fromEntries(
    entries.filter(([name]) => !OF_ONE_HOP.test(name) && !dropped?.test(name)),
  );
}

export async function passOn(
  request: IncomingMessage,
  response: ServerResponse,
  { url, headers, dispatcher }: { url: URL; headers: IncomingHttpHeaders; dispatcher: Dispatcher },
): Promise<Dispatcher.ResponseData> {
  const hungUp = new AbortController();
  const { signal } = hungUp;
  if (response.destroyed) hungUp.abort();
  response.once('close', () => hungUp.abort());
  const hasBody =
    Number(request.headers['content-length']) > 0 || request.headers['transfer-encoding'];
  const send = () =>
    dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: request.method ?? 'GET',
      headers,
      body: hasBody ? request : null,
      signal,
    });
  // While it is still connecting, undici does not heed the signal.
  return untilAborted(signal, send).catch((error) => {
    throw unreachable(url.host, error);
  });
}

export async function passBack(answer: Dispatcher.ResponseData, response: ServerResponse) {
  response.writeHead(answer.statusCode, endToEnd(answer.headers)).flushHeaders();
  // A failure ends both, which is all that the program can be told by now.
  await pipeline(answer.body, response).catch(() => {});
}

export function unreachable(host: string, error: unknown): GaryxError {
  return new GaryxError('unavailable', `${host} could not be reached: ${reasonOf(error)}.`);
}
