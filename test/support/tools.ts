import { RawJson, stringifyJson } from '../../src/base/raw-json.ts';

/** An id that JSON.parse would round, and arguments that `callTool` sends with all of it. */
export const LONG_ID = '1234567890123456789';
export const WITH_LONG_ID = new RawJson(`{"id":${LONG_ID}}`);

let nextId = 1;

/** One `tools/call` as the plainest client sends it, with a held run's grant. */
export async function callTool(run, name, args = {}, server = 'garyx') {
  const { url, headers } = run.servers[server];
  const meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      ...headers,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'tools/call',
      'mcp-name': name,
    },
    body: stringifyJson({
      jsonrpc: '2.0',
      id: nextId++,
      method: 'tools/call',
      params: { name, arguments: args, _meta: meta },
    }),
  });
  const body = await response.text();
  const last = body.startsWith('{')
    ? body
    : body
        .match(/^data: .*$/gm)
        .at(-1)
        .slice('data: '.length);
  const { result, error } = JSON.parse(last);
  return { status: response.status, error, ...result, text: result?.content[0]?.text };
}
