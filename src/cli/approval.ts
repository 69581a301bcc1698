import type { Command } from 'commander';
import type { Approval, Decision, GaryxClient } from '../client/index.ts';
import { listAll } from '../protocol/pages.ts';
import { qualifiedName } from '../protocol/tool-names.ts';
import { connect, requirePerson, resolveId, threadOption } from './shared/context.ts';
import { describeQuestion, describeStatus } from './shared/describe.ts';
import { JSON_OPTION, type JsonFlag, localTime, note, printData } from './shared/output.ts';

interface ListFlags extends JsonFlag {
  threadId?: string;
  all?: boolean;
}

export function addApprovalCommands(program: Command): void {
  const approval = program
    .command('approval')
    .description('answer the tool calls that wait for a person');

  approval
    .command('list')
    .description('show the pending approvals with their arguments, oldest first')
    .option('--thread, --thread-id <thread>', "only this thread's")
    .option('--all', 'the answered, expired and cancelled ones too')
    .option(...JSON_OPTION)
    .action(list);

  approval
    .command('allow <id>')
    .description('let the call go ahead')
    .option('--for-thread', 'and every later call of this tool in its thread')
    .option(...JSON_OPTION)
    .action((id: string, flags: JsonFlag & { forThread?: boolean }) =>
      answer(id, flags.forThread ? 'allow_for_thread' : 'allow', flags),
    );

  approval
    .command('deny <id>')
    .description('refuse the call')
    .option(...JSON_OPTION)
    .action((id: string, flags: JsonFlag) => answer(id, 'deny', flags));
}

async function list(flags: ListFlags): Promise<void> {
  const client = connect();
  const thread_id = await threadOption(client, flags);
  const approvals = await allApprovals(client, flags.all ? 'any' : 'pending', thread_id);
  if (approvals.length === 0 && !flags.json) note('Nothing is waiting for approval.');
  printData(flags, { approvals }, () => approvals.map(describe).join('\n\n'));
}

async function answer(given: string, decision: Decision, flags: JsonFlag): Promise<void> {
  requirePerson('Answering an approval');
  const client = connect();
  const id = await resolveId('approval', given, client.approvals.list, (page) =>
    page.approvals.map((one) => one.approval_id),
  );
  const answered = await client.approvals.answer(id, decision);
  printData(flags, answered, () => `${qualifiedName(answered)} was ${describeStatus(answered)}.`);
}

function allApprovals(client: GaryxClient, status: 'pending' | 'any', thread_id?: string) {
  return listAll(
    (query) => client.approvals.list({ ...query, status, thread_id }),
    (page) => page.approvals,
  );
}

function describe(approval: Approval): string {
  const state =
    approval.status === 'pending'
      ? `expires at ${localTime(approval.expires_at)}`
      : describeStatus(approval);
  return `${approval.approval_id} in ${approval.thread_id}, ${state}\n${describeQuestion(approval)}`;
}
