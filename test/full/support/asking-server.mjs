// A user's MCP server that asks before it books, on the official SDK.
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const server = new McpServer({ name: 'tables', version: '1.0.0' });

server.registerTool('book', {}, async () => {
  const answer = await server.server.elicitInput({
    message: 'Which table?',
    requestedSchema: {
      type: 'object',
      properties: {
        room: { type: 'string', enum: ['garden', 'cellar'] },
        guests: { type: 'integer', minimum: 1 },
      },
      required: ['room', 'guests'],
    },
  });
  return { content: [{ type: 'text', text: JSON.stringify(answer) }] };
});

await server.connect(new StdioServerTransport());
