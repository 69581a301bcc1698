// A stdio MCP server that relays to an HTTP one, for agents that cannot reach that themselves.
// Its target comes in the environment, since the grant must not show in a list of processes.
import { type JSONRPCMessage, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors.ts';
import { objectOr, tryParseJson } from '../../base/json.ts';
import { type Plan, parseAll, parseJson, RawJson, stringifyLine } from '../../base/raw-json.ts';
import { withStandIns } from '../../base/stand-ins.ts';
import { readLines } from '../../process/lines.ts';
import { HttpServer, httpTransport } from '../mcp-client.ts';

/** The SDK's transport reads these of a request's params, for its headers. */
const params: Plan = (key) => (['name', 'uri', '_meta'].includes(key) ? parseAll : 'raw');

const target = HttpServer.parse(JSON.parse(process.env.GARYX_BRIDGE_TARGET ?? '{}'));
const server = httpTransport(target, (json) => {
  const message = tryParseJson(json);
  if (message === undefined) return;
  // After `initialize`, HTTP requests must name the version that it settled on.
  const { protocolVersion } = objectOr(objectOr(message).result);
  if (typeof protocolVersion === 'string') server.setProtocolVersion?.(protocolVersion);
  tellAgent(new RawJson(json));
});

function tellAgent(message: unknown): void {
  process.stdout.write(`${stringifyLine(message)}\n`);
}

async function forward(line: string): Promise<void> {
  const message = parseJson(line, () => params);
  await server.send(withStandIns(message as JSONRPCMessage)).catch((cause) => {
    const { id, method } = objectOr(message);
    const error = { code: ProtocolErrorCode.InternalError, message: messageOf(cause) };
    if (id !== undefined && method !== undefined) tellAgent({ jsonrpc: '2.0', id, error });
  });
}

await server.start();
process.stdin.once('end', () => process.exit());
readLines(process.stdin, {
  // The gateway has the limit, and answers a request that is over it.
  maxBytes: Number.POSITIVE_INFINITY,
  // A line that is not JSON has no id to answer.
  onLine: (line) => void forward(line).catch(() => {}),
});
