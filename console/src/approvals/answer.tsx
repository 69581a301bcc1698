import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { type AnswerApproval, type Approval, GaryxClientError } from '../../../src/client/index.ts';
import { MAX_REASON_LENGTH } from '../../../src/protocol/limits.ts';
import { hostQuestion } from '../../../src/protocol/words/tool-names.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { Button } from '../ui/controls.tsx';
import { Problem } from '../ui/states.tsx';
import { Countdown } from '../ui/time.tsx';
import { Questions } from './questions.tsx';
import { type Ruling, Verdict } from './verdict.tsx';
import './approvals.css';

const PENDING_POLL_MS = 2000;

interface Props {
  approval: Pick<
    Approval,
    'approval_id' | 'expires_at' | 'server' | 'tool' | 'questions' | 'answers'
  >;
  /** It no longer waits, so the gateway is asked how it ended. */
  isOver?: boolean;
}

/**
 * The controls of an approval or a question. Once it has ended, whoever ended it, the outcome takes
 * their place at the same size, so that nothing below moves under the pointer.
 */
export function Answer({ approval, isOver }: Props) {
  const { approval_id: id, questions } = approval;
  const client = useQueryClient();
  const [reason, setReason] = useState('');
  const queryKey = ['approval', id];
  const answering = useMutation({
    mutationFn: (answer: AnswerApproval) => gateway().approvals.answer(id, answer),
    onSuccess: (answered) => client.setQueryData(queryKey, answered),
  });
  const { data, error } = useQuery({
    queryKey,
    queryFn: () => gateway().approvals.get(id),
    enabled: Boolean(isOver) || answering.isError,
    refetchInterval: ({ state }) => state.data?.status === 'pending' && PENDING_POLL_MS,
  });
  const ruling: Ruling | undefined = data?.status === 'pending' ? undefined : data;
  const hasEnded = Boolean(ruling || isOver);
  const answer = (given: AnswerApproval) => mutateUnlessPending(answering, given);
  const wasLate =
    answering.error instanceof GaryxClientError && answering.error.code === 'conflict';
  const host = hostQuestion(approval);

  return (
    <div className="answer stack">
      {host && <p>{host.stakes}</p>}
      {questions && (
        <Questions
          questions={questions}
          answers={ruling?.answers ?? approval.answers}
          hasEnded={hasEnded}
          onAnswer={(answers) => answer({ answers })}
        />
      )}
      <div className="decision">
        <div className="actions" inert={hasEnded}>
          {questions ? (
            <Button onClick={() => answer({ decision: 'allow' })}>Leave it to the agent</Button>
          ) : (
            <>
              <Button kind="primary" onClick={() => answer({ decision: 'allow' })}>
                {host?.allow ?? 'Allow once'}
              </Button>
              <Button
                title={`${host ? 'This host' : 'This tool, with any arguments,'} for the rest of the thread`}
                onClick={() => answer({ decision: 'allow_for_thread' })}
              >
                Allow for this thread
              </Button>
            </>
          )}
          <form
            className="denial"
            onSubmit={(event) => {
              event.preventDefault();
              answer({ decision: 'deny', reason });
            }}
          >
            <Button type="submit">{questions ? 'Decline' : 'Deny'}</Button>
            <input
              aria-label="Reason"
              placeholder="Why not? (optional)"
              maxLength={MAX_REASON_LENGTH}
              value={reason}
              onChange={(event) => setReason(event.target.value)}
            />
          </form>
          <span className="expiry muted small">
            Expires <Countdown to={approval.expires_at} />
          </span>
        </div>
        <div role="status">
          {ruling && <Verdict ruling={ruling} wasLate={wasLate} />}
          {!ruling && isOver && error && <span className="muted">It no longer waits.</span>}
        </div>
      </div>
      {!hasEnded && (data || error) && <Problem message={answering.error?.message} />}
    </div>
  );
}
