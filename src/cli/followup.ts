import type { Command } from 'commander';
import type { Followup } from '../client/index.ts';
import { formatDuration } from '../protocol/text.ts';
import { connect, resolveThreadId } from './context.ts';
import { purposeOf } from './describe.ts';
import { JSON_OPTION, type JsonFlag, localTime, printData, printList } from './output.ts';

export function addFollowupCommands(program: Command): void {
  const followup = program
    .command('followup')
    .description('list and cancel the follow-ups that agents have scheduled');

  followup
    .command('list')
    .description('list the pending follow-ups, soonest first')
    .option('--thread, --thread-id <thread>', "only this thread's")
    .option(...JSON_OPTION)
    .action(list);

  followup
    .command('cancel <id>')
    .description('cancel a follow-up')
    .option(...JSON_OPTION)
    .action(async (id: string, flags: JsonFlag) => {
      const cancelled = await connect().followups.cancel(id);
      printData(flags, cancelled, ({ schedule_id }) => `Cancelled ${schedule_id}`);
    });
}

async function list(flags: JsonFlag & { threadId?: string }): Promise<void> {
  const client = connect();
  const thread_id =
    flags.threadId === undefined ? undefined : await resolveThreadId(client, flags.threadId);
  const followups: Followup[] = [];
  for await (const page of client.pages((cursor) => client.followups.list({ thread_id, cursor }))) {
    followups.push(...page.followups);
  }
  followups.sort((a, b) => Date.parse(a.scheduled_for) - Date.parse(b.scheduled_for));

  printList(flags, { followups }, 'No pending follow-ups.', [
    ['FOLLOW-UP', 'THREAD', 'DUE', 'REASON'],
    ...followups.map(row),
  ]);
}

function row(followup: Followup): string[] {
  const left = Math.max(0, Date.parse(followup.scheduled_for) - Date.now());
  const due = `${localTime(followup.scheduled_for)} (in ${formatDuration(left)})`;
  return [followup.schedule_id, followup.thread_id, due, purposeOf(followup, 60)];
}
