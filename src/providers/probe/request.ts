import { messageOf } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { parseJson } from '../../base/raw-json.ts';

export interface ToolRequest {
  type: 'call';
  server: string;
  tool: string;
  arguments: Record<string, unknown>;
}

type Request = ToolRequest | { type: 'list' } | { type: 'mistake'; message: string };

/** The bracketed paragraph that the gateway puts before a follow-up's own prompt. */
const HEADER = /^\[.*?\]\r?\n\r?\n/s;
const CALL = /^([^\s{.]+\.[^\s{]+)\s*(.*)$/s;

export function parseRequest(prompt: string, servers: readonly string[]): Request {
  const line = prompt.trim().replace(HEADER, '').trim();
  const [, name, json] = CALL.exec(line.replace(/^status(?=\s*(\{|$))/i, 'garyx.status')) ?? [];
  if (!name) return { type: 'list' };

  // Server and tool names may both hold dots, so the longest server name that fits wins.
  const [server] = servers
    .filter((candidate) => name.startsWith(`${candidate}.`))
    .sort((a, b) => b.length - a.length);
  if (!server) {
    if (!json?.startsWith('{')) return { type: 'list' };
    const message = `No server offers ${name}. This run has: ${servers.join(', ')}. Send "help" to list their tools.`;
    return { type: 'mistake', message };
  }

  try {
    const data = parseJson(json || '{}');
    if (!isObject(data)) throw new Error('they are not an object');
    return { type: 'call', server, tool: name.slice(server.length + 1), arguments: data };
  } catch (error) {
    const message = `I could not read the arguments (${messageOf(error)}). Write them as JSON: ${name} {"key": "value"}`;
    return { type: 'mistake', message };
  }
}
