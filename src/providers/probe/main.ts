// The built-in `probe` agent: a program for the `command` provider with a real MCP client and no
// model. It lets a newcomer see the whole loop, and lets anyone try their MCP servers.
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../base/errors.ts';
import { parseRequest } from './request.ts';
import { callTool, describeServers, readServers } from './servers.ts';

const INTRODUCTION = `I am the probe: a real MCP client with no model, so I only follow these commands.

  status                     call the gateway's status tool
  <server>.<tool> {json}     call any tool below, such as: garyx.schedule_followup {"delay_seconds": 10, "prompt": "status"}
`;

async function answer(configPath: string, prompt: string): Promise<string> {
  const servers = readServers(readFileSync(configPath, 'utf8'));
  const request = parseRequest(prompt, [...servers.keys()]);
  if (request.type === 'mistake') return request.message;

  const server = request.type === 'call' && servers.get(request.server);
  if (server) return callTool(server, request);
  return `${INTRODUCTION}\n${await describeServers(servers)}`;
}

try {
  const configPath = process.env.GARYX_MCP_CONFIG;
  if (!configPath) {
    throw new Error('The gateway starts this program. Try `garyx chat --agent probe`.');
  }
  console.log(await answer(configPath, await text(process.stdin)));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
