import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import { Changes, ThreadChanges } from '../changes/changes.tsx';
import { slowPoll, useSteadyError } from '../lib/query.ts';
import { statusQuery } from '../lib/status.ts';
import { Timeline } from '../timeline/timeline.tsx';
import { Loading, Problem } from '../ui/states.tsx';
import { Conversation } from './chat/conversation.tsx';
import { type FeedState, useFeed } from './events/feed.ts';
import { turnsOf } from './events/turns.ts';
import { threadQuery } from './link.tsx';
import { RunFrame } from './run-frame.tsx';
import { ThreadHeader } from './thread-header.tsx';

/** Events that come within this time of one another share one refresh. */
const REFRESH_DELAY_MS = 250;

/** `route` is empty, `at/<seq>/<words>`, `changes/all`, or `timeline` or `changes` with a run or none. */
export function ThreadPane({ threadId, route }: { threadId: string; route: string[] }) {
  const [first, target, words] = route;
  const view = first === 'timeline' || first === 'changes' ? first : 'chat';
  const isWholeThread = view === 'changes' && target === 'all';
  const runId = view === 'chat' || isWholeThread ? undefined : target;
  const { data: thread } = useQuery({
    ...threadQuery(threadId),
    refetchInterval: slowPoll(15_000),
  });
  const [{ events, draft, error, isReconnecting }, feed] = useFeed(threadId);
  const turns = useMemo(() => turnsOf(events ?? []), [events]);
  const isOffline = Boolean(useSteadyError(useQuery(statusQuery)));
  useRefreshAfter(events, isReconnecting);

  return (
    <div className="thread">
      <ThreadHeader threadId={threadId} thread={thread} view={view} runId={runId} />
      {isReconnecting && !isOffline && (
        <p className="banner" data-tone="warning" role="status">
          Reconnecting. What happens meanwhile will be filled in.
        </p>
      )}
      <Problem message={error} />
      {!events && !error && <Loading />}
      {events && isWholeThread && <ThreadChanges threadId={threadId} />}
      {events && view !== 'chat' && !isWholeThread && (
        <RunFrame
          key={view}
          view={view}
          threadId={threadId}
          turns={turns}
          feed={feed}
          runId={runId}
          lastRunId={thread?.last_run?.run_id}
          Body={view === 'timeline' ? Timeline : Changes}
        />
      )}
      {events && view === 'chat' && (
        <Conversation
          threadId={threadId}
          turns={turns}
          draft={draft}
          feed={feed}
          firstSeq={events[0]?.seq}
          soughtSeq={first === 'at' ? Number(target) || undefined : undefined}
          soughtWords={words}
        />
      )}
    </div>
  );
}

/** Fetches every query again once the stream tells of a run or an approval, or drops or resumes. */
function useRefreshAfter(events: FeedState['events'], isReconnecting: boolean | undefined): void {
  const client = useQueryClient();
  const newsSeq = events?.findLast(({ type }) => /^(run|approval)_/.test(type))?.seq;
  useEffect(() => {
    const timer = newsSeq && setTimeout(() => client.invalidateQueries(), REFRESH_DELAY_MS);
    return () => clearTimeout(timer);
  }, [client, newsSeq, isReconnecting]);
}
