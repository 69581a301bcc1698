import type { Approval } from '../../../src/client/index.ts';
import { personName } from '../lib/format.ts';
import { Badge, labelOf } from '../ui/badge.tsx';

export type Ruling = Pick<
  Approval,
  'status' | 'answered_by' | 'reason' | 'questions' | 'answers' | 'revoked_by'
>;

export function Verdict({ ruling, wasLate }: { ruling: Ruling; wasLate?: boolean }) {
  const { answered_by, reason, revoked_by } = ruling;
  return (
    <p className="verdict">
      {wasLate && <strong>Your answer came too late. </strong>}
      <VerdictBadge ruling={ruling} />
      {answered_by && ` by ${personName(answered_by)}`}
      {reason && `: ${reason}`}
      {revoked_by && `, for the thread until ${personName(revoked_by)} took that back`}
    </p>
  );
}

export function VerdictBadge({ ruling: { status, questions, answers } }: { ruling: Ruling }) {
  const words: Record<string, string> = questions
    ? { allowed: answers ? 'Answered' : 'Left to the agent', denied: 'Declined' }
    : {};
  return <Badge state={status}>{words[status] ?? labelOf(status)}</Badge>;
}
