import { type Command, Option } from 'commander';
import { oneLine } from '../../base/text.ts';
import type { Thread } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import type { ThreadQuery, Worktree } from '../../protocol/threads.ts';
import { stateOf } from '../../protocol/words/outcomes.ts';
import { baseOf } from '../../protocol/words/worktrees.ts';
import { addThreadDiffCommand } from '../changes.ts';
import { connect } from '../shared/connect.ts';
import { resolveThreadId } from '../shared/ids.ts';
import { invocation, runnable } from '../shared/invocation.ts';
import {
  AGENT_FLAGS,
  choiceOrDefault,
  createThread,
  type NewThreadFlags,
  withNewThreadOptions,
} from '../shared/new-thread.ts';
import { folderForGateway, wholeNumber } from '../shared/options.ts';
import { JSON_OPTION, type JsonFlag, localTime, note, printData, table } from '../shared/output.ts';
import { addDownloadCommand } from './download.ts';
import { addHistoryCommand } from './history.ts';
import { addOpenCommand } from './open.ts';
import { addSendCommand } from './send.ts';

export function addThreadCommands(program: Command): void {
  const thread = program
    .command('thread')
    .description('create threads, send to them and read them')
    .addHelpText('after', '\n<thread> is an id, or enough of its start, with or without thread::.');

  withNewThreadOptions(thread.command('create'))
    .description('create a thread and print its id')
    .option(...JSON_OPTION)
    .action(create);

  thread
    .command('list')
    .description('list threads, with how each stands')
    .addOption(
      new Option('--order <order>', 'which come first')
        .choices(['newest', 'activity'])
        .default('newest'),
    )
    .option('--limit <count>', 'how many', wholeNumber(MAX_PAGE_SIZE), 20)
    .option('--cursor <cursor>', 'go on from an earlier page')
    .option(...JSON_OPTION)
    .action(list);

  thread
    .command('get <thread>')
    .description('show a thread')
    .option(...JSON_OPTION)
    .action(get);

  thread
    .command('update <thread>')
    .description("change a thread's title, agent, model, folder or sandbox")
    .option('--title <title>', 'the new title; an empty one removes it')
    .option(AGENT_FLAGS, 'the new agent, which resumes the session or is given the recent history')
    .option('--model <model>', "the model, or `default` for the agent's")
    .option('--effort <level>', "how hard the model thinks, or `default` for the agent's")
    .option(
      '--workspace-dir <path>',
      "another folder, or where a worktree's repository has moved to",
    )
    .option('--sandbox', 'confine it from now on, whichever agent it has')
    .option('--no-sandbox', 'let it out of its sandbox, and trust what is in its folder')
    .option(...JSON_OPTION)
    .action(update);

  thread
    .command('move <thread> <node>')
    .description('move a thread to another node of a team, without its files')
    .option('--workspace-dir <path>', 'an absolute path on that node')
    .option(...JSON_OPTION)
    .action(move);

  addSendCommand(thread);
  addThreadDiffCommand(thread);
  addHistoryCommand(thread);
  addDownloadCommand(thread);

  thread
    .command('stop <thread>')
    .description('interrupt the running run')
    .option('--all', 'and the queued ones too')
    .option(...JSON_OPTION)
    .action(stop);

  addOpenCommand(thread);

  thread
    .command('delete <thread>')
    .description('delete a thread, its history and its private folder')
    .option(...JSON_OPTION)
    .action(remove);
}

async function create(flags: NewThreadFlags & JsonFlag): Promise<void> {
  printData(flags, await createThread(connect(), flags), (thread) => thread.thread_id);
}

async function list(flags: JsonFlag & ThreadQuery): Promise<void> {
  const { limit, cursor, order } = flags;
  const page = await connect().threads.list({ limit, cursor, order });
  printData(flags, page, ({ threads }) => (threads.length > 0 ? threadTable(threads) : ''));

  if (flags.json) return;
  if (page.threads.length === 0) note(runnable('No threads. Start one with `garyx chat`.'));
  if (page.next_cursor) {
    const ordered = order === 'activity' ? ' --order activity' : '';
    note(
      `More: ${invocation()} thread list${ordered} --limit ${limit} --cursor ${page.next_cursor}`,
    );
  }
}

