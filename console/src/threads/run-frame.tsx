import { useMutation, useQuery } from '@tanstack/react-query';
import { type ComponentType, type ReactNode, type RefObject, useEffect, useRef } from 'react';
import { oneLine } from '../../../src/base/text.ts';
import { formatSpan, formatTime } from '../lib/format.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { hrefOf, navigate } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Badge, labelOf } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';
import { Facts } from '../ui/page.tsx';
import { Empty, Loaded, Loading, Problem } from '../ui/states.tsx';
import { RunProblem } from './chat/ending.tsx';
import { Asker, promptOf } from './chat/steps.tsx';
import type { Feed } from './events/feed.ts';
import { type EventOf, isOfClient, standingOf, type Turn } from './events/turns.ts';
import './run-frame.css';

type WholeTurn = Turn & { runId: string; request: EventOf<'run_queued'> };

export interface RunBodyProps {
  /** It has started, and all its events are loaded. */
  turn: WholeTurn;
  scroller: RefObject<HTMLElement | null>;
}

interface Props {
  view: 'timeline' | 'changes';
  threadId: string;
  turns: Turn[];
  feed: Feed;
  /** The run to show. Without it, the view follows the newest run that has started. */
  runId?: string;
  /** The last run to end, which may lie before the events that are loaded. */
  lastRunId?: string;
  Body: ComponentType<RunBodyProps>;
}

/** What the views of one run share: finding and loading it, its heading, and the way to its neighbours. */
export function RunFrame({ view, threadId, turns, feed, runId, lastRunId, Body }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const runs = turns.filter((turn) => turn.runId !== null);
  const newest = runs.findLast((turn) => turn.start);
  const shownId = runId ?? newest?.runId ?? lastRunId ?? runs.at(-1)?.runId;
  const index = runs.findIndex((turn) => turn.runId === shownId);
  const turn = runs[index];

  // Keeps the run before this one loaded, so that the way back is always there.
  useEffect(() => {
    if (index === 0) void feed.reachBack();
  }, [feed, index]);

  if (!shownId) {
    return (
      <Empty icon="timeline" title="No runs yet">
        Send a message, and its run's tool calls and changes are shown here as they happen.
      </Empty>
    );
  }
  if (isOfClient({ run_id: shownId })) {
    return (
      <Empty icon="server" title="These calls belong to no run">
        A client of <code>garyx mcp serve</code> made them. They are in the chat.
      </Empty>
    );
  }

  const stepTo = (other: Turn | undefined) => {
    const run_id = other?.runId;
    const onClick = () => run_id && navigate(hrefOf('threads', threadId, view, run_id));
    return { onClick, 'aria-disabled': !run_id };
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <section ref={scroller} className="run-frame" aria-label={labelOf(view)} tabIndex={0}>
      {isWhole(turn) ? (
        <div className="run-frame-body">
          <RunHeading turn={turn}>
            <IconButton icon="back" label="Previous run" {...stepTo(runs[index - 1])} />
            <IconButton icon="forward" label="Next run" {...stepTo(runs[index + 1])} />
          </RunHeading>
          <RunProblem end={turn.end} />
          {turn.start ? (
            <Body key={shownId} turn={turn} scroller={scroller} />
          ) : (
            <Empty
              icon="clock"
              title={turn.end ? 'This run never started' : 'Waiting for its turn'}
            />
          )}
        </div>
      ) : (
        <EarlierRun key={shownId} view={view} threadId={threadId} runId={shownId} feed={feed} />
      )}
    </section>
  );
}

function isWhole(turn: Turn | undefined): turn is WholeTurn {
  return Boolean(turn?.runId && turn.request);
}

/** Stands in for a run while the thread is loaded back to its start. */
function EarlierRun(props: Pick<Props, 'view' | 'threadId' | 'feed'> & { runId: string }) {
  const { view, threadId, runId, feed } = props;
  const query = useQuery({ queryKey: ['run', runId], queryFn: () => gateway().runs.get(runId) });
  const { data: run, dataUpdatedAt } = query;
  // It runs after each poll, so that a page of events that failed to load is tried again.
  useEffect(() => {
    if (!run) return;
    // A message that was steered into another run has no timeline but that one's.
    const run_id = run.joined_run_id ?? runId;
    if (run.thread_id === threadId && run_id === runId) void feed.reach(run.queued_seq);
    else location.replace(hrefOf('threads', run.thread_id, view, run_id));
  }, [run, dataUpdatedAt, view, threadId, runId, feed]);
  return (
    <div className="run-frame-body">
      <Loaded query={query}>{() => <Loading />}</Loaded>
    </div>
  );
}

function RunHeading({ turn, children }: { turn: WholeTurn; children: ReactNode }) {
  const { request, start, end, runId } = turn;
  const stopping = useMutation({
    mutationFn: () => gateway().threads.interrupt(request.thread_id, { run_id: runId }),
  });
  const queuedMs = start ? Date.parse(start.at) - Date.parse(request.at) : 0;
  return (
    <>
      <header className="run-heading">
        <div className="grow">
          <h2>{oneLine(promptOf(request), 200) || 'Attachments'}</h2>
          <div className="actions">
            <Badge state={standingOf(turn)} />
            <Facts>
              <Asker request={request} />
              <time dateTime={request.at}>{formatTime(request.at)}</time>
              {start?.agent_id}
              {queuedMs >= 1000 && `Queued for ${formatSpan(queuedMs)}`}
              <a href={hrefOf('threads', request.thread_id, 'at', request.seq)}>Show in chat</a>
            </Facts>
          </div>
        </div>
        {!end && (
          <Button onClick={() => mutateUnlessPending(stopping)}>
            <Icon name="stop" /> {start ? 'Stop' : 'Withdraw'}
          </Button>
        )}
        {children}
      </header>
      <Problem message={stopping.error?.message} />
    </>
  );
}
