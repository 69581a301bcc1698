// A user's MCP server that asks before it books, on the official SDK.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const server = new McpServer({ name: 'tables', version: '1.0.0' });
const reply = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

const FORM = {
  message: 'Which table?',
  requestedSchema: {
    type: 'object',
    properties: {
      room: { type: 'string', enum: ['garden', 'cellar'] },
      guests: { type: 'integer', minimum: 1 },
    },
    required: ['room', 'guests'],
  },
};

server.registerTool('book', {}, async () => reply(await server.server.elicitInput(FORM)));

// It asks again and again, and ends the call as soon as one of them is turned away.
server.registerTool('pester', {}, async () => {
  const asked = Array.from({ length: 21 }, () => server.server.elicitInput(FORM));
  return reply(await Promise.any(asked));
});

await server.connect(new StdioServerTransport());
