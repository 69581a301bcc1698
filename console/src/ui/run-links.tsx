import { useQuery } from '@tanstack/react-query';
import { isId } from '../../../src/protocol/ids.ts';
import { timelineHref } from '../lib/route.ts';
import { ThreadLink, threadQuery } from '../threads/link.tsx';

/** Where something happened. A poll or a client of `mcp serve` has no timeline, nor has a deleted thread. */
export function RunLinks({ run }: { run: { thread_id: string; run_id: string } }) {
  const { data: thread } = useQuery(threadQuery(run.thread_id));
  return (
    <>
      <ThreadLink id={run.thread_id} />
      {thread && isId('run', run.run_id) && (
        <>
          {' · '}
          <a href={timelineHref(run)}>Timeline</a>
        </>
      )}
    </>
  );
}
