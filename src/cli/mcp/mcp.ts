import { type Command, Option } from 'commander';
import { formatJson } from '../../base/raw-json.ts';
import { oneLine } from '../../base/text.ts';
import type { ToolCall } from '../../client/index.ts';
import type { PageQuery } from '../../protocol/common.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import { listAll } from '../../protocol/pages.ts';
import { ToolOutcome } from '../../protocol/tool-calls.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import { connect } from '../shared/connect.ts';
import { threadOption } from '../shared/ids.ts';
import { collect, wholeNumber } from '../shared/options.ts';
import { JSON_OPTION, type JsonFlag, localTime, note, printList } from '../shared/output.ts';
import { addMcpConfigCommands } from './config.ts';
import { listServers } from './list.ts';
import { login } from './login.ts';
import type { ReviewFlags } from './review.ts';
import { addServeCommand } from './serve.ts';

const DETAIL_LENGTH = 60;

interface CallFlags extends JsonFlag {
  threadId?: string;
  runId?: string;
  server?: string;
  tool?: string;
  outcome?: ToolOutcome;
  limit: number;
}

export function addMcpCommands(program: Command): void {
  const mcp = program
    .command('mcp')
    .description('set up and check your MCP servers, and see the calls made to them');

  mcp
    .command('list')
    .description("show each server's state, tool count, rules and last error")
    .option('--check', 'connect to every server, not only those that are new or have failed')
    .option('--no-check', 'connect to none')
    .option(...JSON_OPTION)
    .action(listServers);

  addMcpConfigCommands(mcp);
  addServeCommand(mcp);

  mcp
    .command('review <name>')
    .description("show how a server's tools have changed, and accept the changes")
    .option('--tool <name>', 'only this tool; may be repeated', collect)
    .option('-y, --yes', 'accept without asking')
    .option(...JSON_OPTION)
    .action(async (name: string, flags: ReviewFlags) =>
      (await import('./review.ts')).reviewTools(name, flags),
    );

  mcp
    .command('login <name>')
    .description('log in to an HTTP server that uses OAuth')
    .option('--no-browser', 'only print the address, to open on any machine')
    .option(
      '--port <port>',
      'the port of the redirect, if the server fixes it',
      wholeNumber(65_535),
    )
    .action(login);

  mcp
    .command('logout <name>')
    .description("forget a server's tokens")
    .action(async (name: string) => {
      await connect().mcpServers.logout(name);
      note(`Logged out of ${name}.`);
    });

  mcp
    .command('calls')
    .description('show the latest tool calls, oldest first')
    .option('--thread, --thread-id <thread>', "only this thread's")
    .option('--run, --run-id <run>', "only this run's")
    .option('--server <name>', 'only those to this server')
    .option('--tool <name>', 'only those to this tool')
    .addOption(new Option('--outcome <outcome>', 'only these').choices(ToolOutcome.options))
    .option('--limit <count>', 'how many', wholeNumber(MAX_PAGE_SIZE), 50)
    .option(...JSON_OPTION)
    .action(listCalls);
}

async function listCalls(flags: CallFlags): Promise<void> {
  const { runId: run_id, server, tool, outcome, limit } = flags;
  const client = connect();
  const thread_id = await threadOption(client, flags);
  const query = { thread_id, run_id, server, tool, outcome, order: 'newest' } as const;
  const list = (paging: PageQuery) => client.toolCalls.list({ ...query, ...paging });
  const latest = await listAll(list, (page) => page.tool_calls, limit + 1);
  const tool_calls = latest.slice(0, limit).reverse();

  if (latest.length > limit) {
    note(`These are the latest ${limit}. Filter, or raise --limit, for more.`);
  }
  const heading = ['TIME', 'THREAD', 'CHANNEL', 'TOOL', 'OUTCOME', 'MS', 'ARGUMENTS OR ERROR'];
  printList(flags, { tool_calls }, 'No tool calls.', [heading, ...tool_calls.map(row)]);
}

function row(call: ToolCall): string[] {
  return [
    localTime(call.started_at),
    // Every command takes the start of a thread's id.
    call.thread_id.replace(/-.*/, ''),
    call.channel,
    qualifiedName(call),
    call.outcome,
    String(Math.round(call.duration_ms)),
    oneLine(call.error ?? formatJson(call.arguments ?? {}), DETAIL_LENGTH),
  ];
}
