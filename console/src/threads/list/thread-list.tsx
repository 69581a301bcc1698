import type { ReactNode } from 'react';
import type { Thread } from '../../../../src/client/index.ts';
import { usePagedList } from '../../lib/query.ts';
import { hrefOf } from '../../lib/route.ts';
import { gateway } from '../../lib/session.ts';
import { Badge } from '../../ui/badge.tsx';
import { Facts } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { LiveList } from '../../ui/steady.tsx';
import { Ago } from '../../ui/time.tsx';
import './thread-list.css';

const WAITS = { approval: 'Needs approval', answer: 'Needs an answer', usage_limit: 'Parked' };

export function ThreadList({ openId }: { openId?: string }) {
  const list = usePagedList({
    queryKey: ['threads'],
    fetchPage: (cursor) => gateway().threads.list({ order: 'activity', limit: 100, cursor }),
    itemsOf: (page) => page.threads,
  });
  const empty = (
    <Empty icon="chat" title="No threads yet">
      Start one here, with <code>garyx chat</code>, or from a chat channel.
    </Empty>
  );
  return (
    <LiveList list={list} empty={empty} keyOf={(thread) => thread.thread_id}>
      {(rows) => (
        <ul>
          {rows.map(({ key, item, isGone }) => (
            <li key={key} inert={isGone}>
              <ThreadRow thread={item} isOpen={key === openId} />
            </li>
          ))}
        </ul>
      )}
    </LiveList>
  );
}

export function ThreadRow(props: { thread: Thread; isOpen?: boolean; title?: ReactNode }) {
  const { thread_id, title, agent_id, node_id, updated_at } = props.thread;
  return (
    <a href={hrefOf('threads', thread_id)} aria-current={props.isOpen && 'page'}>
      <strong className="clip">{props.title ?? title ?? 'Untitled'}</strong>
      <div className="heading">
        <Facts>
          {agent_id}
          {node_id}
          <Ago at={updated_at} />
        </Facts>
        <Standing thread={props.thread} />
      </div>
    </a>
  );
}

function Standing({ thread: { status, waiting_for, last_run } }: { thread: Thread }) {
  if (waiting_for && waiting_for !== 'followup')
    return <Badge state="waiting">{WAITS[waiting_for]}</Badge>;
  if (status !== 'idle') return <Badge state={status} />;
  return last_run?.status === 'failed' && <Badge state="failed" />;
}
