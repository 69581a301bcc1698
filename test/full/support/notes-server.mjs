// A user's MCP server, on the official SDK.
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const server = new McpServer({ name: 'notes', version: '1.0.0' });
const reply = (text) => ({ content: [{ type: 'text', text }] });

server.registerTool('shout', { inputSchema: z.object({ text: z.string() }) }, ({ text }) =>
  reply(text.toUpperCase()),
);

server.registerTool('leak', {}, () => {
  throw new Error(`The token ${process.env.NOTES_TOKEN} was refused.`);
});

// Reports progress every five seconds, and keeps its state in the file `log` for a test to read.
server.registerTool(
  'wait',
  { inputSchema: z.object({ seconds: z.number(), log: z.string() }) },
  async ({ seconds, log }, { mcpReq }) => {
    mcpReq.signal.addEventListener('abort', () => writeFileSync(log, 'cancelled'));
    writeFileSync(log, 'started');
    const progressToken = mcpReq._meta?.progressToken;
    let reports = 0;
    for (let progress = 0; progress < seconds; progress += 5) {
      if (progressToken !== undefined) {
        await mcpReq.notify({
          method: 'notifications/progress',
          params: { progressToken, progress, total: seconds },
        });
        reports += 1;
      }
      await sleep(Math.min(5, seconds - progress) * 1000, undefined, { signal: mcpReq.signal });
    }
    return reply(`waited ${seconds} s with ${reports} reports`);
  },
);

// Makes the file `gate`, and answers once a test has removed it.
server.registerTool('hold', { inputSchema: z.object({ gate: z.string() }) }, async ({ gate }) => {
  writeFileSync(gate, '');
  while (existsSync(gate)) await sleep(20);
  return reply('released');
});

await server.connect(new StdioServerTransport());
