import * as z from 'zod';
import { MoveThread, TeamNode, UpdateNode } from '../../protocol/nodes.ts';
import { Thread } from '../../protocol/threads.ts';
import type { Routes } from '../api.ts';
import { ThreadPath } from './params.ts';

export const nodeRoutes: Routes = (api, { nodes, placement }) => {
  const params = z.object({ node_id: z.string() });

  api.patch(
    '/nodes/:node_id',
    {
      schema: {
        summary: 'Drain a node of a team, or let it work again',
        params,
        body: UpdateNode,
        response: { 200: TeamNode },
      },
    },
    (request) => nodes.update(request.params.node_id, request.body),
  );

  api.delete(
    '/nodes/:node_id',
    { schema: { summary: 'Forget a node that is down', params, response: { 200: TeamNode } } },
    (request) => nodes.remove(request.params.node_id),
  );

  api.post(
    '/threads/:thread_id/move',
    {
      schema: {
        summary: 'Move a thread to another node',
        params: ThreadPath,
        body: MoveThread,
        response: { 200: Thread },
      },
    },
    (request) => placement.move(request.params.thread_id, request.body),
  );
};
