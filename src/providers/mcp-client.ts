// For the programs of ours that are MCP clients: the probe and the stdio bridge.
import {
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import * as z from 'zod';

export const HttpServer = z.object({
  type: z.enum(['http', 'sse']),
  url: z.string(),
  headers: z.record(z.string(), z.string()),
});

export function httpTransport({ type, url, headers }: z.infer<typeof HttpServer>): Transport {
  const Http = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Http(new URL(url), { requestInit: { headers } });
}
