import type { Command } from 'commander';
import { formatDuration, oneLine } from '../base/text.ts';
import type { GaryxClient, GatewayStatus, McpServerStatus } from '../client/index.ts';
import { clientOf } from '../ops/reach-gateway.ts';
import { shortId } from '../protocol/ids.ts';
import { WaitingFor } from '../protocol/runs.ts';
import { describeChangedTools } from '../protocol/words/mcp-servers.ts';
import { WAITS } from '../protocol/words/outcomes.ts';
import { gatewayAccess } from './shared/connect.ts';
import { describeDefaultAgent, describeNode } from './shared/describe.ts';
import { runnable } from './shared/invocation.ts';
import { JSON_OPTION, type JsonFlag, note, printData, table } from './shared/output.ts';

const WAITING_SHOWN = 5;

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('show the running gateway, what waits, its agents and its MCP servers')
    .option(...JSON_OPTION)
    .action(async (flags: JsonFlag) => {
      const address = gatewayAccess();
      const client = clientOf(address);
      const [status, waiting] = await Promise.all([client.status(), waitingThreads(client)]);
      printData(flags, { url: address.url, ...status, waiting }, summary);

      const { error, warnings } = status.config;
      if (error) note(`The config file is not in use; the last good one is. ${runnable(error)}`);
      for (const warning of warnings) note(`Warning: ${runnable(warning)}`);
    });
}

/** The first few threads of each kind that wait, the most pressing kind first. */
async function waitingThreads(client: GaryxClient) {
  const pages = WaitingFor.options.map(async (waiting_for) => {
    const query = { waiting_for, order: 'activity', limit: WAITING_SHOWN } as const;
    const { threads, next_cursor } = await client.threads.list(query);
    return { waiting_for, threads, has_more: next_cursor !== null };
  });
  return (await Promise.all(pages)).filter(({ threads }) => threads.length > 0);
}

type Waiting = Awaited<ReturnType<typeof waitingThreads>>;

function describeWaiting({ waiting_for, threads, has_more }: Waiting[number]): string[] {
  const lines = threads.map(
    ({ thread_id, title }) =>
      `${shortId(thread_id)} ${WAITS[waiting_for]}: ${oneLine(title ?? 'Untitled', 60)}`,
  );
  return has_more ? [...lines, '…and more like these'] : lines;
}

function summary(status: GatewayStatus & { url: string; waiting: Waiting }): string {
  const uptime = formatDuration(status.uptime_seconds * 1000);
  const channels = status.channels.map(
    ({ name, state, last_error }) =>
      `${name} (${state})${last_error ? `: ${runnable(last_error)}` : ''}`,
  );
  return table([
    ['Gateway', `${status.url}, version ${status.version}, up ${uptime}`],
    ['Config', status.config.path],
    ['Threads', `${status.threads.total}, ${status.threads.active} running`],
    ...section('Waiting', [
      ...status.waiting.flatMap(describeWaiting),
      ...status.changed_tools.map(describeChangedTools).map(runnable),
    ]),
    ['Default agent', describeDefaultAgent(status)],
    ...(status.node_id ? section('Nodes', status.nodes.map(describeNode)) : []),
    ...section('Agents', status.providers.map(describeAgent)),
    ...section('Channels', channels),
    ...section('MCP servers', status.mcp_servers.map(describeServer)),
  ]);
}

function section(heading: string, lines: string[]): string[][] {
  const [first = 'none', ...rest] = lines;
  return [[heading, first], ...rest.map((line) => ['', line])];
}

function describeAgent({ agent_id, installed, sandboxed }: GatewayStatus['providers'][number]) {
  if (!installed) return `${agent_id} (not installed)`;
  return sandboxed ? `${agent_id} (sandboxed)` : agent_id;
}

function describeServer({ name, state, tool_count, last_error }: McpServerStatus): string {
  const tools = tool_count === null ? '' : `, ${tool_count} tool${tool_count === 1 ? '' : 's'}`;
  return `${name} (${state}${tools})${last_error ? `: ${runnable(last_error)}` : ''}`;
}
