import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { MiB } from '../../src/base/bytes.ts';
import { GaryxClient } from '../../src/client/index.ts';
import { Broadcast } from '../../src/core/journal/broadcast.ts';
import { STUCK_READER_MS, Streams } from '../../src/http/streams.ts';
import { MAX_BODY_BYTES } from '../../src/protocol/limits.ts';
import { TestClock } from '../support/clock.ts';
import { echo, startTestGateway } from '../support/gateway.ts';
import { heldRun } from '../support/held-run.ts';
import { cleanUpLater } from '../support/scratch.ts';

const clock = new TestClock();
let gateway;
beforeAll(async () => {
  gateway = await startTestGateway({ clock, config: { agents: { echo } } });
});

async function openStream(threadId, query = '', headers = {}) {
  const response = await gateway.fetch(`/api/threads/${threadId}/events${query}`, {
    headers: { accept: 'text/event-stream', ...headers },
  });
  return response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
}

async function untilRunEnds(stream) {
  const seen = [];
  for await (const { id, data } of stream) {
    seen.push([id, JSON.parse(data).type]);
    if (data.includes('run_ended')) break;
  }
  return seen;
}

async function connect(headers = {}) {
  const authorization = `Bearer ${gateway.token}`;
  const socket = new WebSocket(`${gateway.url}/api/ws`, { headers: { authorization, ...headers } });
  const received = [];
  socket.on('message', (data) => received.push(JSON.parse(data)));
  await once(socket, 'open');
  cleanUpLater(() => socket.terminate());

  let nextId = 1;
  async function request(message) {
    const id = nextId++;
    socket.send(JSON.stringify({ id, ...message }));
    await expect.poll(() => received.some((reply) => reply.id === id)).toBe(true);
    return received.find((reply) => reply.id === id);
  }
  const events = () => received.flatMap((message) => message.event ?? []);
  return { socket, received, request, events };
}

describe('server-sent events', () => {
  test('are live, with an id on those that are stored', async () => {
    const threadId = await gateway.newThread('echo');
    const stream = await openStream(threadId);
    await gateway.client.threads.send(threadId, { text: 'one\n\ndata: two' });
    expect(await untilRunEnds(stream)).toEqual([
      ['1', 'run_queued'],
      ['2', 'run_started'],
      [undefined, 'text_delta'],
      ['3', 'text'],
      ['4', 'run_ended'],
    ]);
  });

  test('resume from after_seq, or from Last-Event-ID ahead of that', async () => {
    const threadId = await gateway.newThread('echo');
    await gateway.ask(threadId, 'hi');
    const ids = async (...args) =>
      (await untilRunEnds(await openStream(threadId, ...args))).map(([id]) => id);
    expect(await ids('?after_seq=2')).toEqual(['3', '4']);
    expect(await ids('?after_seq=0', { 'last-event-id': '3' })).toEqual(['4']);
  });

  test('end when the thread is deleted', async () => {
    const threadId = await gateway.newThread('echo');
    const stream = await openStream(threadId);
    await gateway.client.threads.delete(threadId);
    expect(await untilRunEnds(stream)).toEqual([]);
  });
});

describe('the WebSocket', () => {
  test('subscribes from a seq, sends and interrupts', async () => {
    const thread_id = await gateway.newThread('held');
    const { request, events } = await connect();
    const message = { type: 'send', thread_id, text: 'hi', idempotency_key: 'k' };
    const { result: run } = await request(message);
    expect((await request(message)).result.run_id).toBe(run.run_id);
    await heldRun(gateway, run);

    await request({ type: 'subscribe', thread_id, after_seq: 1 });
    expect((await request({ type: 'interrupt', thread_id })).result.run_ids).toEqual([run.run_id]);
    await expect
      .poll(() => events().map(({ seq, type }) => [seq, type]))
      .toEqual([
        [2, 'run_started'],
        [3, 'run_ended'],
      ]);

    await request({ type: 'unsubscribe', thread_id });
    await request({ type: 'send', thread_id, text: 'unheard' });
    await request({ type: 'interrupt', thread_id, all: true });
    expect(events()).toHaveLength(2);
  });

  test('answers a bad request and carries on', async () => {
    const { socket, received, request } = await connect();
    socket.send('{');
    expect((await request({ type: 'dance' })).error.code).toBe('invalid_request');
    expect((await request({ type: 'subscribe', thread_id: 'none' })).error.code).toBe('not_found');
    expect(received[0]).toMatchObject({ type: 'error', id: null });
  });

  test('says that a message is too long, without resetting a client that is still sending', async () => {
    const { socket } = await connect();
    const closed = once(socket, 'close');
    socket.pause();
    const failure = await new Promise((done) =>
      socket.send(Buffer.alloc(MAX_BODY_BYTES + 1), done),
    );
    expect(failure).toBeFalsy();
    socket.resume();
    expect((await closed)[0]).toBe(1009);
  });

  test('needs the token and our own origin', async () => {
    await expect(connect({ authorization: '' })).rejects.toThrow('401');
    await expect(connect({ origin: 'https://elsewhere.test' })).rejects.toThrow('403');
  });
});

