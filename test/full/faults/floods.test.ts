import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { get, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Server } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { KiB, MiB } from '../../../src/base/bytes.ts';
import { hostOnHttp } from '../../mcp/fixtures/hosts.mjs';
import { fixture, rpc, say } from '../../mcp/support.ts';
import { holdRun } from '../../support/held-run.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { expectUnharmed, spawnCappedGateway } from './capped.ts';

const FLOODER = {
  provider_type: 'acp',
  command: 'node',
  args: [fileURLToPath(new URL('flooder.mjs', import.meta.url))],
};
const shell = (script) => ({ provider_type: 'command', command: 'sh', args: ['-c', script] });

test.each([
  ['bytes', shell('cat /dev/zero'), /limit of 4 MiB/],
  ['stderr', { ...shell('cat /dev/zero >&2'), timeout_seconds: 1 }, /time limit/],
  ['one-line', FLOODER, /limit of 64 MiB/],
  ['noise', { ...FLOODER, stall_seconds: 0.5 }, /no sign of life/],
  ['text', FLOODER, /limit of 32 MiB/],
  ['long-text', FLOODER, /limit of 32 MiB/],
  ['tools', FLOODER, /limit of [\d,]+ events/],
  ['long-tools', FLOODER, /unfinished tool calls.*limit of 64 MiB/],
  ['requests', FLOODER, /not reading/],
])(
  'a CLI that floods with %s loses its own run and nothing else',
  async (prompt, agent, reason) => {
    const gateway = await spawnCappedGateway({ agents: { agent } });
    const bystander = await holdRun(gateway);
    const { status, error } = await gateway.ask(await gateway.newThread('agent'), prompt);
    expect({ status, reason: error.message }).toEqual({
      status: 'failed',
      reason: expect.stringMatching(reason),
    });
    expect((await bystander.finish()).status).toBe('completed');
    await expect.poll(() => readdirSync(gateway.home.children)).toEqual([]);
    await expectUnharmed(gateway);
  },
);

test('a hundred readers that stop reading cost little, and miss no event when they go on', async () => {
  const talker = { provider_type: 'command', command: 'node', args: ['-p', '"x".repeat(1e6)'] };
  const gateway = await spawnCappedGateway({ agents: { talker } });
  const threadId = await gateway.newThread('talker');
  const headers = { accept: 'text/event-stream', authorization: `Bearer ${gateway.token}` };
  const sockets = [];
  for (let count = 0; count < 50; count++) {
    const stream = get(`${gateway.url}/api/threads/${threadId}/events`, { headers });
    const socket = new WebSocket(`${gateway.url}/api/ws`, { headers });
    cleanUpLater(() => [stream.on('error', () => {}).destroy(), socket.terminate()]);
    await Promise.all([once(stream, 'response'), once(socket, 'open')]);
    socket.send(JSON.stringify({ type: 'subscribe', thread_id: threadId }));
    await once(socket, 'message');
    socket.pause();
    sockets.push(socket);
  }

  // Sent to every reader, this would be 2 GB.
  for (let count = 0; count < 10; count++) await gateway.ask(threadId, 'talk');
  await expectUnharmed(gateway);

  const seqs = [];
  sockets[0].on('message', (data) => seqs.push(JSON.parse(data).event.seq)).resume();
  const stored = (await gateway.events(threadId)).map(({ seq }) => seq);
  expect(stored).toHaveLength(40);
  await expect.poll(() => seqs.filter(Boolean)).toEqual(stored);
});

test("an agent that stops reading misses a server's chatter, and still gets its result", async () => {
  const reports = 1000;
  const chatty = () => () => {
    const server = new Server({ name: 'chatty', version: '1' }, { capabilities: { tools: {} } });
    const tools = [{ name: 'chat', inputSchema: { type: 'object' } }];
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', async (_request, { mcpReq: { _meta, notify } }) => {
      const report = { progressToken: _meta.progressToken, message: 'x'.repeat(64 * KiB) };
      for (let progress = 1; progress <= reports; progress++) {
        await notify({ method: 'notifications/progress', params: { ...report, progress } });
      }
      return { content: [{ type: 'text', text: 'the result' }] };
    });
    return server;
  };
  const host = await hostOnHttp(chatty, 'modern');
  cleanUpLater(() => host.close());
  const gateway = await spawnCappedGateway({ mcp_servers: { up: { url: host.url } } });
  const { url, headers } = (await holdRun(gateway)).servers.up;

  const types = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const call = request(url, { method: 'POST', headers: { ...headers, ...types } });
  call.end(JSON.stringify(rpc(1, 'tools/call', { name: 'chat', _meta: { progressToken: 1 } })));
  const [response] = await once(call, 'response');
  await expect.poll(async () => (await gateway.client.toolCalls.list()).tool_calls).toHaveLength(1);

  const heard = (await text(response)).match(/^data: .*/gm);
  expect(heard.length).toBeLessThan(reports / 2);
  expect(heard.at(-1)).toContain('the result');
  await expectUnharmed(gateway);
});

test('calls do not pile up for a server that has stopped reading', async () => {
  const up = { command: 'node', args: [fixture('toolbox.mjs'), 'legacy'], scope: 'shared' };
  const gateway = await spawnCappedGateway({ mcp_servers: { up } });
  // One run may have only 32 MiB of calls in flight, so it takes three to fill the server's input.
  const runs = await Promise.all([1, 2, 3].map(() => holdRun(gateway)));
  await say(runs[0], 'echo');
  const pids = readdirSync(gateway.home.children).map((record) =>
    Number.parseInt(readFileSync(join(gateway.home.children, record), 'utf8'), 10),
  );
  const server = pids.find((pid) => runs.every((run) => run.pid !== pid));
  process.kill(server, 'SIGSTOP');

  const filler = 'x'.repeat(8 * MiB);
  const calls = [...runs, ...runs, ...runs].map((run) =>
    say(run, 'counts', { filler }).catch(String),
  );
  expect(await Promise.race(calls)).toContain('not reading its input');
  process.kill(server, 'SIGCONT');
  await Promise.all(calls);
  await expectUnharmed(gateway);
});
