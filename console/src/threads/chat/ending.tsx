import { useMutation } from '@tanstack/react-query';
import { useEffect } from 'react';
import { formatDuration } from '../../../../src/base/text.ts';
import { totalTokens } from '../../../../src/protocol/total-tokens.ts';
import { runsLaterLine } from '../../../../src/protocol/words/changes.ts';
import { ChangeCount } from '../../changes/count.tsx';
import { useNow } from '../../lib/clock.ts';
import { formatCost, formatCount, formatSpan, plural } from '../../lib/format.ts';
import { mutateUnlessPending } from '../../lib/query.ts';
import { changesHref, timelineHref } from '../../lib/route.ts';
import { gateway } from '../../lib/session.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/controls.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Markdown } from '../../ui/markdown/markdown.tsx';
import { Facts } from '../../ui/page.tsx';
import { Problem, Warning } from '../../ui/states.tsx';
import type { Draft, Feed } from '../events/feed.ts';
import { callsOf, standingOf, type Turn } from '../events/turns.ts';

interface Props {
  threadId: string;
  turn: Turn;
  draft?: Draft;
  feed: Feed;
}

/** The foot of a run: what is being written, how it stands, and the way to its timeline. */
export function Ending({ threadId, turn, draft, feed }: Props) {
  const { runId, request, start, end, isUndone } = turn;
  const status = standingOf(turn);
  const now = useNow(status === 'running' ? 1000 : undefined);
  const withdrawal = useMutation({
    mutationFn: (run_id: string) => gateway().threads.interrupt(threadId, { run_id }),
  });
  useEffect(() => {
    if (runId && !request) void feed.complete(runId);
  }, [feed, runId, request]);
  if (runId === null) return null;

  const ids = { thread_id: threadId, run_id: runId };
  // Until the run's first event is loaded, its calls cannot be counted.
  const callCount = request ? callsOf(turn).length : 0;
  const usage = end?.usage;
  const withdraw = () => mutateUnlessPending(withdrawal, runId);
  return (
    <div className="ending stack">
      {draft?.runId === runId && <Markdown text={draft.text} isUnfinished />}
      <RunProblem end={end} />
      {end?.changes?.runs_later && <Warning>{runsLaterLine(end.changes.runs_later)}</Warning>}
      <Problem message={withdrawal.error?.message} />
      <div className="actions">
        {status === 'running' && <span className="spinner" />}
        {request && status !== 'completed' && <Badge state={status} />}
        <Facts>
          {start?.agent_id}
          {start && end && formatSpan(Date.parse(end.at) - Date.parse(start.at))}
          {start && !end && formatDuration(Math.max(0, now - Date.parse(start.at)))}
          {usage && `${formatCount(totalTokens(usage))} tokens`}
          {typeof usage?.cost_usd === 'number' && formatCost(usage.cost_usd)}
          {end?.silent && 'Nothing to report, so not delivered'}
          {status === 'queued' && (
            <Button className="link" onClick={withdraw}>
              Withdraw
            </Button>
          )}
          {(start || !request) && (
            <a href={timelineHref(ids)}>
              <Icon name="timeline" /> Timeline{callCount > 0 && `, ${plural(callCount, 'call')}`}
            </a>
          )}
          {end?.changes && (
            <a href={changesHref(ids)}>
              <Icon name="diff" /> {plural(end.changes.files, 'file')} changed{' '}
              <ChangeCount {...end.changes} isUndone={isUndone} />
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
