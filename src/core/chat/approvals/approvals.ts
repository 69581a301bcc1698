// Approvals and questions as chats see them. One may be put to several chats, each of them once.
// Its buttons work in all of those, and every copy is rewritten when it is answered anywhere.

import { formatJson } from '../../../base/raw-json.ts';
import { asEscapes, oneLine, revealHidden, truncate } from '../../../base/text.ts';
import type { Approval, ApprovalStatus, Decision, Question } from '../../../protocol/approvals.ts';
import type { ThreadEvent } from '../../../protocol/events.ts';
import { shortId, uuidOf } from '../../../protocol/ids.ts';
import type { ChatAddress } from '../../../protocol/runs.ts';
import { answeredCount, showQuestion, whatToType } from '../../../protocol/words/questions.ts';
import { hostQuestion, qualifiedName } from '../../../protocol/words/tool-names.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Content } from '../../journal/tables/chats.ts';
import { askingRef, copiesOf } from '../../tools/approvals/copies.ts';
import { chatFor, enqueue } from '../outbox/outbox.ts';
import { headingOf } from '../outbox/subject.ts';

/** With more choices than this, the rest are typed. */
const MAX_CHOICE_BUTTONS = 10;
const LABEL_LENGTH = 60;
/** A verdict replaces one message, so it must fit the shortest platform's. */
const VERDICT_LENGTH = 900;

const DECISION_LABELS: Record<Decision, string> = {
  allow: 'Allow once',
  allow_for_thread: 'Allow for this thread',
  deny: 'Deny',
};

const VERDICTS: Record<ApprovalStatus, string> = {
  pending: 'Waiting',
  allowed: 'Allowed once',
  allowed_for_thread: 'Allowed for this thread',
  denied: 'Denied',
  expired: 'Expired, so not done',
  cancelled: 'Withdrawn',
};

const QUESTION_VERDICTS: Partial<typeof VERDICTS> = {
  allowed: 'Left to the agent',
  denied: 'Declined',
  expired: 'Not answered in time',
};

/** Keeps the chats abreast of an approval, in the transaction of each of its events. */
export async function tellOfApproval(tx: Transaction, event: ThreadEvent): Promise<void> {
  const { type } = event;
  if (
    type !== 'approval_requested' &&
    type !== 'approval_resolved' &&
    type !== 'question_answered'
  ) {
    return;
  }
  const approval = await tx.approvals.get(event.approval_id);
  if (!approval) return;
  const { approval_id, thread_id, run_id } = approval;

  if (event.type === 'approval_requested') {
    const run = await tx.runs.get(run_id);
    const to = await chatFor(tx, thread_id, run);
    if (!to) return;
    await askIn(tx, to, approval, await headingOf(tx, run));
    // Only the node that holds the account is sure to know who its approvers are.
    const summons = { kind: 'summon', approval_id } as const;
    if (!approval.questions) await enqueue(tx, to, summons, { thread_id, run_id });
    return;
  }

  const text = verdict({ ...approval, answered_by: event.answered_by });
  for (const { account, chat, ref } of await copiesOf(tx, approval)) {
    const amendment = { kind: 'amend', target: ref ?? '', text } as const;
    await enqueue(tx, { account, chat }, amendment, { thread_id, run_id });
    await askIn(tx, { account, chat }, approval);
  }
}

/**
 * Puts a pending approval to a chat, unless that chat has it already. `heading` is a line of the
 * gateway's own, for a chat that has not seen what led to it.
 */
export async function askIn(
  tx: Transaction,
  to: ChatAddress,
  approval: Approval,
  heading?: string,
): Promise<void> {
  const { thread_id, run_id, status, questions } = approval;
  const ref = askingRef(approval, to.chat);
  if (status !== 'pending' || (await tx.outbox.find(to.account, ref))) return;
  const question = questions?.[answeredCount(approval)];
  const content = question ? inquiry(approval, question, heading) : request(approval, heading);
  await enqueue(tx, to, content, { thread_id, run_id, ref });
}

function request(approval: Approval, heading: string | undefined): Content {
  const host = hostQuestion(approval);
  // Nothing in the call may end the code block, or hide or reorder what is shown.
  const shown = host
    ? `${approval.agent_id} asks to ${host.action}\n\n${host.stakes}`
    : `${oneLine(qualifiedName(approval), 200)} ${formatJson(approval.arguments, 2)}`;
  const labels = host ? { ...DECISION_LABELS, allow: host.allow } : DECISION_LABELS;
  const block = (text: string) =>
    `\`\`\`\n${revealHidden(text).replace(/`{3,}/g, asEscapes)}\n\`\`\``;
  const buttons = Object.entries(labels).map(([decision, label]) => ({
    label,
    value: `${decision}:${uuidOf(approval.approval_id)}`,
  }));
  // A heading may hold a thread's title, which is anybody's text.
  const text = [
    '**Approval needed**',
    block(heading ? `${heading}\n\n${shown}` : shown),
    `To say why not: \`/deny ${shortId(approval.approval_id)} <reason>\``,
  ].join('\n');
  return { kind: 'text', text, markdown: true, buttons };
}

/** As plain text, so that the asker's words cannot pass for a request for approval. */
function inquiry(approval: Approval, question: Question, heading: string | undefined): Content {
  const { approval_id } = approval;
  const index = answeredCount(approval);
  const answering = `answer:${uuidOf(approval_id)}:${index}`;
  const buttons = [
    ...question.choices.slice(0, MAX_CHOICE_BUTTONS).map(({ label }, choice) => ({
      label: oneLine(revealHidden(label), LABEL_LENGTH) || `${choice + 1}`,
      value: `${answering}:${choice}`,
    })),
    ...(question.optional ? [{ label: 'Skip', value: answering }] : []),
    { label: 'Decline to answer', value: `deny:${uuidOf(approval_id)}` },
  ];
  const how = `Reply with ${whatToType(question)}. In a group, mention me, or begin with /answer ${shortId(approval_id)}.`;
  const text = [heading, showQuestion(approval, index), how].filter(Boolean).join('\n\n');
  return { kind: 'text', text, markdown: false, buttons };
}

function verdict(approval: Approval): string {
  const { status, answered_by: by, questions, answers, reason } = approval;
  const who = by ? ` by ${by.sender ?? 'the API'}` : '';
  const why = reason ? `\nReason: ${oneLine(reason, 300)}` : '';
  const host = hostQuestion(approval);
  if (host) {
    const word = status === 'allowed' ? 'Allowed for this run' : VERDICTS[status];
    return `${word}${who}: ${revealHidden(host.action + why)}`;
  }
  if (!questions) {
    const call = oneLine(`${qualifiedName(approval)} ${formatJson(approval.arguments)}`, 500);
    return `${VERDICTS[status]}${who}: ${revealHidden(call + why)}`;
  }

  const given = new Map(Object.entries(answers ?? {}));
  const answered = questions.filter(({ question_id }) => given.has(question_id));
  // Each earlier answer stands in the message that asked for it.
  const shown = status === 'pending' ? answered.slice(-1) : questions;
  const lines = shown.map(({ question_id, text }) => {
    const values = given.get(question_id);
    const answer = values ? ` → ${oneLine(values.join(', '), 200) || '(skipped)'}` : '';
    return oneLine(text, 200) + answer;
  });
  const word = answers ? 'Answered' : (QUESTION_VERDICTS[status] ?? VERDICTS[status]);
  return truncate(revealHidden(`${word}${who}: ${lines.join('\n')}${why}`), VERDICT_LENGTH);
}
