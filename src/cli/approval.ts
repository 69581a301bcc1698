import type { Command } from 'commander';
import type { AnswerApproval, Approval, GaryxClient } from '../client/index.ts';
import type { ApprovalStatus } from '../protocol/approvals.ts';
import { listAll } from '../protocol/pages.ts';
import { qualifiedName } from '../protocol/words/tool-names.ts';
import { connect } from './shared/connect.ts';
import { describeQuestion, describeStatus } from './shared/describe.ts';
import { resolveId, threadOption } from './shared/ids.ts';
import { requirePerson } from './shared/in-a-run.ts';
import { JSON_OPTION, type JsonFlag, localTime, note, printData } from './shared/output.ts';

interface ListFlags extends JsonFlag {
  threadId?: string;
  all?: boolean;
  allowed?: boolean;
}

export function addApprovalCommands(program: Command): void {
  const approval = program
    .command('approval')
    .description('answer the tool calls and questions that wait for a person');

  approval
    .command('list')
    .description('show the pending approvals with their arguments, oldest first')
    .option('--thread, --thread-id <thread>', "only this thread's")
    .option('--all', 'the answered, expired and cancelled ones too')
    .option('--allowed', 'in their place, the tools that are allowed for a whole thread')
    .option(...JSON_OPTION)
    .action(list);

  approval
    .command('allow <id>')
    .description('let the call go ahead')
    .option('--for-thread', 'and every later call of this tool in its thread')
    .option(...JSON_OPTION)
    .action((id: string, flags: JsonFlag & { forThread?: boolean }) =>
      answer(id, { decision: flags.forThread ? 'allow_for_thread' : 'allow' }, flags),
    );

  approval
    .command('deny <id>')
    .description('refuse the call, or decline the question')
    .option('--reason <text>', 'tell the agent why')
    .option(...JSON_OPTION)
    .action((id: string, flags: JsonFlag & { reason?: string }) =>
      answer(id, { decision: 'deny', reason: flags.reason }, flags),
    );

  approval
    .command('answer <id> <answer...>')
    .description("answer the next open question, by a choice's number or in words")
    .option(...JSON_OPTION)
    .action((id: string, words: string[], flags: JsonFlag) =>
      answer(id, { text: words.join(' ') }, flags),
    );

  approval
    .command('revoke <id>')
    .description('take back what `allow --for-thread` allowed')
    .option(...JSON_OPTION)
    .action(revoke);
}

async function list(flags: ListFlags): Promise<void> {
  const client = connect();
  const thread_id = await threadOption(client, flags);
  const status = flags.allowed ? 'allowed_for_thread' : flags.all ? 'any' : 'pending';
  const approvals = await allApprovals(client, status, thread_id);
  if (approvals.length === 0 && !flags.json) {
    note(
      flags.allowed ? 'No tool is allowed for a whole thread.' : 'Nothing is waiting for approval.',
    );
  }
  printData(flags, { approvals }, () => approvals.map(describe).join('\n\n'));
}

async function answer(given: string, body: AnswerApproval, flags: JsonFlag): Promise<void> {
  requirePerson('Answering an approval');
  const client = connect();
  const answered = await client.approvals.answer(await idOf(client, given, 'pending'), body);
  printData(flags, answered, () => {
    if (answered.status === 'pending') return describeQuestion(answered);
    const subject = answered.questions ? 'The question' : qualifiedName(answered);
    return `${subject} was ${describeStatus(answered)}.`;
  });
}

async function revoke(given: string, flags: JsonFlag): Promise<void> {
  requirePerson('Taking an approval back');
  const client = connect();
  const revoked = await client.approvals.revoke(await idOf(client, given, 'allowed_for_thread'));
  printData(flags, revoked, () => `${qualifiedName(revoked)} needs approval again.`);
}

function idOf(client: GaryxClient, given: string, status: ApprovalStatus): Promise<string> {
  return resolveId(
    'approval',
    given,
    (query) => client.approvals.list({ ...query, status }),
    (page) => page.approvals.map((one) => one.approval_id),
  );
}

function allApprovals(client: GaryxClient, status: ApprovalStatus | 'any', thread_id?: string) {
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
