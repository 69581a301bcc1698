import { useQuery } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';

/** A link to a thread, under its title once that is known. */
export function ThreadLink({ id }: { id: string }) {
  const { data, error } = useQuery(id, () => gateway().threads.get(id), 60_000);
  if (!data && error) return <span title={error}>A thread that is not available</span>;
  return <a href={hrefOf('threads', id)}>{data ? (data.title ?? 'Untitled') : 'Thread'}</a>;
}
