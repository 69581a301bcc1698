import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { startCli } from '../cli/harness.ts';
import { BIN } from '../support/gateway.ts';
import { cleanUpLater, scratchDir } from '../support/scratch.ts';
import { waitUntil } from '../support/wait.ts';

/** The SDK's own client, on `garyx mcp serve`. `heard` has the notifications that it got. */
export async function openEditor(gateway, options = {}) {
  const {
    args = [],
    era = 'legacy',
    name = 'My Editor',
    cwd = scratchDir(),
    handlers = {},
  } = options;
  const versionNegotiation = { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' };
  const client = new Client(
    { name, version: '1' },
    { capabilities: options.capabilities ?? {}, versionNegotiation },
  );
  for (const [method, handler] of Object.entries(handlers))
    client.setRequestHandler(method, handler);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [BIN, 'mcp', 'serve', '--agent', 'held', ...args],
    env: gateway.env,
    cwd,
    stderr: 'pipe',
  });
  const editor = {
    client,
    cwd,
    heard: [],
    stderr: '',
    names: async () => (await client.listTools()).tools.map((tool) => tool.name),
    say: async (tool, input = {}, requestOptions = {}) =>
      (await client.callTool({ name: tool, arguments: input }, requestOptions)).content[0].text,
  };
  client.fallbackNotificationHandler = async ({ method }) => void editor.heard.push(method);
  transport.stderr.on('data', (text) => {
    editor.stderr += text;
  });
  cleanUpLater(() => client.close());
  await client.connect(transport);
  return editor;
}

export const HELLO =
  '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",' +
  '"capabilities":{},"clientInfo":{"name":"by-hand","version":"1"}}}';

/** For what the SDK would parse and rewrite. `ask` gives the line that answers its own. */
export function serveByHand(env, args = []) {
  const cli = startCli(env, ['mcp', 'serve', '--agent', 'held', ...args], { cwd: scratchDir() });
  const lines = [];
  createInterface(cli.child.stdout).on('line', (line) => lines.push(line));
  const ask = (line) => {
    const { id } = JSON.parse(line);
    cli.child.stdin.write(`${line}\n`);
    return waitUntil(() => lines.find((answer) => JSON.parse(answer).id === id));
  };
  return { ...cli, ask };
}
