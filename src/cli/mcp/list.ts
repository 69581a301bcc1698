import { GaryxClientError } from '../../client/index.ts';
import { locateHome } from '../../config/home.ts';
import { loadConfig } from '../../config/load.ts';
import { rulesOfServer } from '../../config/servers/rules.ts';
import type { McpServerDetails } from '../../protocol/mcp-servers.ts';
import { describeChangedTools, withoutStackFrames } from '../../protocol/words/mcp-servers.ts';
import { rulesInWords } from '../../protocol/words/rules.ts';
import { connect } from '../shared/connect.ts';
import { runnable } from '../shared/invocation.ts';
import { type JsonFlag, note, printData, table } from '../shared/output.ts';

const STDERR_LINES = 8;

export async function listServers(flags: JsonFlag & { check?: boolean }): Promise<void> {
  const { mcp_servers, changed_tools } = await askGateway(flags.check).catch((error) => {
    if (!(error instanceof GaryxClientError) || error.code !== 'unreachable') throw error;
    note(runnable('No server was checked, since the gateway is down: `garyx gateway run`.'));
    return { mcp_servers: readConfig(), changed_tools: [] };
  });

  if (mcp_servers.length === 0 && !flags.json) {
    note(runnable('No MCP servers. Use `garyx mcp add`, or `garyx mcp import`.'));
    return;
  }
  printData(flags, { mcp_servers, changed_tools }, () => {
    const heading = ['SERVER', 'STATE', 'TOOLS', 'TRANSPORT', 'SCOPE'];
    const overview = table([heading, ...mcp_servers.map(row)]);
    const changes = changed_tools.map(describeChangedTools).map(runnable);
    return [overview, ...mcp_servers.flatMap(remarks), ...changes].join('\n\n');
  });
}

async function askGateway(check: boolean | undefined) {
  const client = connect();
  const { mcpServers } = client;
  const known = (await mcpServers.list()).mcp_servers;
  const isInDoubt = ({ state, tool_count }: McpServerDetails) =>
    state === 'failed' || (state === 'idle' && tool_count === null);
  const mcp_servers = await Promise.all(
    known.map((server) => ((check ?? isInDoubt(server)) ? mcpServers.check(server.name) : server)),
  );
  return { mcp_servers, changed_tools: (await client.status()).changed_tools };
}

function readConfig(): McpServerDetails[] {
  const { config, brokenServers } = loadConfig(locateHome(process.env), process.env);
  const unchecked = (name: string) => ({
    tool_count: null,
    connections: 0,
    stderr: null,
    tools: [],
    tool_changes: [],
    ...rulesOfServer(config, name),
  });
  const usable = Object.entries(config.mcp_servers).map(([name, server]): McpServerDetails => {
    const { enabled, direct, transport, scope } = server;
    const state = enabled ? (direct ? 'direct' : 'idle') : 'disabled';
    return { name, state, transport, scope, last_error: null, ...unchecked(name) };
  });
  const broken = [...brokenServers].map(([name, last_error]): McpServerDetails => {
    return { name, state: 'failed', transport: null, scope: null, last_error, ...unchecked(name) };
  });
  return [...usable, ...broken];
}

function row({ name, state, tool_count, transport, scope }: McpServerDetails): string[] {
  return [name, state, String(tool_count ?? '-'), transport ?? '-', scope ?? '-'];
}

function remarks(server: McpServerDetails): string[] {
  const { name, last_error, stderr, tool_changes } = server;
  const lastWords = stderr ? withoutStackFrames(stderr).split('\n').slice(-STDERR_LINES) : [];
  const lines = [
    ...(last_error ? [`Last error: ${runnable(last_error)}`] : []),
    ...lastWords.map((line) => `| ${line}`),
    ...rulesInWords(server).map(([who, rule]) => `For ${who}: ${rule}`),
    ...tool_changes.map(({ tool, change, reason }) => `${tool} was ${change}: ${reason}.`),
  ];
  return lines.length > 0 ? [[name, ...lines].join('\n  ')] : [];
}
