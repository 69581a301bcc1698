import type { ServerResponse } from 'node:http';
import * as z from 'zod';
import type { FedEvent } from '../../core/journal/feed.ts';
import { EventList, EventQuery } from '../../protocol/events.ts';
import { NEWS_TYPES } from '../../protocol/news.ts';
import type { Routes } from '../api.ts';
import { EVENT_STREAM, enclose, type Streams } from '../streams.ts';
import { ThreadPath } from './params.ts';

export const eventRoutes: Routes = (api, { threads, store, journal, log }, streams) => {
  api.get(
    '/threads/:thread_id/events',
    {
      schema: {
        summary: "Read a thread's events",
        description: `With \`Accept: ${EVENT_STREAM}\` the reply is live, and has text deltas too.`,
        params: ThreadPath,
        querystring: EventQuery.extend({
          text_so_far: z
            .enum(['true', 'false'])
            .optional()
            .describe('A live reader that has missed deltas gets them as one, at offset 0.'),
        }),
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
      // A browser reconnects to the same URL, so its header overrides the query.
      const afterSeq = Number(headers['last-event-id'] || (query.after_seq ?? 0));
      const feed = streams.feed(signal);
      feed.follow(thread_id, afterSeq, query.text_so_far === 'true');
      reply.hijack();
      await sendEvents(reply.raw, feed.events(), streams, signal).catch((err) => {
        log.error({ err, thread_id }, 'An event stream failed');
      });
      reply.raw.end();
      return reply;
    },
  );

  api.get(
    '/news',
    {
      schema: {
        summary: 'Hear when a run, an approval or a follow-up of any thread changes',
        description: `The reply is \`${EVENT_STREAM}\`. Nothing that was missed is sent later.`,
      },
    },
    ({ caller }, reply) => {
      const signal = streams.hold(reply.raw, caller);
      const response = reply.hijack().raw;
      streams.openEventStream(response, signal);
      const stopListening = journal.broadcast.onAny(({ type, thread_id, run_id }) => {
        // Nothing is kept for a slow reader, which has news to act on already.
        if (!NEWS_TYPES.includes(type) || response.writableNeedDrain) return;
        response.write(`data: ${JSON.stringify({ type, thread_id, run_id })}\n\n`);
      });
      signal.addEventListener('abort', () => {
        stopListening();
        response.end();
      });
    },
  );
};

async function sendEvents(
  response: ServerResponse,
  events: AsyncIterable<FedEvent>,
  streams: Streams,
  signal: AbortSignal,
): Promise<void> {
  let isBetweenEvents = true;
  streams.openEventStream(response, signal, () => isBetweenEvents);

  for await (const { seq, json } of events) {
    isBetweenEvents = false;
    const id = seq === undefined ? '' : `id: ${seq}\n`;
    for await (const { data } of enclose(`${id}data: `, json, '\n\n')) {
      if (signal.aborted) return;
      await streams.paced(
        (done) => response.write(data, done),
        () => response.destroy(),
      );
    }
    isBetweenEvents = true;
  }
}
