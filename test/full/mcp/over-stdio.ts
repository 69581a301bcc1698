import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { startCli } from '../../cli/harness.ts';
import { listening } from '../../support/listening.ts';

/**
 * Puts `garyx mcp serve` behind a URL, for a suite that knows only HTTP. It serves one request at a
 * time, whose stream gets whatever the server says until it answers.
 */
export async function overStdio(env, args) {
  const { child } = startCli(env, ['mcp', 'serve', ...args]);
  let current;
  createInterface(child.stdout).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    current?.response.write(`data: ${line}\n\n`);
    if (method || id !== current?.id) return;
    current.response.end();
    current = undefined;
  });

  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const message = await json(request);
    if (message.method && 'id' in message) {
      current = {
        id: message.id,
        response: response.writeHead(200, { 'content-type': 'text/event-stream' }),
      };
    } else {
      response.writeHead(202).end();
    }
    child.stdin.write(`${JSON.stringify(message)}\n`);
  });
  return `http://127.0.0.1:${await listening(server)}/mcp`;
}
