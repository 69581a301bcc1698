import { openFeed } from '../../src/cli/shared/feed.ts';

/** Sends a message, and resolves at its reply's first delta. It listens first: deltas are not stored. */
export async function sendUntilFirstWords({ client }, threadId, text) {
  const { last_seq: after_seq } = await client.threads.get(threadId);
  const listening = new AbortController();
  try {
    const options = { after_seq, signal: listening.signal, remark() {} };
    const feed = await openFeed(client, threadId, options);
    const { run_id } = await client.threads.send(threadId, { text });
    for await (const event of feed) {
      if (event.run_id !== run_id) continue;
      if (event.type === 'text_delta') return event;
      if (event.type === 'run_ended') throw new Error(`No delta: ${JSON.stringify(event)}`);
    }
  } finally {
    listening.abort();
  }
}
