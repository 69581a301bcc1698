import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { systemClock } from '../../../src/base/clock.ts';
import { MAX_QUEUED_RUNS } from '../../../src/core/runs/queue.ts';
import { TestClock } from '../../support/clock.ts';
import { sendUntilFirstWords } from '../../support/first-words.ts';
import { echo, heldAgent, startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun } from '../../support/held-run.ts';
import { isAlive } from '../../support/processes.ts';
import { scratchDir } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';

const statuses = async (gateway, threadId) => (await gateway.runs(threadId)).map((r) => r.status);

test("a thread's messages run one at a time, in order, and none is lost", async () => {
  const gateway = await startTestGateway({ config: { agents: { echo } } });
  const threadId = await gateway.newThread('echo');
  const texts = Array.from({ length: 12 }, (_, index) => `message ${index} \0 😀`);
  let last;
  for (const text of texts) last = await gateway.client.threads.send(threadId, { text });
  await gateway.ended(last.run_id);

  expect((await gateway.runs(threadId)).map((run) => run.text)).toEqual(texts);
  const events = await gateway.events(threadId);
  expect(events.map((event) => event.seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.map((event) => event.type).filter((type) => type !== 'run_queued')).toEqual(
    texts.flatMap(() => ['run_started', 'text', 'run_ended']),
  );
});

test('a message to an idle thread is stored and started in one transaction', async () => {
  // A transaction reads the clock once, and this one never gives the same time twice.
  let time = Date.now();
  const clock = { ...systemClock, now: () => time++ };
  const gateway = await startTestGateway({ clock, config: { agents: { echo } } });
  const sent = await gateway.client.threads.send(await gateway.newThread('echo'), { text: 'hi' });
  const { created_at, started_at } = await gateway.ended(sent.run_id);
  expect(started_at).toBe(created_at);
});

test('threads take turns under the global limit, which a reload can raise', async () => {
  const gateway = await startTestGateway({ config: { gateway: { max_concurrent_runs: 1 } } });
  const { threads } = gateway.client;
  const first = await holdRun(gateway);
  const again = await threads.send(first.threadId, { text: 'again' });
  const other = await threads.send(await gateway.newThread('held'), { text: 'other' });
  expect(await statuses(gateway, other.thread_id)).toEqual(['queued']);

  await first.finish();
  await heldRun(gateway, other);
  expect(await statuses(gateway, first.threadId)).toEqual(['completed', 'queued']);

  await gateway.writeConfig({ gateway: { max_concurrent_runs: 2 } });
  await heldRun(gateway, again);
  expect((await gateway.client.status()).threads).toEqual({ active: 2, total: 2 });
});

test('a repeated idempotency key gives the first run, and refuses other text', async () => {
  const gateway = await startTestGateway();
  const threadId = await gateway.newThread('held');
  const send = (text) => gateway.client.threads.send(threadId, { text }, { idempotencyKey: 'k' });

  const replies = await Promise.all([send('once'), send('once'), send('once')]);
  expect(new Set(replies.map((run) => run.run_id)).size).toBe(1);
  await expect(send('twice')).rejects.toMatchObject({ status: 409 });
  expect(await gateway.runs(threadId)).toHaveLength(1);
});

test('an interrupt ends the running run, one chosen run, or all', async () => {
  const gateway = await startTestGateway();
  const { threads } = gateway.client;
  const running = await holdRun(gateway);
  const { threadId } = running;
  const queued = [];
  for (const text of ['a', 'b', 'c']) queued.push(await threads.send(threadId, { text }));

  await threads.interrupt(threadId, { run_id: queued[0].run_id });
  expect(await statuses(gateway, threadId)).toEqual(['running', 'interrupted', 'queued', 'queued']);

  expect(await threads.interrupt(threadId)).toEqual({ run_ids: [running.runId] });
  expect(isAlive(running.pid)).toBe(false);
  expect((await callTool(running, 'status')).status).toBe(401);

  await heldRun(gateway, queued[1]);
  const { run_ids } = await threads.interrupt(threadId, { all: true });
  expect(run_ids).toEqual([queued[1].run_id, queued[2].run_id]);
  expect(new Set(await statuses(gateway, threadId))).toEqual(new Set(['interrupted']));
  expect(await threads.interrupt(threadId)).toEqual({ run_ids: [] });
});

test('an interrupted run keeps what it had written', async () => {
  const halting = {
    provider_type: 'command',
    command: 'sh',
    args: ['-c', 'printf half; sleep 600'],
  };
  const gateway = await startTestGateway({ config: { agents: { halting } } });
  const threadId = await gateway.newThread('halting');
  const { run_id } = await sendUntilFirstWords(gateway, threadId, 'go');

  await gateway.client.threads.interrupt(threadId);
  expect(await gateway.ended(run_id)).toMatchObject({ status: 'interrupted', text: 'half' });
});

test('a run times out by the time that the machine was awake', async () => {
  const clock = new TestClock();
  const config = { agents: { held: heldAgent({ timeout_seconds: 600 }) } };
  const gateway = await startTestGateway({ clock, config });
  const run = await holdRun(gateway);

  clock.jump(8 * 3_600_000);
  clock.advance(500_000);
  expect((await callTool(run, 'status')).status).toBe(200);

  clock.advance(100_000);
  expect((await gateway.ended(run.runId)).error).toEqual({
    code: 'timed_out',
    message: expect.stringMatching(/10 min.*timeout_seconds/),
  });
  expect(isAlive(run.pid)).toBe(false);
});

test('a run whose workspace or agent has gone fails with the reason, and blocks nothing', async () => {
  const gateway = await startTestGateway({ config: { agents: { echo } } });
  const workspace_dir = scratchDir();
  const homeless = await gateway.newThread('echo', { workspace_dir });
  rmSync(workspace_dir, { recursive: true });
  expect((await gateway.ask(homeless, 'hi')).error).toEqual({
    code: 'invalid_workspace',
    message: expect.stringContaining(`${workspace_dir} does not exist`),
  });

  const orphan = await gateway.newThread('echo');
  await gateway.writeConfig({});
  expect((await gateway.ask(orphan, 'hi')).error.code).toBe('unknown_agent');
  await gateway.writeConfig({ agents: { echo } });
  expect((await gateway.ask(orphan, 'hi')).text).toBe('hi');
});

test("a CLI's message that cannot be handled fails its run, and not the gateway", async () => {
  const lines = [
    { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1e300 } },
    { type: 'result', is_error: true, terminal_reason: 'api_error', api_error_status: 429 },
  ];
  const script = `read _; ${lines.map((line) => `echo '${JSON.stringify(line)}'; `).join('')}cat`;
  const odd = { provider_type: 'claude_code', command: 'sh', args: ['-c', script] };
  const gateway = await startTestGateway({ config: { agents: { odd } } });
  expect((await gateway.ask(await gateway.newThread('odd'), 'hi')).error).toEqual({
    code: 'agent_error',
    message: expect.stringContaining('could not be handled'),
  });
});

