import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HttpReply } from '../../src/mcp/serve/reply.ts';

test('a call that stays silent gets its headers and heartbeats, and then its answer', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });
  await once(server, 'listening');
  const responding = fetch(`http://127.0.0.1:${server.address().port}`);
  const [, outgoing] = await once(server, 'request');

  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const reply = new HttpReply(outgoing);
  vi.advanceTimersByTime(25_000);
  const response = await responding;
  expect(response.headers.get('content-type')).toBe('text/event-stream');

  reply.end({ id: 1 });
  expect(await response.text()).toBe(
    `${': keep-alive\n\n'.repeat(2)}event: message\ndata: {"id":1}\n\n`,
  );
  expect(vi.getTimerCount()).toBe(0);
});

test('a long answer is sent in pieces that split no character', async () => {
  const answer = { id: 1, result: ['😀'.repeat(600_000), '😀'.repeat(600_000)] };
  const server = createServer((_request, response) => new HttpReply(response).end(answer));
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const response = await fetch(`http://127.0.0.1:${server.address().port}`);
  expect(response.headers.get('transfer-encoding')).toBe('chunked');
  expect((await response.text()) === JSON.stringify(answer)).toBe(true);
});
