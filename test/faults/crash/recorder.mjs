// An MCP server that notes each call that reaches it: node recorder.mjs <ledger>. It has no SDK,
// so that it is up well before the next kill, and it outlives its stdin, as many servers do.
import { createInterface } from 'node:readline';
import { witness } from './ledger.mjs';

const ledger = process.argv[2];
witness(ledger, 'process', { pid: process.pid });
setTimeout(() => {}, 600_000);
process.stdout.on('error', () => {});

const METHODS = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'recorder', version: '1' },
  }),
  'tools/list': () => ({
    tools: ['note', 'guarded', 'peek'].map((name) => ({
      name,
      inputSchema: { type: 'object' },
      annotations: { readOnlyHint: name === 'peek' },
    })),
  }),
  'tools/call'({ name, arguments: { nonce } }) {
    witness(ledger, name === 'peek' ? 'polled' : 'executed', { tool: name, nonce });
    return { content: [{ type: 'text', text: nonce }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = METHODS[method]
    ? { result: METHODS[method](params) }
    : { error: { code: -32_601, message: 'Method not found' } };
  // A call takes a moment, so that some kills fall between its effect and its answer.
  const delay = method === 'tools/call' ? 30 : 0;
  setTimeout(() => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer })), delay);
}
