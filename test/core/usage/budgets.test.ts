import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { echo, heldAgent, startTestGateway } from '../../support/gateway.ts';
import { answer, GEMINI_KEY, startGemini } from '../../support/gemini.ts';
import { holdRun } from '../../support/held-run.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';

const HOUR = 3_600_000;

const noticesOf = async (gateway, threadId) =>
  (await gateway.events(threadId, 'notice')).map(({ code, message }) => `${code}: ${message}`);

test("an agent's runs stop at its budget, with a warning first, until its day ends", async () => {
  const clock = new TestClock('2027-01-10T20:00:00Z');
  const agents = { echo: { ...echo, budget: { runs_per_day: 5 } }, free: echo };
  const config = { gateway: { timezone: 'Europe/Prague' }, agents };
  const gateway = await startTestGateway({ clock, config });
  const threadId = await gateway.newThread('echo');

  for (let count = 0; count < 5; count++) await gateway.ask(threadId, 'hi');
  expect(await noticesOf(gateway, threadId)).toEqual([
    expect.stringMatching(/^budget_warning: .*agents.echo.budget.runs_per_day \(5\) is 80% used/),
  ]);
  const refusal = {
    code: 'budget_exceeded',
    message: expect.stringMatching(
      /runs_per_day \(5\) is used up.*Europe\/Prague \(2027-01-10T23:00/,
    ),
  };
  expect(await gateway.ask(threadId, 'hi')).toMatchObject({ error: refusal, started_at: null });
  expect((await gateway.ask(await gateway.newThread('free'), 'hi')).status).toBe('completed');

  // Neither a restart nor a deleted thread gives any back.
  await gateway.client.threads.delete(threadId);
  await gateway.restart();
  const another = await gateway.newThread('echo');
  expect((await gateway.ask(another, 'hi')).error).toEqual(refusal);
  clock.jump(3 * HOUR);
  expect((await gateway.ask(another, 'hi')).status).toBe('completed');

  const report = await gateway.client.usage({ agent_id: 'echo' });
  expect(report.usage).toMatchObject([
    { key: '2027-01-10', runs: 5, unpriced_runs: 5, cost_usd: 0 },
    { key: '2027-01-11', runs: 1 },
  ]);
  expect(report.budgets).toEqual([{ agent_id: 'echo', name: 'runs_per_day', limit: 5, used: 1 }]);
  const keysBy = async (by) => (await gateway.client.usage({ by })).usage.map((row) => row.key);
  expect(await keysBy('agent')).toEqual(['echo', 'free']);
  expect(await keysBy('thread')).toEqual(expect.arrayContaining([threadId, another]));
});

test("runs that start together cannot slip past the gateway's budget", async () => {
  const config = { gateway: { budget: { runs_per_day: 3 } }, agents: { a: echo, b: echo } };
  const gateway = await startTestGateway({ clock: new TestClock(), config });
  const threads = await Promise.all([...'abababab'].map((agent) => gateway.newThread(agent)));
  const runs = await Promise.all(threads.map((threadId) => gateway.ask(threadId, 'hi')));
  expect(runs.filter((run) => run.status === 'completed')).toHaveLength(3);
  expect(runs.find((run) => run.error).error.message).toContain('gateway.budget.runs_per_day');
});

test('searches past their budget are denied before they reach the service', async () => {
  const gemini = await startGemini(answer([{ text: 'one' }]), answer([{ text: 'two' }]));
  cleanUpLater(() => gemini.close());
  const gateway = await startTestGateway({
    clock: new TestClock(),
    config: {
      gateway: { search: { api_key: GEMINI_KEY, base_url: gemini.url } },
      agents: { held: heldAgent({ budget: { searches_per_day: 2 } }) },
    },
  });
  const run = await holdRun(gateway);
  const results = await Promise.all([1, 2, 3].map(() => callTool(run, 'search', { query: 'q' })));

  expect(results.filter((result) => result.isError)).toMatchObject([
    { text: expect.stringContaining('searches_per_day (2) is used up') },
  ]);
  expect(gemini.queries).toHaveLength(2);
  expect((await gateway.client.toolCalls.list({ outcome: 'denied' })).tool_calls).toHaveLength(1);
  expect((await run.finish()).status).toBe('completed');
  expect((await gateway.client.usage()).total).toMatchObject({ runs: 1, searches: 2 });
});

test('a run that reports no usage is stopped once others have used up its budget', async () => {
  const clock = new TestClock('2027-01-10T12:00:00Z');
  const config = { gateway: { budget: { tokens_per_day: 100 } } };
  const gateway = await startTestGateway({ clock, config });
  const run = await holdRun(gateway);

  const db = new DatabaseSync(gateway.home.database, { timeout: 30_000 });
  db.exec('update usage set input_tokens = 100');
  db.close();
  clock.advance(2000);
  await callTool(run, 'status').catch(() => {});
  expect((await gateway.ended(run.runId)).error.code).toBe('budget_exceeded');
});
