import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useEffect, useMemo, useState, useSyncExternalStore } from 'react';
import { oneLine } from '../../../src/base/text.ts';
import type { Thread } from '../../../src/client/index.ts';
import { describeWorktree } from '../../../src/protocol/words/worktrees.ts';
import { Changes, ThreadChanges } from '../changes/changes.tsx';
import { slowPoll, useSteadyError } from '../lib/query.ts';
import { hrefOf, useTitle } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { Timeline } from '../timeline/timeline.tsx';
import { labelOf } from '../ui/badge.tsx';
import { IconButton } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';
import { Facts } from '../ui/page.tsx';
import { Empty, Loading, Problem } from '../ui/states.tsx';
import { Chat } from './chat/chat.tsx';
import { Composer } from './composer/composer.tsx';
import { commandReply, send } from './composer/send.ts';
import { useFeed } from './events/feed.ts';
import { standingOf, statusOf, type Turn, turnsOf } from './events/turns.ts';
import { threadQuery } from './link.tsx';
import { RunFrame } from './run-frame.tsx';
import { ThreadSettings } from './settings.tsx';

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
  const running = turns.findLast((turn) => turn.runId && statusOf(turn) === 'running');
  const isOffline = Boolean(useSteadyError(useQuery(statusQuery)));
  const client = useQueryClient();
  const [sentCount, setSentCount] = useState(0);

  // The lists around it poll, but need not wait for that to hear what this stream has just said.
  const news = events?.findLast(({ type }) => /^(run|approval)_/.test(type))?.seq;
  useEffect(() => {
    const timer = news && setTimeout(() => client.invalidateQueries(), 250);
    return () => clearTimeout(timer);
  }, [client, news, isReconnecting]);

  const stop = (run_id: string) => gateway().threads.interrupt(threadId, { run_id });
  const runningId = running?.runId;
  return (
    <div className="thread">
      <Header threadId={threadId} thread={thread} view={view} runId={runId} />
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
        <>
          {events[0] ? (
            <Chat
              // It starts afresh at a sought message, and at the newest after a send.
              key={`${sentCount} ${target} ${words}`}
              threadId={threadId}
              turns={turns}
              draft={draft}
              feed={feed}
              firstSeq={events[0].seq}
              soughtSeq={first === 'at' ? Number(target) || undefined : undefined}
              soughtWords={words}
            />
          ) : (
            <Empty icon="chat" title="No messages yet">
              What you send starts this thread's first run.
            </Empty>
          )}
          <CommandAnswer threadId={threadId} />
          <Composer
            threadId={threadId}
            onSend={async (message, key) => {
              await send(threadId, message, key);
              setSentCount((count) => count + 1);
            }}
            onStop={runningId ? () => stop(runningId) : undefined}
          />
          <p className="hidden" role="status">
            {announcementOf(running ?? turns.at(-1))}
          </p>
        </>
      )}
    </div>
  );
}

function Header(props: { threadId: string; thread?: Thread; view: string; runId?: string }) {
  const { threadId, thread, view, runId } = props;
  const ofRun = runId ? [runId] : [];
  const tabs = { chat: [], timeline: ['timeline', ...ofRun], changes: ['changes', ...ofRun] };
  const title = thread ? (thread.title ?? 'Untitled') : 'Thread';
  useTitle(title);
  return (
    <header className="thread-header">
      <a className="icon-button narrow-only" href={hrefOf('threads')} aria-label="All threads">
        <Icon name="back" />
      </a>
      <div className="grow">
        <h1 className="clip">{title}</h1>
        <Facts>
          {thread && <Confinement thread={thread} />}
          {thread?.agent_id}
          {thread?.model}
          {thread?.effort && `${thread.effort} effort`}
          {thread?.node_id}
          {thread && placeOf(thread)}
        </Facts>
      </div>
      <nav className="segments" aria-label="Views of this thread">
        {Object.entries(tabs).map(([name, route]) => (
          <a
            key={name}
            href={hrefOf('threads', threadId, ...route)}
            aria-current={name === view && 'page'}
          >
            {labelOf(name)}
          </a>
        ))}
      </nav>
      {thread && <ThreadSettings thread={thread} />}
    </header>
  );
}

/** A thread is marked when it first runs in a sandbox, which its agent may have been given since. */
function Confinement({ thread }: { thread: Thread }) {
  const agents = useQuery(statusQuery).data?.providers;
  const agent = agents?.find(({ agent_id }) => agent_id === thread.agent_id);
  if (!thread.sandboxed && !agent?.sandboxed) return 'No sandbox';
  return (
    <span className="sandboxed">
      <Icon name="shield" /> Sandboxed
    </span>
  );
}

function CommandAnswer({ threadId }: { threadId: string }) {
  const answer = useSyncExternalStore(commandReply.subscribe, commandReply.get);
  if (answer?.thread_id !== threadId) return null;
  return (
    <div className="command-answer">
      <div className="callout" data-tone="plain" role="status">
        <p>{answer.reply}</p>
        <IconButton icon="close" label="Dismiss" onClick={() => commandReply.set(undefined)} />
      </div>
    </div>
  );
}

/** For screen readers. The list itself cannot be live: it redraws rows as it scrolls. */
function announcementOf(turn: Turn | undefined): string {
  if (!turn?.runId) return '';
  const reply = turn.end && turn.steps.findLast((step) => step.type === 'text');
  return `Run ${labelOf(standingOf(turn)).toLowerCase()}. ${reply ? oneLine(reply.text, 500) : ''}`;
}

function placeOf({ workspace_kind, workspace_dir, worktree }: Thread): string {
  if (worktree) return describeWorktree(worktree);
  return workspace_kind === 'private' ? 'Private folder' : workspace_dir;
}
