import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { connect } from '../../mcp/support.ts';
import { TestClock } from '../../support/clock.ts';
import { startDesk } from '../../support/desk.ts';
import { heldAgent, spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';

const HOUR = 3_600_000;

async function setUp(start = startTestGateway) {
  const desk = await startDesk();
  const clock = new TestClock();
  const configOf = (publish) => ({
    mcp_servers: { desk: { url: desk.url, tools: { publish, peek: 'ask' } } },
    agents: { held: heldAgent({ timeout_seconds: 600 }) },
  });
  const gateway = await start({ clock, config: configOf('ask') });
  return { desk, clock, gateway, configOf, run: await holdRun(gateway) };
}

const pending = async (gateway) => (await gateway.client.approvals.list()).approvals;
const statuses = async (gateway) =>
  (await gateway.client.approvals.list({ status: 'any' })).approvals.map((one) => one.status);

/** Makes a call and waits for it to ask. */
async function ask(gateway, run, args = {}, tool = 'publish') {
  const before = (await pending(gateway)).length;
  const result = callTool(run, tool, args, 'desk').catch(() => ({ isError: true }));
  const approval = await waitUntil(async () => (await pending(gateway))[before]);
  const answer = (decision) => gateway.client.approvals.answer(approval.approval_id, decision);
  return { result, approval, answer };
}

test('a call waits for a person, who sees exactly what was asked, and by whom', async () => {
  const { desk, gateway, run } = await setUp();
  const args = { page: 'news', body: `${'long '.repeat(5000)}the end` };
  const { result, approval, answer } = await ask(gateway, run, args);
  const asker = { thread_id: run.threadId, run_id: run.runId, agent_id: 'held', channel: 'api' };
  expect(approval).toMatchObject({ ...asker, server: 'desk', tool: 'publish', arguments: args });
  const [{ call_id }] = await gateway.events(run.threadId, 'tool_started');
  expect(await gateway.events(run.threadId, 'approval_requested')).toMatchObject([
    { call_id, arguments: args },
  ]);
  expect(desk.calls).toEqual([]);

  expect(await answer('allow')).toMatchObject({
    status: 'allowed',
    answered_by: { channel: 'api' },
  });
  expect((await result).text).toBe('queued');
  expect(desk.calls).toEqual([['publish', args]]);
  expect((await gateway.client.toolCalls.list()).tool_calls).toMatchObject([
    { outcome: 'ok', approval_id: approval.approval_id },
  ]);
});

test('an approval is single-use: one answer counts, and the next call asks again', async () => {
  const { desk, gateway, run } = await setUp();
  const first = await ask(gateway, run);
  const answers = await Promise.allSettled([first.answer('allow'), first.answer('allow')]);
  expect(answers.map((one) => one.reason?.status ?? 200).sort()).toEqual([200, 409]);
  await first.result;

  const second = await ask(gateway, run);
  await second.answer('deny');
  expect(await second.result).toMatchObject({
    isError: true,
    text: expect.stringContaining('denied'),
  });
  await expect(second.answer('allow')).rejects.toThrow('it was denied');
  expect(desk.calls).toHaveLength(1);
  expect((await gateway.client.toolCalls.list({ outcome: 'denied' })).tool_calls).toHaveLength(1);
});

test('allowing a tool for the thread covers that tool and thread alone, across a restart', async () => {
  const { desk, gateway, run } = await setUp();
  const [first, second] = [await ask(gateway, run), await ask(gateway, run)];
  await first.answer('allow_for_thread');
  await Promise.all([first.result, second.result]);
  await run.finish();

  await gateway.restart();
  const next = await holdRun(gateway, { threadId: run.threadId });
  await callTool(next, 'publish', { page: 'other' }, 'desk');
  expect(desk.calls).toHaveLength(3);
  await ask(gateway, next, {}, 'peek');
  await ask(gateway, await holdRun(gateway));
  expect(desk.calls).toHaveLength(3);
});

test('a rule that turns to deny during the wait outranks the answer', async () => {
  const { desk, gateway, configOf, run } = await setUp();
  const { result, answer } = await ask(gateway, run);
  await gateway.writeConfig(configOf('deny'));
  await answer('allow');
  expect((await result).text).toContain('deny desk.publish');
  expect(desk.calls).toEqual([]);
});

test("the wait is not the run's time, and expiry means not done", async () => {
  const { desk, clock, gateway, run } = await setUp();
  const { result } = await ask(gateway, run);
  clock.advance(HOUR);
  expect((await result).text).toContain('Nobody approved this in time');

  const afterSleep = await ask(gateway, run);
  clock.jump(2 * HOUR);
  await expect(afterSleep.answer('allow')).rejects.toThrow('it was expired');
  expect((await afterSleep.result).isError).toBe(true);
  expect([desk.calls, (await run.finish()).status]).toEqual([[], 'completed']);
});

test('an interrupt, and a caller that gives up, both mean not done', async () => {
  const { desk, gateway, run } = await setUp();
  const giveUp = new AbortController();
  const client = await connect(run, 'desk', 'modern');
  const abandoned = client.callTool({ name: 'publish' }, { signal: giveUp.signal }).catch(() => {});
  await expect.poll(() => statuses(gateway)).toEqual(['pending']);
  giveUp.abort();
  await abandoned;
  await expect.poll(() => statuses(gateway)).toEqual(['cancelled']);

  const { answer } = await ask(gateway, run);
  await gateway.client.threads.interrupt(run.threadId);
  await expect(answer('allow')).rejects.toThrow('it was cancelled');
  expect(desk.calls).toEqual([]);
});

test('a crash means not done', async () => {
  const { desk, gateway, run } = await setUp(spawnTestGateway);
  const { answer } = await ask(gateway, run);
  await gateway.kill();
  await gateway.start();
  await expect(answer('allow')).rejects.toThrow('it was cancelled');
  expect(desk.calls).toEqual([]);
});

test('a grant cannot answer, by any route', async () => {
  const { gateway, run } = await setUp();
  const { approval } = await ask(gateway, run);
  const headers = { authorization: run.servers.garyx.headers.Authorization };
  for (const [path, body] of [
    [`/api/approvals/${approval.approval_id}`, { decision: 'allow' }],
    [`/api/threads/${run.threadId}/messages`, { text: '/approve' }],
  ]) {
    const response = await gateway.fetch(path, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    expect(response.status).toBe(401);
  }
  await expect(once(new WebSocket(`${gateway.url}/api/ws`, { headers }), 'open')).rejects.toThrow(
    '401',
  );
  expect(await statuses(gateway)).toEqual(['pending']);
});

test('a person can answer on the WebSocket, and with slash commands', async () => {
  const { gateway, run } = await setUp();
  const say = async (text) => (await gateway.client.threads.send(run.threadId, { text })).reply;
  const { approval_id } = (await ask(gateway, run)).approval;
  const socket = new WebSocket(`${gateway.url}/api/ws`, {
    headers: { authorization: `Bearer ${gateway.token}` },
  });
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'answer', approval_id, decision: 'deny' }));
  expect(JSON.parse((await once(socket, 'message'))[0]).result.status).toBe('denied');
  socket.close();

  const { approval } = await ask(gateway, run, { page: 1 });
  await ask(gateway, run, { page: 2 }, 'peek');
  expect(await say('/approve')).toMatch(/^Which pending approval\?.*\n.*"page":1.*\n.*"page":2/);
  expect(await say(`/deny ${approval.approval_id.slice(10, 18)}`)).toMatch(
    /^Denied: .*desk.publish/,
  );
  expect(await say('/approve thread')).toMatch(/^Allowed for this thread: .*desk.peek/);
  expect(await say('/approve')).toBe('There is no pending approval.');
  expect(await statuses(gateway)).toEqual(['denied', 'denied', 'allowed_for_thread']);
});

