import type { Command } from 'commander';
import { asEscapes } from '../base/text.ts';
import type { Changes, GaryxClient } from '../client/index.ts';
import { shortId } from '../protocol/ids.ts';
import { describeRestored, fileLine, remarksOn } from '../protocol/words/changes.ts';
import { connect } from './shared/connect.ts';
import { resolveId, resolveThreadId } from './shared/ids.ts';
import { requirePerson } from './shared/in-a-run.ts';
import { runnable } from './shared/invocation.ts';
import {
  JSON_OPTION,
  type JsonFlag,
  note,
  print,
  printData,
  printJson,
  write,
} from './shared/output.ts';

const LISTED = 200;
const STAT_OPTION = ['--stat', 'list the files, without the patch'] as const;

interface DiffFlags extends JsonFlag {
  stat?: boolean;
}

export function addRunCommands(program: Command): void {
  const run = program
    .command('run')
    .description('see what a run changed, and undo it')
    .addHelpText('after', '\n<run> is an id from `garyx runs`, or enough of its start.');

  run
    .command('diff <run>')
    .description('print what a run changed in its workspace, as a patch')
    .option(...STAT_OPTION)
    .option(...JSON_OPTION)
    .action(async (given: string, flags: DiffFlags) => {
      const client = connect();
      printChanges(await client.runs.changes(await resolveRunId(client, given)), flags);
    });

  run
    .command('undo <run>')
    .description("take back a run's changes to files, and keep later edits")
    .option('--force', 'even though other runs worked in the folder meanwhile')
    .option(...JSON_OPTION)
    .action(async (given: string, flags: JsonFlag & { force?: boolean }) => {
      requirePerson('An undo');
      const client = connect();
      const id = await resolveRunId(client, given);
      const restored = await client.runs.undo(id, { force: flags.force });
      printData(flags, restored, () => describeRestored(restored, LISTED));
      note(runnable(`\`garyx run redo ${shortId(id)}\` puts the changes back.`));
    });

  run
    .command('redo <run>')
    .description('put back the changes of a run that was undone')
    .option(...JSON_OPTION)
    .action(async (given: string, flags: JsonFlag) => {
      requirePerson('A redo');
      const client = connect();
      const restored = await client.runs.redo(await resolveRunId(client, given));
      printData(flags, restored, () => describeRestored(restored, LISTED));
    });
}

export function addThreadDiffCommand(thread: Command): void {
  thread
    .command('diff <thread>')
    .description("print what a thread's runs have changed, as one patch")
    .option(...STAT_OPTION)
    .option(...JSON_OPTION)
    .action(async (given: string, flags: DiffFlags) => {
      const client = connect();
      printChanges(await client.threads.changes(await resolveThreadId(client, given)), flags);
    });
}

function resolveRunId(client: GaryxClient, given: string): Promise<string> {
  return resolveId(
    'run',
    given,
    (query) => client.runs.list(query),
    (page) => page.runs.map((run) => run.run_id),
  );
}

function printChanges(changes: Changes, flags: DiffFlags): void {
  if (flags.json) {
    printJson(changes);
    return;
  }
  if (flags.stat) for (const file of changes.files) print(fileLine(file));
  else write(process.stdout, process.stdout.isTTY ? spelledOut(changes.patch) : changes.patch);
  for (const remark of remarksOn(changes)) note(remark);
}

/** A reviewer must see what a terminal would swallow, or would show in another order. */
function spelledOut(patch: string): string {
  return patch.replace(/(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, asEscapes);
}
