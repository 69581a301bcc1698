// The SDK builds a server, a web Request and a web Response for each request, which costs several
// times the rest of a call. So a `tools/call` that is plainly well formed is answered here, and
// anything in doubt is left to the SDK. A differential test holds the two together.
import type { IncomingHttpHeaders } from 'node:http';
import { isJSONRPCRequest, isJsonContentType, isSpecType } from '@modelcontextprotocol/server';
import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import {
  CODE,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  type Request,
  type RpcError,
} from '../wire.ts';
import { Cancelled } from './legacy-session.ts';
import type { Client, HttpReply } from './reply.ts';

export interface ToolCall {
  era: 'legacy' | 'modern';
  request: Request;
}

export function recognizeToolCall(
  headers: IncomingHttpHeaders,
  body: unknown,
): ToolCall | undefined {
  const { method, params } = objectOr(body);
  if (method !== 'tools/call' || !isObject(params)) return undefined;
  if (!isJSONRPCRequest(body)) return undefined;

  const { accept = '', 'content-type': contentType } = headers;
  if (contentType !== 'application/json' && !isJsonContentType(contentType)) return undefined;
  if (!accept.includes('application/json') || !accept.includes('text/event-stream')) {
    return undefined;
  }

  const version = headers['mcp-protocol-version']?.toString();
  const meta = objectOr(params._meta);
  const request = { id: body.id, method, params };
  if (!(META.version in meta)) {
    const isKnown = version === undefined || LEGACY_VERSIONS.includes(version);
    return isKnown ? { era: 'legacy', request } : undefined;
  }
  const agrees =
    version === MODERN_VERSION &&
    headers['mcp-method'] === method &&
    headers['mcp-name'] === params.name &&
    // That would be the start of an encoded header.
    !headers['mcp-name']?.includes('=?');
  return agrees && isModernEnvelope(meta) ? { era: 'modern', request } : undefined;
}

function isModernEnvelope(meta: Readonly<JsonObject>): boolean {
  const { [META.clientInfo]: clientInfo, [META.logLevel]: logLevel } = meta;
  return (
    meta[META.version] === MODERN_VERSION &&
    isSpecType.ClientCapabilities(meta[META.capabilities]) &&
    (clientInfo === undefined || isSpecType.Implementation(clientInfo)) &&
    (logLevel === undefined || isSpecType.LoggingLevel(logLevel))
  );
}

export async function answerToolCall(
  { era, request }: ToolCall,
  client: Client,
  reply: HttpReply,
  server: { serverInfo: JsonObject; explain(error: unknown): RpcError },
): Promise<void> {
  const { id } = request;
  try {
    let result = await client.serve(request, reply);
    if (era === 'modern') {
      const _meta = { [META.serverInfo]: server.serverInfo, ...objectOr(result._meta) };
      result = { resultType: 'complete', ...result, _meta };
    }
    reply.end({ jsonrpc: '2.0', id, result });
  } catch (cause) {
    if (cause instanceof Cancelled) return reply.end();
    const error = server.explain(cause);
    const status = era === 'modern' && error.code === CODE.missingCapability ? 400 : 200;
    reply.end({ jsonrpc: '2.0', id, error }, status);
  }
}
