// The two ways to answer that need no command: a button, and simply writing back.

import { AnswerApproval, type Approval, type Question } from '../../../protocol/approvals.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { parseCommand } from '../../../protocol/slash-commands.ts';
import { answeredCount, readTyped } from '../../../protocol/words/questions.ts';
import { requireApprover } from '../../commands/standing.ts';
import { receiptFor } from '../../journal/receipts.ts';
import type { Tables } from '../../journal/store.ts';
import type { Standing } from '../../runs/runs.ts';
import { copiesOf, wasPutTo } from '../../tools/approvals/copies.ts';
import type { Inbound } from '../channel.ts';
import type { AccountContext, HeldAccount } from '../context.ts';

const DEAD_BUTTON = 'This button no longer does anything.';
const LOOKED_AT = 20;

/** One of an approval's questions. */
interface Asked {
  approval_id: string;
  index: number;
}

/** Gives what to tell the person who pressed, if anything. */
export async function press(
  context: AccountContext,
  { chat, sender, pressed = '' }: Inbound,
  standing: Standing,
): Promise<string | undefined> {
  const { store, approvals, account, platform } = context;
  const [verb, uuid, index, choice] = pressed.split(':');
  const approval = await store.approvals.get(`approval::${uuid}`);
  // A client can send any value, so it counts only where the question was put.
  if (!approval || !(await wasPutTo(store, approval, { account, chat }))) return DEAD_BUTTON;
  const { approval_id } = approval;

  if (verb === 'answer') {
    await answerIfOpen(context, { approval_id, index: Number(index) }, sender, ({ choices }) =>
      choices.filter((_, at) => String(at) === choice).map(({ label }) => label),
    );
    return undefined;
  }
  const answer = AnswerApproval.safeParse({ decision: verb }).data;
  if (!answer) return DEAD_BUTTON;
  requireApprover(standing, approval);
  await approvals.answer(approval_id, answer, { channel: platform, sender });
  return undefined;
}

/** Takes a message as the answer to a question, if it is one. A command, a file or an edit never is. */
export async function takeAsAnswer(
  context: AccountContext,
  inbound: Inbound,
  repliedThreadId: string | undefined,
): Promise<boolean> {
  const { sender, text, files } = inbound;
  if (!text.trim() || parseCommand(text).name || files.length > 0 || inbound.editOf) return false;
  const asked = await questionMeant(context, inbound, repliedThreadId);
  if (asked) await answerIfOpen(context, asked, sender, (question) => readTyped(question, text));
  return asked !== undefined;
}

/**
 * A message is taken up again after a crash or a failed write, and by then another question may be
 * open. So which one it answers, if any, is decided once and stored before anything is done.
 */
async function questionMeant(
  context: AccountContext,
  inbound: Inbound,
  repliedThreadId: string | undefined,
): Promise<Asked | undefined> {
  const receipt = receiptFor<{ asked?: Asked }>(`answers ${context.account}`, inbound.key, null);
  return context.journal.commit(async (tx) => {
    const earlier = await receipt.find(tx);
    if (earlier) return earlier.asked;
    const approval = await awaitedFrom(tx, context, inbound, repliedThreadId);
    const asked = approval && { approval_id: approval.approval_id, index: answeredCount(approval) };
    await receipt.save(tx, { asked });
    return asked;
  });
}

async function answerIfOpen(
  { approvals, platform }: AccountContext,
  asked: Asked,
  sender: string,
  valuesFor: (question: Question) => string[],
): Promise<void> {
  const valuesIfOpen = (question: Question, index: number) => {
    if (index === asked.index) return valuesFor(question);
    throw new GaryxError('conflict', 'That one has been answered.');
  };
  await approvals.answerNext(asked.approval_id, valuesIfOpen, { channel: platform, sender });
}

/** Whether the message picks from a question's choices, and so is for the bot without naming it. */
export async function isChoice(tables: Tables, held: HeldAccount, inbound: Inbound) {
  const approval = await awaitedFrom(tables, held, inbound);
  const question = approval?.questions?.[answeredCount(approval)];
  const [value] = question ? readTyped(question, inbound.text) : [];
  return question?.choices.some(({ label }) => label === value) ?? false;
}

/** The question that this chat shows, of a run that this sender started. */
async function awaitedFrom(
  store: Tables,
  { account, platform }: HeldAccount,
  { chat, sender }: Inbound,
  repliedThreadId?: string,
): Promise<Approval | undefined> {
  const thread_id = repliedThreadId ?? (await store.bindings.threadOf({ account, chat }));
  if (!thread_id) return undefined;
  const query = { thread_id, status: 'pending', order: 'newest', limit: LOOKED_AT } as const;
  for (const approval of (await store.approvals.list(query)).approvals) {
    if (!approval.questions || approval.channel !== platform || approval.sender !== sender) {
      continue;
    }
    const copies = await copiesOf(store, approval);
    // What was written before the question could be read is no answer to it.
    const shown = copies.filter(({ status }) => status === 'sending' || status === 'sent');
    if (shown.some((copy) => copy.account === account && copy.chat === chat)) return approval;
  }
  return undefined;
}
