import { queryOptions } from '@tanstack/react-query';
import { gateway } from './session.ts';

export const statusQuery = queryOptions({
  queryKey: ['status'],
  queryFn: () => gateway().status(),
  // The shell polls it for every page, so a part that appears later need not ask.
  refetchOnMount: false,
  retryOnMount: false,
  refetchIntervalInBackground: true,
});