test('a refused upgrade says that its connection closes', async () => {
  const headers = { connection: 'upgrade', upgrade: 'websocket' };
  const [response] = await once(get(`${gateway.url}/api/ws`, { headers }), 'response');
  expect([response.resume().statusCode, response.headers.connection]).toEqual([401, 'close']);
});

test('a long event reaches both kinds of reader whole, though its pieces split characters', async () => {
  const thread_id = await gateway.newThread('echo');
  const text = '€'.repeat(100_000);
  const { socket, request } = await connect();
  const prompts = [];
  socket.on('message', (data) => prompts.push(JSON.parse(data).event?.prompt));
  await request({ type: 'subscribe', thread_id });
  await request({ type: 'send', thread_id, text });
  await expect.poll(() => prompts).toContain(text);

  const { value } = await (await openStream(thread_id)).getReader().read();
  expect([value.id, JSON.parse(value.data).prompt]).toEqual(['1', text]);
});

test('readers that stop reading hold up no run, and are dropped', async () => {
  const thread_id = await gateway.newThread('echo');
  const headers = { accept: 'text/event-stream', authorization: `Bearer ${gateway.token}` };
  const [response] = await once(
    get(`${gateway.url}/api/threads/${thread_id}/events`, { headers }),
    'response',
  );
  const { socket, request } = await connect();
  await request({ type: 'subscribe', thread_id });
  socket.pause();

  // Far more than the sockets' buffers hold.
  for (let count = 0; count < 12; count++) {
    expect((await gateway.ask(thread_id, 'x'.repeat(MiB))).status).toBe('completed');
  }
  clock.advance(STUCK_READER_MS);

  const ends = Promise.all([once(response, 'error'), once(socket, 'close')]);
  response.resume();
  socket.resume();
  const [[reset], [closeCode]] = await ends;
  expect([reset.code, closeCode]).toEqual(['ECONNRESET', 1006]);
});

test('news tells of the runs of every thread, without their text, until its token is revoked', async () => {
  const { token, token_id } = await gateway.client.tokens.create({ name: 'listener' });
  const heard = [];
  let onConnect;
  const connected = new Promise((resolve) => {
    onConnect = resolve;
  });
  const listening = (async () => {
    const client = new GaryxClient({ url: gateway.url, token });
    for await (const news of client.news({ onConnect })) heard.push(news);
  })().catch((error) => error.code);
  await connected;

  const { thread_id, run_id } = await gateway.ask(await gateway.newThread('echo'), 'Hello');
  await expect
    .poll(() => heard.filter((news) => news.thread_id === thread_id))
    .toEqual(
      ['run_queued', 'run_started', 'run_ended'].map((type) => ({ type, thread_id, run_id })),
    );
  await gateway.client.tokens.revoke(token_id);
  expect(await listening).toBe('unreachable');
});

describe('a client that leaves before its stream has begun', () => {
  const streams = new Streams({ clock, journal: { broadcast: new Broadcast() } });

  async function requestToLeave() {
    const server = createServer().listen(0, '127.0.0.1');
    cleanUpLater(() => server.close());
    await once(server, 'listening');
    const request = get(`http://127.0.0.1:${server.address().port}`).on('error', () => {});
    const [, response] = await once(server, 'request');
    const leave = () => {
      request.destroy();
      return once(response, 'close');
    };
    return { response, leave };
  }

  test('takes no place among the open ones', async () => {
    const { response, leave } = await requestToLeave();
    await leave();
    expect(() => streams.hold(response, {})).toThrow('closed');
  });

  test('leaves no heartbeat behind', async () => {
    const { response, leave } = await requestToLeave();
    const signal = streams.hold(response, {});
    await leave();
    const beat = vi.fn();
    streams.heartbeat(signal, beat);
    clock.advance(STUCK_READER_MS);
    expect(beat).not.toHaveBeenCalled();
  });
});
