// A legacy stdio MCP server with no SDK, so that it takes little of the machine. Its argument is
// the number of tools to list, or a file that holds them. Each answers with `text`, repeated `times`, and with `rows` of
// structured content if asked, of which the last is `text` again.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const inputSchema = {
  type: 'object',
  properties: { text: { type: 'string' }, times: { type: 'integer' } },
  required: ['text'],
};
const [wanted = '3'] = process.argv.slice(2);
const others = Array.from({ length: Number(wanted) - 1 || 0 }, (_, n) => `tool_${n}`);
const tools = wanted.endsWith('.json')
  ? JSON.parse(readFileSync(wanted, 'utf8'))
  : [...others, 'echo'].map((name) => ({ name, description: 'Echoes.', inputSchema }));

function rowsEndingIn(text, count) {
  const ids = randomBytes(count * 7)
    .toString('hex')
    .match(/.{14}/g)
    .map((id) => id.slice(1));
  return { rows: [...ids, text].map((id) => ({ id })) };
}

const methods = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'upstream', version: '1' },
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools }),
  'tools/call': ({ arguments: { text, times = 1, rows } }) => ({
    content: [{ type: 'text', text: text.repeat(times) }],
    structuredContent: rows && rowsEndingIn(text, rows),
  }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = methods[method]?.(params);
  const outcome = result ? { result } : { error: { code: -32_601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...outcome })}\n`);
});
