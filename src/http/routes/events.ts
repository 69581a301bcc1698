import type { ServerResponse } from 'node:http';
import * as z from 'zod';
import { stringifyLine } from '../../base/raw-json.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import { followThread } from '../../core/journal/feed.ts';
import { EventList, EventQuery, type LiveEvent } from '../../protocol/events.ts';
import type { Routes } from '../api.ts';
import type { Streams } from '../streams.ts';
import { ThreadPath } from './threads.ts';

const EVENT_STREAM = 'text/event-stream';

export const eventRoutes: Routes = (api, { threads, store, journal, config, log }, streams) => {
  api.get(
    '/threads/:thread_id/events',
    {
      schema: {
        summary: "Read a thread's events",
        description: `With \`Accept: ${EVENT_STREAM}\` the reply is live, and has text deltas too.`,
        params: ThreadPath,
        querystring: EventQuery,
        headers: z.looseObject({
          'last-event-id': z
            .string()
            .regex(/^\d{0,15}$/)
            .optional(),
        }),
        response: { 200: EventList },
      },
    },
    async ({ caller, params: { thread_id }, query, headers }, reply) => {
      if (!headers.accept?.includes(EVENT_STREAM)) {
        await threads.get(thread_id);
        return store.events.list(thread_id, query);
      }

      const signal = streams.hold(reply.raw, caller);
      await threads.get(thread_id);
      // A browser reconnects to the same URL, so its header is the later word.
      const afterSeq = Number(headers['last-event-id'] || (query.after_seq ?? 0));
      const events = followThread(
        { store, broadcast: journal.broadcast },
        thread_id,
        afterSeq,
        signal,
      );
      reply.hijack();
      await sendEvents(reply.raw, events, config.redactor, streams, signal).catch((err) => {
        log.error({ err, thread_id }, 'An event stream failed');
      });
      reply.raw.end();
      return reply;
    },
  );
};

async function sendEvents(
  response: ServerResponse,
  events: AsyncIterable<LiveEvent>,
  redactor: Redactor,
  streams: Streams,
  signal: AbortSignal,
): Promise<void> {
  response.writeHead(200, {
    'content-type': EVENT_STREAM,
    'cache-control': 'no-store',
    'x-accel-buffering': 'no',
  });
  response.write(': open\n\n');
  streams.heartbeat(signal, () => response.writableEnded || response.write(': alive\n\n'));

  for await (const event of events) {
    if (signal.aborted) return;
    const id = event.type === 'text_delta' ? '' : `id: ${event.seq}\n`;
    await streams.paced(
      (done) => response.write(`${id}data: ${stringifyLine(redactor.record(event))}\n\n`, done),
      () => response.destroy(),
    );
  }
}
