import { queryOptions, skipToken } from '@tanstack/react-query';
import { gateway } from '../lib/session.ts';

/** A CLI's models and the user's own commands. Asking starts the CLI, so it is done once a visit. */
export function offerQuery(threadId: string | undefined) {
  return queryOptions({
    queryKey: ['offer', threadId],
    queryFn: threadId ? () => gateway().threads.offer(threadId) : skipToken,
    staleTime: 'static',
    refetchInterval: false,
  });
}
