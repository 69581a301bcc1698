import { useQuery } from '@tanstack/react-query';
import type { Thread } from '../../../src/client/index.ts';
import { describeWorktree } from '../../../src/protocol/words/worktrees.ts';
import { hrefOf } from '../lib/route.ts';
import { statusQuery } from '../lib/status.ts';
import { useTitle } from '../lib/title.ts';
import { labelOf } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import { Facts } from '../ui/page.tsx';
import { ThreadSettings } from './settings.tsx';

export function ThreadHeader(props: {
  threadId: string;
  thread?: Thread;
  view: string;
  runId?: string;
}) {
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

function placeOf({ workspace_kind, workspace_dir, worktree }: Thread): string {
  if (worktree) return describeWorktree(worktree);
  return workspace_kind === 'private' ? 'Private folder' : workspace_dir;
}
