import { useMutation } from '@tanstack/react-query';
import { formatDuration } from '../../../src/base/text.ts';
import { useNow } from '../lib/clock.ts';
import { formatCost, formatCount, formatSpan, plural, tokensOf } from '../lib/format.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { timelineHref } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Badge } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Facts } from '../ui/page.tsx';
import { Problem, Warning } from '../ui/states.tsx';
import type { Draft } from './feed.ts';
import { callsOf, statusOf, type Turn } from './turns.ts';

interface Props {
  threadId: string;
  turn: Turn;
  draft?: Draft;
}

/** The foot of a run: what is being written, how it stands, and the way to its timeline. */
export function Ending({ threadId, turn, draft }: Props) {
  const { runId, start, end } = turn;
  const status = statusOf(turn);
  const now = useNow(status === 'running' ? 1000 : undefined);
  const withdrawal = useMutation({
    mutationFn: (run_id: string) => gateway().threads.interrupt(threadId, { run_id }),
  });
  if (runId === null) return null;

  const callCount = callsOf(turn).length;
  const usage = end?.usage;
  const withdraw = () => mutateUnlessPending(withdrawal, runId);
  return (
    <div className="ending stack">
      {draft?.runId === runId && <Markdown text={draft.text} isUnfinished />}
      <RunProblem end={end} />
      <Problem message={withdrawal.error?.message} />
      <div className="actions">
        {status === 'running' && <span className="spinner" />}
        {status !== 'completed' && <Badge state={status} />}
        <Facts>
          {start?.agent_id}
          {start && end && formatSpan(Date.parse(end.at) - Date.parse(start.at))}
          {start && !end && formatDuration(Math.max(0, now - Date.parse(start.at)))}
          {usage && `${formatCount(tokensOf(usage))} tokens`}
          {typeof usage?.cost_usd === 'number' && formatCost(usage.cost_usd)}
          {end?.silent && 'Nothing to report, so not delivered'}
          {status === 'queued' ? (
            <button type="button" className="link" onClick={withdraw}>
              Withdraw
            </button>
          ) : (
            <a href={timelineHref({ thread_id: threadId, run_id: runId })}>
              <Icon name="timeline" /> Timeline{callCount > 0 && `, ${plural(callCount, 'call')}`}
            </a>
          )}
        </Facts>
      </div>
    </div>
  );
}

/** Why a run ended early, unless a person simply stopped it. */
export function RunProblem({ end }: Pick<Turn, 'end'>) {
  if (!end?.error || end.error.code === 'interrupted') return null;
  return <Warning tone={end.status === 'failed' ? 'bad' : 'warning'}>{end.error.message}</Warning>;
}
