import { Offer } from '../../protocol/offers.ts';
import {
  CreateThread,
  DeletedThread,
  TerminalCommand,
  Thread,
  ThreadList,
  ThreadQuery,
  UpdateThread,
} from '../../protocol/threads.ts';
import type { Routes } from '../api.ts';
import { KeyHeader, ThreadPath } from './params.ts';

export const threadRoutes: Routes = (api, { threads, offers, store }) => {
  const params = ThreadPath;

  api.post(
    '/threads',
    {
      schema: {
        summary: 'Create a thread',
        headers: KeyHeader,
        body: CreateThread,
        response: { 201: Thread },
      },
    },
    async ({ caller, body, headers }, reply) =>
      reply.code(201).send(await threads.create(body, caller.name, headers['idempotency-key'])),
  );

  api.get(
    '/threads',
    {
      schema: {
        summary: 'List threads, newest first or by activity',
        querystring: ThreadQuery,
        response: { 200: ThreadList },
      },
    },
    ({ query }) => store.threads.list(query),
  );

  api.get(
    '/threads/:thread_id',
    { schema: { summary: 'Get a thread', params, response: { 200: Thread } } },
    (request) => threads.get(request.params.thread_id),
  );

  api.get(
    '/threads/:thread_id/offer',
    {
      schema: {
        summary: "Ask a thread's CLI for its models, and for the user's commands and skills",
        params,
        response: { 200: Offer },
      },
    },
    async ({ params }) => offers.of(await threads.get(params.thread_id)),
  );

  api.patch(
    '/threads/:thread_id',
    {
      schema: {
        summary: "Change a thread's title, agent, model, effort, workspace or sandbox",
        params,
        body: UpdateThread,
        response: { 200: Thread },
      },
    },
    (request) => threads.update(request.params.thread_id, request.body),
  );

  api.delete(
    '/threads/:thread_id',
    {
      schema: {
        summary: "Stop a thread's runs and delete it",
        params,
        response: { 200: DeletedThread },
      },
    },
    (request) => threads.delete(request.params.thread_id),
  );

  api.post(
    '/threads/:thread_id/terminal',
    {
      schema: {
        summary: "Release an idle thread's provider session, to resume it in a terminal",
        params,
        response: { 200: TerminalCommand },
      },
    },
    (request) => threads.handOver(request.params.thread_id),
  );
};
