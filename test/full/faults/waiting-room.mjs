// An MCP server that holds every call until it is told to answer, and then answers in an order of
// its caller's choosing. As a program: node waiting-room.mjs legacy|modern
import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/server';
import { hostOnStdio } from '../../mcp/fixtures/hosts.mjs';

const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });

export function waitingRoom() {
  const waiting = new Map();
  const tools = {
    async wait({ label }, { _meta: { progressToken }, notify }) {
      const report = (progress) =>
        notify({
          method: 'notifications/progress',
          params: { progressToken, progress, message: label },
        });
      const released = new Promise((resolve) => waiting.set(label, resolve));
      await report(1);
      await released;
      await report(2).catch(() => {});
      return text(label);
    },
    release({ labels }) {
      for (const label of labels) waiting.get(label)();
      return text('released');
    },
    guarded: ({ label }) => text(label),
  };

  return () => {
    const server = new Server({ name: 'room', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({
      tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })),
    }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
      tools[params.name](params.arguments, mcpReq),
    );
    return server;
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  await hostOnStdio(waitingRoom, process.argv[2]);
