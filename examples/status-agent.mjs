// An agent for the `command` provider, in plain Node. It calls one of the gateway's tools and
// replies with what it learned. To try it, add this to garyx.json:
//
//   "agents": { "example": { "provider_type": "command", "command": "node",
//                            "args": ["/path/to/examples/status-agent.mjs"] } }
import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';

const prompt = await text(process.stdin);
const { mcpServers } = JSON.parse(await readFile(process.env.GARYX_MCP_CONFIG, 'utf8'));

/** One MCP call. In protocol 2026-07-28 it needs no handshake, so `fetch` is enough. */
async function callTool(server, name, args) {
  const { url, headers } = mcpServers[server];
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      ...headers,
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': 'tools/call',
      'Mcp-Name': name,
    },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: {
        name,
        arguments: args,
        _meta: {
          'io.modelcontextprotocol/protocolVersion': '2026-07-28',
          'io.modelcontextprotocol/clientCapabilities': {},
        },
      },
    }),
  });
  const { result, error } = await response.json();
  // Throwing exits with code 1, which fails the run and shows the end of stderr.
  if (error) throw new Error(error.message);
  return result;
}

const { structuredContent: status } = await callTool('garyx', 'status', {});
console.log(`You said: ${prompt}`);
console.log(`This is run ${status.current_context.run_id}.`);
for (const file of JSON.parse(process.env.GARYX_ATTACHMENTS)) {
  console.log(`You attached ${file.name} (${file.bytes} bytes).`);
}
