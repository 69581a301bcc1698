// What people do with approvals: answer them, and take an allowance back.
import {
  type AnswerApproval,
  type Answers,
  type Approval,
  MAX_ANSWER_LENGTH,
  type Person,
  type Question,
} from '../../../protocol/approvals.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { answeredCount, readTyped } from '../../../protocol/words/questions.ts';
import type { Journal, Transaction } from '../../journal/journal.ts';
import { allAnswers, checked, invalid } from './answers.ts';
import { requireApproval, resolve, resolveById } from './records.ts';

const STATUS_AFTER = {
  allow: 'allowed',
  allow_for_thread: 'allowed_for_thread',
  deny: 'denied',
} as const;

export class Approvals {
  constructor(private readonly journal: Journal) {}

  /** An approval takes one answer. */
  answer(approvalId: string, answer: AnswerApproval, by: Person): Promise<Approval> {
    const { text, answers, decision = answers && 'allow' } = answer;
    const reason = answer.reason?.trim() || undefined;
    if (text !== undefined && !decision && !reason) {
      return this.answerNext(approvalId, (question) => readTyped(question, text), by);
    }
    return this.#whilePending(approvalId, async (tx, found) => {
      if (text !== undefined) throw invalid('`text` answers a question, and goes by itself.');
      if (!decision) throw invalid('Give a `decision`, or `answers` or `text` for a question.');
      if (reason && decision !== 'deny') throw invalid('Only a denial takes a reason.');
      if (answers && (decision === 'deny' || !found.questions)) {
        throw invalid('Only a question takes answers, and not together with a denial.');
      }
      if (decision === 'deny') {
        return resolve(tx, found, 'denied', by, { reason: tx.redactor.forAgent(reason) });
      }
      if (found.questions) {
        const all = answers && allAnswers(found, answers, tx.redactor);
        return resolve(tx, found, 'allowed', by, { answers: all });
      }

      const approval = await resolve(tx, found, STATUS_AFTER[decision], by);
      if (decision === 'allow_for_thread') {
        const alike = await tx.approvals.idsIn(found.thread_id, 'pending', found);
        for (const other of alike) await resolveById(tx, other, 'allowed', by);
      }
      return approval;
    });
  }

  /** Answers the first question that has no answer, as a chat does. The last one ends the wait. */
  answerNext(
    approvalId: string,
    valuesFor: (question: Question, index: number) => string[],
    answered_by: Person,
  ): Promise<Approval> {
    return this.#whilePending(approvalId, async (tx, found) => {
      const { approval_id, thread_id, run_id, questions = [] } = found;
      const index = answeredCount(found);
      const question = questions[index];
      if (!question) throw invalid('This is no question. Allow it or deny it.');

      const values = checked(question, valuesFor(question, index), tx.redactor);
      if (values.join('').length > MAX_ANSWER_LENGTH) {
        throw invalid(`An answer can have ${MAX_ANSWER_LENGTH} characters. Send a shorter one.`);
      }
      const answers: Answers = { ...found.answers, [question.question_id]: values };
      if (index === questions.length - 1) {
        return resolve(tx, found, 'allowed', answered_by, { answers });
      }
      const approval = { ...found, answers };
      await tx.approvals.save(approval);
      const ids = { thread_id, run_id, approval_id };
      await tx.record({ type: 'question_answered', ...ids, answers, answered_by });
      return approval;
    });
  }

  /** Takes "allow for this thread" back. The call that it first allowed stays allowed. */
  revoke(approvalId: string, revoked_by: Person): Promise<Approval> {
    return this.journal.commit(async (tx) => {
      const found = await requireApproval(tx, approvalId);
      if (found.status !== 'allowed_for_thread') {
        const message = `This approval allows nothing for its thread: it is ${stateOf(found)}.`;
        throw new GaryxError('conflict', message);
      }
      const { approval_id, thread_id, server, tool } = found;
      const approval = { ...found, status: 'allowed', revoked_at: tx.now, revoked_by } as const;
      await tx.approvals.save(approval);
      const ids = { thread_id, run_id: null, approval_id };
      await tx.record({ type: 'allowance_revoked', ...ids, server, tool, revoked_by });
      return approval;
    });
  }

  async #whilePending(
    approvalId: string,
    act: (tx: Transaction, approval: Approval) => Promise<Approval>,
  ): Promise<Approval> {
    const { approval, taken } = await this.journal.commit(async (tx) => {
      const found = await requireApproval(tx, approvalId);
      if (found.status !== 'pending') return { approval: found, taken: false };
      // Its timer stood still if the machine slept.
      if (tx.now > found.expires_at) {
        return { approval: await resolve(tx, found, 'expired', null), taken: false };
      }
      return { approval: await act(tx, found), taken: true };
    });
    if (taken) return approval;
    const noun = approval.questions ? 'question' : 'approval';
    const message = `This ${noun} is no longer pending: it was ${stateOf(approval)}.`;
    throw new GaryxError('conflict', message);
  }
}

function stateOf({ status, answers, revoked_at }: Approval): string {
  if (revoked_at) return 'already taken back';
  return answers && status === 'allowed' ? 'answered' : status.replaceAll('_', ' ');
}
