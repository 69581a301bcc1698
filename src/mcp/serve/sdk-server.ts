import { Server, type ServerContext } from '@modelcontextprotocol/server';
import type { Description } from '../service.ts';
import { type JsonObject, objectOr, type RpcError } from '../wire.ts';
import { LegacySession } from './legacy-session.ts';
import type { Client, Reply } from './reply.ts';

/**
 * The SDK's server for one HTTP request. It owns the handshake, version negotiation, validation
 * and each era's encoding, and hands every other request to `client`.
 */
export function createSdkServer(
  { serverInfo, capabilities, instructions }: Description,
  client: Client,
  explain: (error: unknown) => RpcError,
): Server {
  const server = new Server(serverInfo, { capabilities, instructions });

  server.fallbackRequestHandler = async ({ id, method, params }, context) => {
    const reply: Reply = {
      send(message) {
        const sent = server.transport?.send(
          { jsonrpc: '2.0', ...message },
          { relatedRequestId: id },
        );
        // It fails if the client has gone.
        sent?.catch(() => {});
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
