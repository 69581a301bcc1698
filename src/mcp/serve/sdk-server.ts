import { Server, type ServerContext } from '@modelcontextprotocol/server';
import { type JsonObject, objectOr } from '../../base/json.ts';
import { type Description, offers } from '../service.ts';
import { methodNotFound, type RpcError } from '../wire.ts';
import { LegacySession } from './legacy-session.ts';
import type { Client, Reply } from './reply.ts';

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
        server.transport?.send({ jsonrpc: '2.0', ...message }, options).catch(() => {});
      },
      onHangUp: (listener) => context.mcpReq.signal.addEventListener('abort', listener),
    };
    try {
      return await client.serve({ id, method, params: asSent(params, context) }, reply);
    } catch (error) {
      throw explain(error);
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

/** Puts back what the SDK lifts out of a modern request's params. */
function asSent(params: JsonObject = {}, { mcpReq }: ServerContext): JsonObject {
  if (!mcpReq.envelope) return params;
  return {
    ...params,
    _meta: { ...objectOr(params._meta), ...mcpReq.envelope },
    inputResponses: mcpReq.inputResponses,
    requestState: mcpReq.requestState(),
  };
}
