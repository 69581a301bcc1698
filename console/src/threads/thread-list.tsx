import { useInfiniteQuery } from '@tanstack/react-query';
import { BY_CURSOR } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Badge } from '../ui/badge.tsx';
import { Facts } from '../ui/page.tsx';
import { Empty, Listed } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

export function ThreadList({ openId }: { openId?: string }) {
  const list = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['threads'],
    queryFn: ({ pageParam }) => gateway().threads.list({ limit: 100, cursor: pageParam }),
    select: ({ pages }) => pages.flatMap((page) => page.threads),
  });
  const empty = (
    <Empty icon="chat" title="No threads yet">
      Start one here, with <code>garyx chat</code>, or from a chat channel.
    </Empty>
  );
  return (
    <Listed list={list} empty={empty}>
      {(items) => (
        <ul>
          {items
            .toSorted((a, b) => Date.parse(b.updated_at) - Date.parse(a.updated_at))
            .map(({ thread_id, title, agent_id, node_id, status, updated_at }) => (
              <li key={thread_id}>
                <a
                  href={hrefOf('threads', thread_id)}
                  aria-current={thread_id === openId && 'page'}
                >
                  <strong className="clip">{title ?? 'Untitled'}</strong>
                  <div className="heading">
                    <Facts>
                      {agent_id}
                      {node_id}
                      <Ago at={updated_at} />
                    </Facts>
                    {status !== 'idle' && <Badge state={status} />}
                  </div>
                </a>
              </li>
            ))}
        </ul>
      )}
    </Listed>
  );
}