async function get(given: string, flags: JsonFlag): Promise<void> {
  const client = connect();
  printData(flags, await client.threads.get(await resolveThreadId(client, given)), threadDetails);
}

async function update(given: string, flags: NewThreadFlags & JsonFlag & { sandbox?: boolean }) {
  const { title, agentId, workspaceDir, sandbox } = flags;
  const change = {
    title: title === '' ? null : title,
    agent_id: agentId,
    model: choiceOrDefault(flags.model),
    effort: choiceOrDefault(flags.effort),
    workspace_dir: workspaceDir && folderForGateway(workspaceDir),
    sandboxed: sandbox,
  };
  if (Object.values(change).every((value) => value === undefined)) {
    throw new GaryxError(
      'invalid_request',
      'Nothing to change. Give --title, --agent, --model, --effort, --workspace-dir or --sandbox.',
    );
  }
  const client = connect();
  const thread = await client.threads.update(await resolveThreadId(client, given), change);
  printData(flags, thread, threadDetails);
}

async function move(given: string, node_id: string, flags: NewThreadFlags & JsonFlag) {
  const client = connect();
  const destination = { node_id, workspace_dir: flags.workspaceDir };
  const thread = await client.threads.move(await resolveThreadId(client, given), destination);
  printData(flags, thread, threadDetails);
}

async function stop(given: string, flags: JsonFlag & { all?: boolean }): Promise<void> {
  const client = connect();
  const threadId = await resolveThreadId(client, given);
  const stopped = await client.threads.interrupt(threadId, { all: flags.all });
  printData(flags, stopped, ({ run_ids }) => run_ids.map((id) => `Interrupted ${id}`).join('\n'));
  if (stopped.run_ids.length === 0) note('Nothing was running.');
}

async function remove(given: string, flags: JsonFlag): Promise<void> {
  const client = connect();
  const deleted = await client.threads.delete(await resolveThreadId(client, given));
  printData(flags, deleted, ({ thread_id }) => `Deleted ${thread_id}`);
  if (deleted.kept_workspace_dir) note(`Its workspace is kept: ${deleted.kept_workspace_dir}`);
}

function threadTable(threads: Thread[]): string {
  return table([
    ['THREAD', 'AGENT', 'STATUS', 'UPDATED', 'TITLE'],
    ...threads.map((thread) => [
      thread.thread_id,
      thread.agent_id,
      stateOf(thread),
      localTime(thread.updated_at),
      oneLine(thread.title ?? '', 50),
    ]),
  ]);
}

function worktreeRows(worktree: Worktree): string[][] {
  const kind = worktree.private_clone
    ? ' (in a private clone, and brought home after each run)'
    : '';
  const state = worktree.state === 'absent' ? ' (made when the next run starts)' : kind;
  return [
    ['Repository', worktree.repository],
    ['Branch', worktree.branch + state],
    ['Base', baseOf(worktree)],
  ];
}

function threadDetails(thread: Thread): string {
  return table([
    ['Thread', thread.thread_id],
    ['Title', thread.title ?? ''],
    ['Agent', thread.agent_id],
    ...(thread.model ? [['Model', thread.model]] : []),
    ...(thread.effort ? [['Effort', thread.effort]] : []),
    ['Status', stateOf(thread)],
    ...(thread.last_run?.error ? [['Cause', runnable(thread.last_run.error.message)]] : []),
    ...(thread.node_id ? [['Node', thread.node_id]] : []),
    ['Workspace', `${thread.workspace_dir} (${thread.workspace_kind})`],
    ...(thread.worktree ? worktreeRows(thread.worktree) : []),
    ...(thread.sandboxed ? [['Sandbox', 'on']] : []),
    ['Created', localTime(thread.created_at)],
    ['Updated', localTime(thread.updated_at)],
  ]);
}
