import {
  type CallToolResult,
  Client,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as z from 'zod';
import { messageOf } from '../../base/errors.ts';
import { objectOr, tryParseJson } from '../../base/json.ts';
import { formatJson, parseJson, RawJson } from '../../base/raw-json.ts';
import { withStandIns } from '../../base/stand-ins.ts';
import { oneLine } from '../../base/text.ts';
import { VERSION } from '../../package.ts';
import { GATEWAY_CALL_TIMEOUT_MS } from '../call-timeout.ts';
import { HttpServer, httpTransport } from '../mcp-client.ts';
import type { ToolRequest } from './request.ts';

const DESCRIPTION_LENGTH = 90;

const Server = z.union([
  HttpServer,
  z.object({
    type: z.literal('stdio'),
    command: z.string(),
    args: z.array(z.string()),
    env: z.record(z.string(), z.string()),
    cwd: z.string().optional(),
  }),
]);
type Server = z.infer<typeof Server>;
const McpConfig = z.object({ mcpServers: z.record(z.string(), Server) });

export function readServers(json: string): Map<string, Server> {
  return new Map(Object.entries(McpConfig.parse(JSON.parse(json)).mcpServers));
}

export async function callTool(server: Server, request: ToolRequest): Promise<string> {
  const failed = `${request.server}.${request.tool} failed`;
  // A direct stdio server is reached by the SDK alone, which would send a stand-in as it is.
  const args = server.type === 'stdio' ? request.arguments : withStandIns(request.arguments);
  let structured: unknown;
  const keepStructured = (json: string) => {
    const { result } = objectOr(tryParseJson(json, parseJson));
    structured = objectOr(result).structuredContent ?? structured;
  };
  try {
    const call = (client: Client) =>
      client.callTool(
        { name: request.tool, arguments: args },
        { timeout: GATEWAY_CALL_TIMEOUT_MS },
      );
    const result = await withClient(server, call, keepStructured);
    const shown = displayResult(result.content, structured ?? result.structuredContent);
    return result.isError ? `${failed}: ${shown}` : shown;
  } catch (error) {
    return `${failed}: ${messageOf(error)}`;
  }
}

export async function describeServers(servers: Map<string, Server>): Promise<string> {
  const sections = [...servers].map(async ([name, server]) => {
    try {
      const { tools } = await withClient(server, (client) => client.listTools());
      if (tools.length === 0) return `${name} has no tools.`;
      return [name, ...tools.map((tool) => describeTool(name, tool))].join('\n');
    } catch (error) {
      return `${name} is unavailable: ${messageOf(error)}`;
    }
  });
  return (await Promise.all(sections)).join('\n\n');
}

function describeTool(server: string, { name, description, inputSchema }: Tool): string {
  const parameters = Object.keys(inputSchema.properties ?? {}).map((key) =>
    inputSchema.required?.includes(key) ? key : `${key}?`,
  );
  const signature = `  ${server}.${name} {${parameters.join(', ')}}`;
  return description
    ? `${signature}\n      ${oneLine(description, DESCRIPTION_LENGTH)}`
    : signature;
}

/** A result as a person reads it, with JSON indented and links named. */
function displayResult(content: CallToolResult['content'], structured: unknown): string {
  const parts = content.map((block) => {
    if (block.type === 'text') return readable(block.text);
    if (block.type === 'resource_link') return `[link: ${block.uri}]`;
    if (block.type !== 'resource') return `[${block.type}: ${block.mimeType}]`;
    return 'text' in block.resource
      ? readable(block.resource.text)
      : `[resource: ${block.resource.uri}]`;
  });
  if (parts.length > 0) return parts.join('\n');
  return structured ? formatJson(structured, 2) : '(an empty result)';
}

function readable(text: string): string {
  return tryParseJson(text) === undefined ? text : formatJson(new RawJson(text), 2);
}

async function withClient<T>(
  server: Server,
  use: (client: Client) => Promise<T>,
  onReceived = (_json: string) => {},
): Promise<T> {
  const client = new Client({ name: 'garyx-probe', version: VERSION });
  try {
    await client.connect(transportTo(server, onReceived));
    return await use(client);
  } finally {
    await client.close();
  }
}

function transportTo(server: Server, onReceived: (json: string) => void): Transport {
  if (server.type === 'stdio') return new StdioClientTransport({ ...server, stderr: 'ignore' });
  return httpTransport(server, onReceived);
}
