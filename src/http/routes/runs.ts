import type { Message } from '../../core/runs/runs.ts';
import type { Caller } from '../../core/tokens/tokens.ts';
import { CommandReply } from '../../protocol/commands.ts';
import { MAX_BODY_BYTES } from '../../protocol/limits.ts';
import {
  Interrupt,
  Interrupted,
  Run,
  RunList,
  RunListQuery,
  RunOverview,
  RunOverviewQuery,
  RunQuery,
  SendMessage,
} from '../../protocol/runs.ts';
import { personOf, type Routes } from '../api.ts';
import { KeyHeader, RunPath, ThreadPath } from './params.ts';

export const runRoutes: Routes = (api, { threads, runs, commands, store }, streams) => {
  api.post(
    '/threads/:thread_id/messages',
    {
      bodyLimit: MAX_BODY_BYTES,
      schema: {
        summary:
          "Send a message. The reply is the run that will answer it, or a slash command's answer",
        params: ThreadPath,
        headers: KeyHeader,
        body: SendMessage,
        response: { 202: Run, 200: CommandReply },
      },
    },
    async ({ caller, params, headers, body }, reply) => {
      const message = apiMessage(caller, body, headers['idempotency-key']);
      const answer = await commands.receive(params.thread_id, message);
      return 'reply' in answer ? reply.code(200).send(answer) : reply.code(202).send(answer);
    },
  );

  api.post(
    '/threads/:thread_id/interrupt',
    {
      schema: {
        summary: "Stop a thread's running run",
        params: ThreadPath,
        body: Interrupt,
        response: { 200: Interrupted },
      },
    },
    async ({ params, body }) => ({ run_ids: await runs.interrupt(params.thread_id, body) }),
  );

  api.get(
    '/threads/:thread_id/runs',
    {
      schema: {
        summary: "List a thread's runs, oldest first",
        params: ThreadPath,
        querystring: RunListQuery,
        response: { 200: RunList },
      },
    },
    async ({ params, query }) => {
      await threads.get(params.thread_id);
      return store.runs.list(params.thread_id, query);
    },
  );

  api.get(
    '/runs',
    {
      schema: {
        summary: 'List the runs of every thread, newest first',
        querystring: RunOverviewQuery,
        response: { 200: RunOverview },
      },
    },
    ({ query }) => store.runs.overview(query),
  );

  api.get(
    '/runs/:run_id',
    {
      schema: {
        summary: 'Get a run, or wait for its end',
        params: RunPath,
        querystring: RunQuery,
        response: { 200: Run },
      },
    },
    ({ caller, params, query }, reply) =>
      query.wait > 0
        ? runs.wait(params.run_id, query.wait, streams.hold(reply.raw, caller))
        : runs.get(params.run_id),
  );
};

export function apiMessage(
  caller: Caller,
  body: SendMessage,
  idempotencyKey: string | undefined,
): Message {
  const uploads = body.attachments ?? [];
  return {
    ...personOf(caller),
    text: body.text,
    context: body.context,
    files: uploads.map(({ name, data }) => ({ name, content: Buffer.from(data, 'base64') })),
    asText: body.as_text,
    steer: body.when_busy === 'steer',
    idempotencyKey: idempotencyKey ?? null,
  };
}
