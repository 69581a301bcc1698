import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';

const CANARY = 'canary-4f9a1c77e2';
const DAY = 86_400_000;

test('concurrent calls are each on record under their own run by the time they are answered', async () => {
  const gateway = await startTestGateway();
  const runs = [await holdRun(gateway), await holdRun(gateway)];
  await Promise.all(
    runs.flatMap((run) => Array.from({ length: 60 }, () => callTool(run, 'status'))),
  );

  const calls = await gateway.toolCalls();
  for (const { threadId, runId } of runs) {
    const own = calls.filter((call) => call.run_id === runId);
    const row = {
      thread_id: threadId,
      channel: 'api',
      server: 'garyx',
      tool: 'status',
      outcome: 'ok',
    };
    expect(own).toMatchObject(Array(60).fill(row));
    const ended = await gateway.events(threadId, 'tool_ended');
    expect(ended.map((event) => event.call_id)).toEqual(own.map((call) => call.call_id));
  }
});

test('large arguments are cut, and no part of a secret is kept at the cut', async () => {
  const gateway = await startTestGateway({ config: { gateway: { search: { api_key: CANARY } } } });
  const run = await holdRun(gateway);
  await callTool(run, 'status', { a: `${CANARY} ${'x'.repeat(8155)}${CANARY}${'y'.repeat(9000)}` });

  const [call] = await gateway.toolCalls();
  expect(call.arguments).toMatch(/^\{"a":"\[redacted\] x+…$/);
  expect(call.arguments.length).toBeLessThanOrEqual(8192);
});

test('a secret that a person or an agent writes is kept from the agent, the store and the log', async () => {
  const gateway = await startTestGateway({ config: { gateway: { search: { api_key: CANARY } } } });
  const threadId = await gateway.newThread('held');
  const secrets = `${CANARY} and ${gateway.token}`;
  const run = await heldRun(
    gateway,
    await gateway.client.threads.send(threadId, { text: secrets }),
  );
  expect(run.prompt).toBe('[redacted][garyx] and [redacted][garyx]');
  await callTool(run, 'schedule_followup', { delay_seconds: 600, prompt: secrets });
  expect((await run.finish(secrets)).text).toBe('[redacted] and [redacted]');

  await gateway.stop();
  for (const path of [gateway.home.database, join(gateway.home.logs, 'gateway.log')]) {
    const content = readFileSync(path, 'latin1');
    expect(content).toContain(run.runId);
    expect([content.includes(CANARY), content.includes(gateway.token)]).toEqual([false, false]);
  }
});

test('audit rows past their retention are deleted', async () => {
  const clock = new TestClock();
  const gateway = await startTestGateway({
    clock,
    config: { gateway: { audit_retention_days: 7 } },
  });
  const run = await holdRun(gateway);
  await callTool(run, 'status', { age: 'old' });
  clock.jump(6 * DAY);
  await callTool(run, 'status', { age: 'new' });
  expect(await gateway.toolCalls()).toHaveLength(2);

  clock.jump(2 * DAY);
  clock.advance(5000);
  await expect.poll(() => gateway.toolCalls()).toMatchObject([{ arguments: { age: 'new' } }]);
});
