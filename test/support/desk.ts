import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { listening } from './listening.ts';

const tool = (name, readOnlyHint = false) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint },
});
const TOOLS = [tool('read', true), tool('peek'), tool('publish'), tool('delete.page')];

/** A real MCP server whose answer a test sets, and which notes every call that reaches it. */
export async function startDesk() {
  const desk = { calls: [], answer: 'queued', isError: false, hangs: false, url: '' };
  const handler = createMcpHandler(() => {
    const server = new Server({ name: 'desk', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: TOOLS }));
    server.setRequestHandler('tools/call', async ({ params }) => {
      desk.calls.push([params.name, params.arguments]);
      if (desk.hangs) await new Promise(() => {});
      return { content: [{ type: 'text', text: desk.answer }], isError: desk.isError };
    });
    return server;
  });

  const http = createServer(toNodeHandler(handler));
  desk.url = `http://127.0.0.1:${await listening(http)}/mcp`;
  return desk;
}