test('a full queue refuses that message alone, and names the limit', async () => {
  const gateway = await startTestGateway();
  const { threadId } = await holdRun(gateway);
  const send = () => gateway.client.threads.send(threadId, { text: 'more' });
  for (let sent = 0; sent < MAX_QUEUED_RUNS; sent += 50) {
    await Promise.all(Array.from({ length: 50 }, send));
  }
  await expect(send()).rejects.toThrow('limit of 1000 queued runs');
  expect((await gateway.client.threads.interrupt(threadId, { all: true })).run_ids).toHaveLength(
    1001,
  );
});

test('a steering message queues for an agent that cannot be steered', async () => {
  const gateway = await startTestGateway();
  const first = await holdRun(gateway);
  const message = { text: 'also', when_busy: 'steer' };
  const queued = await gateway.client.threads.send(first.threadId, message);
  expect(queued.status).toBe('queued');
  await first.finish();
  expect((await heldRun(gateway, queued)).prompt).toBe('also');
});

test("an agent is told who it is, and its endpoint is kept from the user's proxy", async () => {
  const env = { HTTPS_PROXY: 'http://127.0.0.1:9', NO_PROXY: 'wiki.test' };
  const run = await holdRun(await startTestGateway({ env }));
  expect(run.env).toMatchObject({
    GARYX_THREAD_ID: run.threadId,
    GARYX_RUN_ID: run.runId,
    GARYX_AGENT_ID: 'held',
    GARYX_CHANNEL: 'api',
    NO_PROXY: 'wiki.test,127.0.0.1',
  });
});
