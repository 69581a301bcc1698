import { queryOptions, useQuery } from '@tanstack/react-query';
import { slowPoll, useSteadyError } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';

export function threadQuery(id: string) {
  return queryOptions({
    queryKey: ['thread', id],
    queryFn: () => gateway().threads.get(id),
    refetchInterval: slowPoll(60_000),
  });
}

/** A link to a thread, under its title once that is known. */
export function ThreadLink({ id }: { id: string }) {
  const query = useQuery(threadQuery(id));
  const { data } = query;
  const error = useSteadyError(query);
  if (!data && error) return <span title={error.message}>A thread that is not available</span>;
  return <a href={hrefOf('threads', id)}>{data ? (data.title ?? 'Untitled') : 'Thread'}</a>;
}
