import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { isId } from '../../../src/protocol/ids.ts';
import { timelineHref } from '../lib/route.ts';
import { ThreadLink, threadQuery } from './link.tsx';

interface Props {
  run: { thread_id: string; run_id: string };
  children?: ReactNode;
}

/** Where something happened. A poll or a client of `mcp serve` has no timeline, nor has a deleted thread. */
export function RunLinks({ run, children }: Props) {
  const { data: thread } = useQuery(threadQuery(run.thread_id));
  return (
    <div className="facts run-links">
      <div className="clip">
        <ThreadLink id={run.thread_id} />
      </div>
      {thread && isId('run', run.run_id) && <a href={timelineHref(run)}>Timeline</a>}
      {children}
    </div>
  );
}
