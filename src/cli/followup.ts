import type { Command } from 'commander';
import { formatDuration } from '../base/text.ts';
import type { Followup, GaryxClient } from '../client/index.ts';
import { listAll } from '../protocol/pages.ts';
import { connect } from './shared/connect.ts';
import { purposeOf } from './shared/describe.ts';
import { resolveId, threadOption } from './shared/ids.ts';
import { JSON_OPTION, type JsonFlag, localTime, printData, printList } from './shared/output.ts';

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
    .description('cancel a follow-up, by its id or the start of it')
    .option(...JSON_OPTION)
    .action(cancel);
}

async function list(flags: JsonFlag & { threadId?: string }): Promise<void> {
  const client = connect();
  const followups = await allPending(client, await threadOption(client, flags));
  followups.sort((a, b) => Date.parse(a.scheduled_for) - Date.parse(b.scheduled_for));

  printList(flags, { followups }, 'No pending follow-ups.', [
    ['FOLLOW-UP', 'THREAD', 'DUE', 'REASON'],
    ...followups.map(row),
  ]);
}

async function cancel(given: string, flags: JsonFlag): Promise<void> {
  const client = connect();
  const id = await resolveId('followup', given, client.followups.list, (page) =>
    page.followups.map((one) => one.schedule_id),
  );
  printData(flags, await client.followups.cancel(id), () => `Cancelled ${id}`);
}

function allPending(client: GaryxClient, thread_id?: string): Promise<Followup[]> {
  return listAll(
    (query) => client.followups.list({ ...query, thread_id }),
    (page) => page.followups,
  );
}

function row(followup: Followup): string[] {
  const left = Math.max(0, Date.parse(followup.scheduled_for) - Date.now());
  const due = `${localTime(followup.scheduled_for)} (in ${formatDuration(left)})`;
  return [followup.schedule_id, followup.thread_id, due, purposeOf(followup, 60)];
}
