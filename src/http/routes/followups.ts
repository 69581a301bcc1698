import * as z from 'zod';
import { Followup, FollowupList, FollowupQuery } from '../../protocol/followups.ts';
import type { Routes } from '../api.ts';

export const followupRoutes: Routes = (api, { followups, store }) => {
  api.get(
    '/followups',
    {
      schema: {
        summary: 'List pending follow-ups, in the order they were scheduled',
        querystring: FollowupQuery,
        response: { 200: FollowupList },
      },
    },
    ({ query }) => store.followups.listPending(query),
  );

  api.delete(
    '/followups/:schedule_id',
    {
      schema: {
        summary: 'Cancel a pending follow-up',
        params: z.object({ schedule_id: z.string() }),
        response: { 200: Followup },
      },
    },
    ({ params }) => followups.cancel(params.schedule_id),
  );
};
