import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { ToolLoading } from '../../protocol/mcp-servers.ts';
import { connect, locateAccess } from '../shared/connect.ts';
import { resolveThreadId } from '../shared/ids.ts';
import { requirePerson } from '../shared/in-a-run.ts';
import { runnable } from '../shared/invocation.ts';
import { AGENT_FLAGS } from '../shared/new-thread.ts';
import { note, print } from '../shared/output.ts';
import { CLIENT_NAMES, type ClientName, howToAdd } from './clients.ts';

interface ServeFlags {
  agentId?: string;
  server?: string;
  threadId?: string;
  workspaceDir?: string;
  toolLoading?: ToolLoading;
  print?: ClientName | true;
}

export function addServeCommand(mcp: Command): void {
  mcp
    .command('serve')
    .description('offer your MCP servers to an editor or a CLI, as one stdio server')
    .option(AGENT_FLAGS, 'whose servers and rules apply')
    .option('--server <name>', 'only this server, with its tools under their own names')
    .option(
      '--workspace-dir <folder>',
      "the workspace, in place of the client's or the current one",
    )
    .option(
      '--thread, --thread-id <thread>',
      "work as this thread, with the gateway's own tools too",
    )
    .addOption(
      new Option('--tool-loading <mode>', "in place of the agent's").choices(ToolLoading.options),
    )
    .addOption(
      new Option('--print [client]', 'show how to add it to a client').choices(CLIENT_NAMES),
    )
    .action(serve);
}

async function serve(flags: ServeFlags): Promise<void> {
  const { agentId, server, toolLoading } = flags;
  const workspaceDir = flags.workspaceDir && resolve(flags.workspaceDir);
  if (flags.print || process.stdin.isTTY) {
    const given = {
      '--agent': agentId,
      '--server': server,
      '--workspace-dir': workspaceDir,
      '--thread': flags.threadId,
      '--tool-loading': toolLoading,
    };
    const args = Object.entries(given).flatMap(([flag, value]) => (value ? [flag, value] : []));
    const clients = typeof flags.print === 'string' ? [flags.print] : CLIENT_NAMES;
    return print(clients.map((client) => howToAdd(client, server ?? 'garyx', args)).join('\n\n'));
  }
  // A run could otherwise choose another agent's rules.
  requirePerson('`garyx mcp serve`');

  // `thread open` sets the variable, for a CLI that cannot be handed a server.
  const thread = flags.threadId ?? process.env.GARYX_THREAD_ID;
  const { serveMcp } = await import('../../ops/serve-mcp.ts');
  await serveMcp({
    access: locateAccess,
    request: {
      agent_id: agentId,
      thread_id: thread ? await resolveThreadId(connect(), thread) : undefined,
      server,
      workspace_dir: workspaceDir ?? process.cwd(),
      tool_loading: toolLoading,
    },
    followsRoots: !thread && !workspaceDir,
    onNotice: (message) => note(runnable(message)),
    adviceWhenDown: () =>
      runnable(
        `No Garyx gateway answers at ${locateAccess().url}, so nothing was done. Start one with ` +
          '`garyx gateway run`, or keep one running with `garyx gateway install`.',
      ),
  });
  // Requests that are still open would keep the process alive.
  process.stdout.write('', () => process.exit());
}
