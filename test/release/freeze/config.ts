/**
 * An MCP server with one tool, which reads a file in the workspace. It is written into the config
 * because a cached catalogue is tied to the server's arguments, where a path would change.
 */
const NOTES_SERVER = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const send = (reply) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  const tool = { name: 'read', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };
  const answers = {
    initialize: () => ({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1' } }),
    'tools/list': () => ({ tools: [tool] }),
    'tools/call': () => ({ content: [{ type: 'text', text: require('fs').readFileSync(params.arguments.file, 'utf8') }] }),
  };
  if (id === undefined) return;
  if (!answers[method]) return send({ error: { code: -32601, message: 'No such method.' } });
  try { send({ result: answers[method]() }); } catch { send({ error: { code: -32602, message: 'No such note.' } }); }
});`;

export function configOf({ values, telegram, slack, authority }, gateway = {}) {
  const held = { provider_type: 'command', command: 'sh', args: [values.held_agent] };
  const acp = { provider_type: 'acp', command: 'node', args: [values.acp_agent, '--load'] };
  const accountOn = ({ users, config }) => ({
    accounts: { main: { owners: [users.ann], allow_from: [users.bob], streaming: false, config } },
  });
  const config = {
    gateway: {
      shutdown_grace_seconds: 0,
      timezone: 'Europe/Prague',
      ...(values.database && { database_url: values.database, node_id: 'first' }),
      node_timeout_seconds: 60,
      ...gateway,
    },
    default_agent: 'echo',
    agents: {
      echo: { provider_type: 'command', command: 'cat' },
      broken: { provider_type: 'command', command: 'sh', args: ['-c', 'cat >/dev/null; exit 3'] },
      held,
      careful: { ...held, tools: { 'notes.read': 'ask', 'garyx.search': 'deny' } },
      acp: { ...acp, permission_mode: 'full', on_limit: 'wait' },
    },
    mcp_servers: {
      notes: { command: 'node', args: ['-e', NOTES_SERVER] },
      vault: { url: authority.resource },
    },
    channels: { telegram: accountOn(telegram), slack: accountOn(slack) },
    commands: [{ name: 'review', prompt: 'Review $ARGUMENTS.' }],
  };
  return `// A comment, as people write them.\n${JSON.stringify(config, null, 2)}\n`;
}
