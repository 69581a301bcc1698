import {
  type keepPreviousData,
  MutationCache,
  notifyManager,
  QueryCache,
  QueryClient,
  type QueryKey,
  type UseQueryResult,
  useInfiniteQuery,
} from '@tanstack/react-query';
import { useState } from 'react';
import { closeIfRefused } from './session.ts';

const POLL_MS = 5000;

// The default scheduler is a timer, which would let a second click in before `isPending` is set.
notifyManager.setScheduler(queueMicrotask);

const DEFAULTS = {
  // A gateway on loopback answers even while the browser says that it is offline.
  networkMode: 'always',
  // A failure shows at once. The next poll is a query's retry.
  retry: false,
  // A page never opens on what was true at the last visit, such as an approval since answered.
  gcTime: 0,
} as const;

/** Queries poll while the tab is visible, and are asked again after anything that a person does. */
export function createQueryClient(): QueryClient {
  const client = new QueryClient({
    defaultOptions: { queries: { ...DEFAULTS, refetchInterval: POLL_MS }, mutations: DEFAULTS },
    queryCache: new QueryCache({ onError: closeIfRefused }),
    mutationCache: new MutationCache({
      onError: closeIfRefused,
      onSettled: (): void => void client.invalidateQueries(),
    }),
  });
  return client;
}

/** A `refetchInterval` for what seldom changes. After a failure it keeps the usual pace. */
export function slowPoll(ms: number) {
  return ({ state }: { state: { status: string } }) => (state.status === 'error' ? POLL_MS : ms);
}

interface Paging<Page, Item> {
  queryKey: QueryKey;
  fetchPage(cursor: string | undefined, context: { signal: AbortSignal }): Promise<Page>;
  itemsOf(page: Page): Item[];
}

/** One of the gateway's paged lists. Its data is the items of every page that has been loaded. */
export function usePagedList<Page extends { next_cursor: string | null }, Item>(
  { queryKey, fetchPage, itemsOf }: Paging<Page, Item>,
  options: {
    refetchInterval?: false | ReturnType<typeof slowPoll>;
    staleTime?: 'static';
    placeholderData?: typeof keepPreviousData;
  } = {},
) {
  return useInfiniteQuery({
    queryKey,
    queryFn: (context) => fetchPage(context.pageParam, context),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: Page) => page.next_cursor,
    select: ({ pages }) => pages.flatMap(itemsOf),
    ...options,
  });
}

/** A query with no data drops its error during each poll. This holds it, so nothing flickers. */
export function useSteadyError(
  query: Pick<UseQueryResult, 'error' | 'isFetched' | 'isPending' | 'isPlaceholderData'>,
): Error | null {
  const [held, setHeld] = useState(query.error);
  const isAskingAgain = query.isFetched && (query.isPending || query.isPlaceholderData);
  const error = isAskingAgain ? held : query.error;
  if (error !== held) setHeld(error);
  return error;
}

/** Ignores a repeated click. Disabling the button instead would take the focus from it. */
export function mutateUnlessPending<Args extends unknown[]>(
  mutation: { isPending: boolean; mutate(...args: Args): void },
  ...args: NoInfer<Args>
): void {
  if (!mutation.isPending) mutation.mutate(...args);
}
