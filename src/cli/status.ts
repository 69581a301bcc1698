import type { Command } from 'commander';
import { formatDuration } from '../base/text.ts';
import type { GatewayStatus, McpServerStatus } from '../client/index.ts';
import { clientOf } from '../ops/reach-gateway.ts';
import { gatewayAccess } from './shared/context.ts';
import { describeDefaultAgent, describeNode } from './shared/describe.ts';
import { runnable } from './shared/invocation.ts';
import { JSON_OPTION, type JsonFlag, note, printData, table } from './shared/output.ts';

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('show the running gateway, its agents and its MCP servers')
    .option(...JSON_OPTION)
    .action(async (flags: JsonFlag) => {
      const address = gatewayAccess();
      const status = await clientOf(address).status();
      printData(flags, { url: address.url, ...status }, summary);

      const { error, warnings } = status.config;
      if (error) note(`The config file is not in use; the last good one is. ${runnable(error)}`);
      for (const warning of warnings) note(`Warning: ${runnable(warning)}`);
    });
}

function summary(status: GatewayStatus & { url: string }): string {
  const uptime = formatDuration(status.uptime_seconds * 1000);
  const agents = status.providers.map(({ agent_id, installed }) =>
    installed ? agent_id : `${agent_id} (not installed)`,
  );
  const channels = status.channels.map(
    ({ name, state, last_error }) =>
      `${name} (${state})${last_error ? `: ${runnable(last_error)}` : ''}`,
  );
  return table([
    ['Gateway', `${status.url}, version ${status.version}, up ${uptime}`],
    ['Config', status.config.path],
    ['Threads', `${status.threads.total}, ${status.threads.active} running`],
    ['Default agent', describeDefaultAgent(status)],
    ...(status.node_id ? section('Nodes', status.nodes.map(describeNode)) : []),
    ...section('Agents', agents),
    ...section('Channels', channels),
    ...section('MCP servers', status.mcp_servers.map(describeServer)),
  ]);
}

function section(heading: string, lines: string[]): string[][] {
  const [first = 'none', ...rest] = lines;
  return [[heading, first], ...rest.map((line) => ['', line])];
}

function describeServer({ name, state, tool_count, last_error }: McpServerStatus): string {
  const tools = tool_count === null ? '' : `, ${tool_count} tool${tool_count === 1 ? '' : 's'}`;
  return `${name} (${state}${tools})${last_error ? `: ${runnable(last_error)}` : ''}`;
}