test('arguments too large to show are refused, not cut', async () => {
  const { gateway, run } = await setUp();
  const { text } = await callTool(run, 'publish', { body: 'x'.repeat(2 ** 20) }, 'desk');
  expect([text, await statuses(gateway)]).toEqual([expect.stringContaining('1 MiB'), []]);
});

test('a repeated /approve does not allow the next call', async () => {
  const { gateway, run } = await setUp();
  const approve = () =>
    gateway.client.threads.send(run.threadId, { text: '/approve' }, { idempotencyKey: 'once' });
  await ask(gateway, run, { page: 'seen' });
  const first = await approve();
  await ask(gateway, run, { page: 'unseen' });
  expect(await approve()).toEqual(first);
  expect(await statuses(gateway)).toEqual(['allowed', 'pending']);
});

test.each(['allow', 'allow_for_thread', 'deny'])(
  'the audit says who answered %s, after the thread is deleted',
  async (decision) => {
    const { gateway, run } = await setUp();
    const { token } = await gateway.client.tokens.create({ name: 'reviewer' });
    const reviewer = new gateway.client.constructor({ url: gateway.url, token });
    const { result, approval } = await ask(gateway, run);
    await reviewer.approvals.answer(approval.approval_id, decision);
    await result;
    if (decision === 'allow_for_thread') await callTool(run, 'publish', {}, 'desk');
    await gateway.client.threads.delete(run.threadId);

    const row = { approval_id: approval.approval_id, answered_by: { sender: 'reviewer' } };
    const rows = decision === 'allow_for_thread' ? [row, row] : [row];
    expect((await gateway.client.toolCalls.list()).tool_calls).toMatchObject(rows);
  },
);
