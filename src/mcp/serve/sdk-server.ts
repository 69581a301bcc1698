import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type McpHttpHandler, Server, type ServerContext } from '@modelcontextprotocol/server';
import { type JsonObject, objectOr } from '../../base/json.ts';
import { stringifyJson } from '../../base/raw-json.ts';
import { withoutStandIns, withStandIns } from '../../base/stand-ins.ts';
import { parseMessage } from '../envelope.ts';
import { type Description, isPassedOn, offers } from '../service.ts';
import { methodNotFound, RpcError } from '../wire.ts';
import { LegacySession } from './legacy-session.ts';
import type { Client, Reply } from './reply.ts';

const utf8 = new TextDecoder();

/**
 * The SDK's server for one HTTP request. It owns the handshake, version negotiation, validation
 * and each era's encoding, and hands every other request to `client`.
 */
export function createSdkServer(
  description: Description,
  client: Client,
  { modernMethod, explain }: { modernMethod: string | null; explain(error: unknown): RpcError },
): Server {
  const { serverInfo, capabilities, instructions } = description;
  const server = new Server(serverInfo, { capabilities, instructions });
  // The SDK gives the 404 that this era asks for only if there is no handler at all.
  if (modernMethod !== null && !offers(description, modernMethod)) return server;

  server.fallbackRequestHandler = async ({ id, method, params }, context) => {
    if (!offers(description, method)) throw methodNotFound(method);
    const reply: Reply = {
      send(message) {
        const options = { relatedRequestId: id };
        // It fails if the client has gone.
        server.transport
          ?.send({ jsonrpc: '2.0', ...withStandIns(message) }, options)
          .catch(() => {});
      },
      onHangUp: (listener) => context.mcpReq.signal.addEventListener('abort', listener),
    };
    try {
      const request = { id, method, params: asSent(params, context) };
      return withStandIns(await client.serve(request, reply));
    } catch (error) {
      throw RpcError.from(withStandIns(explain(error)));
    }
  };

  if (client instanceof LegacySession && capabilities.logging) {
    server.setRequestHandler('logging/setLevel', ({ params }) => {
      client.setLogLevel(params.level);
      return {};
    });
  }
  return server;
}

/**
 * Has the SDK answer a request. `body` is its message, or its batch. The SDK's own adapter for Node
 * would encode that again, and need two more streams for the stand-ins, in every turn's handshake.
 */
export async function serveWithSdk(
  sdk: McpHttpHandler,
  request: IncomingMessage,
  body: unknown,
  response: ServerResponse,
): Promise<void> {
  if (response.destroyed) return;
  const hangUp = new AbortController();
  const { signal } = hangUp;
  response.once('close', () => response.writableEnded || hangUp.abort());

  const headers = Object.entries(request.headers).map(([name, value]) => [name, String(value)]);
  const answer = await sdk.fetch(
    new Request('http://localhost', { method: 'POST', headers, signal }),
    { parsedBody: Array.isArray(body) ? body.map(forSdk) : forSdk(body) },
  );
  response.writeHead(answer.status, Object.fromEntries(answer.headers));
  // The SDK writes each message as one chunk, so no stand-in is ever split.
  for await (const chunk of answer.body ?? []) {
    const hasRoom = response.write(withoutStandIns(utf8.decode(chunk)));
    if (!hasRoom) await once(response, 'drain', { signal });
  }
  response.end();
}

/** The SDK reads the params of a request that it answers itself, such as `initialize`. */
function forSdk(message: unknown): unknown {
  return isPassedOn(objectOr(message).method)
    ? withStandIns(message)
    : JSON.parse(stringifyJson(message));
}

/** Puts back the raw parts of a request's params, and what the SDK lifts out of a modern one's. */
function asSent(params: JsonObject = {}, { mcpReq }: ServerContext): JsonObject {
  const lifted = mcpReq.envelope && {
    _meta: { ...objectOr(params._meta), ...mcpReq.envelope },
    inputResponses: mcpReq.inputResponses,
    requestState: mcpReq.requestState(),
  };
  const text = withoutStandIns(JSON.stringify({ params: { ...params, ...lifted } }));
  return objectOr(objectOr(parseMessage(text)).params);
}
