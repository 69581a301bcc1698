// For the programs of ours that are MCP clients: the probe and the stdio bridge.

import {
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import * as z from 'zod';
import { withoutStandIns } from '../base/stand-ins.ts';

export const HttpServer = z.object({
  type: z.enum(['http', 'sse']),
  url: z.string(),
  headers: z.record(z.string(), z.string()),
});

/**
 * The SDK's transport, made to change no digit: stand-ins in what is sent are put back, and
 * `onReceived` gets each message as the server wrote it, before the SDK parses it.
 */
export function httpTransport(
  { type, url, headers }: z.infer<typeof HttpServer>,
  onReceived: (json: string) => void,
): Transport {
  const exactFetch: FetchLike = async (target, init) => {
    const body = typeof init?.body === 'string' ? withoutStandIns(init.body) : init?.body;
    const response = await fetch(target, { ...init, body });
    const contentType = response.headers.get('content-type') ?? '';
    // A modern server may send a request's error with a 400, which the SDK takes as its answer.
    const isRefusal = response.status === 400 && new Headers(init?.headers).has('mcp-method');
    if (!(response.ok || isRefusal) || !response.body) return response;
    if (contentType.startsWith('text/event-stream')) {
      return new Response(response.body.pipeThrough(eventTap(onReceived)), response);
    }
    if (contentType.startsWith('application/json')) onReceived(await response.clone().text());
    return response;
  };
  const Http = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Http(new URL(url), { requestInit: { headers }, fetch: exactFetch });
}

function eventTap(onData: (data: string) => void) {
  const utf8 = new TextDecoder();
  const parser = createParser({
    onEvent: ({ event = 'message', data }) => event === 'message' && onData(data),
  });
  return new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      parser.feed(utf8.decode(chunk, { stream: true }));
      out.enqueue(chunk);
    },
  });
}
