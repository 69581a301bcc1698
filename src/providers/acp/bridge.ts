// A stdio MCP server that relays to an HTTP one, for ACP agents that take only stdio servers.
// Its target comes in the environment, since the grant must not show in a list of processes.
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
} from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { messageOf } from '../../base/errors.ts';
import { HttpServer, httpTransport } from '../mcp-client.ts';

const server = httpTransport(HttpServer.parse(JSON.parse(process.env.GARYX_BRIDGE_TARGET ?? '{}')));
const agent = new StdioServerTransport();

async function forward(message: JSONRPCMessage): Promise<void> {
  try {
    await server.send(message);
  } catch (cause) {
    if (!isJSONRPCRequest(message)) return;
    const error = { code: ProtocolErrorCode.InternalError, message: messageOf(cause) };
    await agent.send({ jsonrpc: '2.0', id: message.id, error });
  }
}

agent.onmessage = (message) => void forward(message);
server.onmessage = (message) => {
  // After `initialize`, HTTP requests must name the version that it settled on.
  const version = 'result' in message ? message.result.protocolVersion : undefined;
  if (typeof version === 'string') server.setProtocolVersion?.(version);
  void agent.send(message);
};
process.stdin.once('end', () => process.exit());

await server.start();
await agent.start();
