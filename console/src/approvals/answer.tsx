import { useMutation } from '@tanstack/react-query';
import type { MouseEvent } from 'react';
import type { Approval, Decision } from '../../../src/client/index.ts';
import { hostQuestion } from '../../../src/protocol/tool-names.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { Button } from '../ui/controls.tsx';
import { Problem } from '../ui/states.tsx';
import { Countdown } from '../ui/time.tsx';

export function Answer({
  approval,
}: {
  approval: Pick<Approval, 'approval_id' | 'expires_at' | 'server' | 'tool' | 'questions'>;
}) {
  const host = hostQuestion(approval);
  const isQuestion = approval.questions !== undefined;
  const answering = useMutation({
    mutationFn: (decision: Decision) => gateway().approvals.answer(approval.approval_id, decision),
  });
  const answer = (decision: Decision) => (click: MouseEvent) => {
    // The second half of a double click may land on the next question, which has moved up.
    if (click.detail > 1) return;
    mutateUnlessPending(answering, decision);
  };
  return (
    <>
      {host && <p>{host.stakes}</p>}
      {isQuestion && <p>This is a question. To answer it, send /answer in its thread.</p>}
      <div className="actions">
        <Button kind="primary" onClick={answer('allow')}>
          {isQuestion ? 'Give no answer' : (host?.allow ?? 'Allow once')}
        </Button>
        {!isQuestion && (
          <Button
            title={`${host ? 'This host' : 'This tool, with any arguments,'} for the rest of the thread`}
            onClick={answer('allow_for_thread')}
          >
            Allow for this thread
          </Button>
        )}
        <Button onClick={answer('deny')}>{isQuestion ? 'Decline' : 'Deny'}</Button>
        <span className="muted small">
          Expires <Countdown to={approval.expires_at} />
        </span>
      </div>
      <Problem message={answering.error?.message} />
    </>
  );
}
