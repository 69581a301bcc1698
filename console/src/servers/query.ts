import { queryOptions } from '@tanstack/react-query';
import { gateway } from '../lib/session.ts';

export const serversQuery = queryOptions({
  queryKey: ['servers'],
  queryFn: () => gateway().mcpServers.list(),
});
