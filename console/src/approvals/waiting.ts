import { queryOptions } from '@tanstack/react-query';
import { listAll } from '../../../src/protocol/pages.ts';
import { gateway } from '../lib/session.ts';

export const MAX_WAITING = 100;

/** The approvals that wait, oldest first. A hidden tab polls them too, for the count in its title. */
export const waitingQuery = queryOptions({
  queryKey: ['approvals', 'waiting'],
  queryFn: () => listAll(gateway().approvals.list, (page) => page.approvals, MAX_WAITING),
  refetchIntervalInBackground: true,
});
