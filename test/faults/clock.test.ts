import { expect, test } from 'vitest';
import { TestClock } from '../support/clock.ts';
import { startDesk } from '../support/desk.ts';
import { echo, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { callTool } from '../support/tools.ts';
import { IS_LONG, SEED, seededRandom, TIMEOUT_MS } from './settings.ts';

const HOUR = 3_600_000;
const JUMPS = IS_LONG ? 300 : 20;
/** The longest that the gateway goes without reading the wall clock. */
const NAP_MS = 5000;

test('under a clock that jumps both ways, nothing fires early, twice or never', {
  timeout: TIMEOUT_MS,
}, async () => {
  const clock = new TestClock('2027-01-04T12:00:30Z');
  const desk = await startDesk();
  const config = {
    agents: { echo },
    mcp_servers: { desk: { url: desk.url, tools: { publish: 'ask' } } },
  };
  const gateway = await startTestGateway({ clock, config });
  const { automations, approvals, followups } = gateway.client;
  const random = seededRandom(SEED);

  const plans = await Promise.all(
    Array.from({ length: 6 }, async (_, n) => {
      const run = await holdRun(gateway);
      const args = { delay_seconds: (1 + n) * JUMPS * 600, prompt: 'wake' };
      const { structuredContent } = await callTool(run, 'schedule_followup', args);
      await run.finish();
      await gateway.client.threads.update(run.threadId, { agent_id: 'echo' });
      return { threadId: run.threadId, due: structuredContent.scheduled_for };
    }),
  );
  const schedule = { kind: 'cron', expression: '0 * * * *' };
  const hourly = await automations.create({
    label: 'Hourly',
    prompt: 'tick',
    agent_id: 'echo',
    schedule,
  });
  const bystander = await holdRun(gateway);
  const asking = callTool(bystander, 'publish', {}, 'desk');
  await expect.poll(async () => (await approvals.list()).approvals).toHaveLength(1);

  const settle = async () => {
    clock.advance(NAP_MS);
    const dueTimes = async () => [
      ...(await followups.list()).followups.map((one) => one.scheduled_for),
      (await automations.get(hourly.automation_id)).next_times[0],
    ];
    await expect
      .poll(async () => (await dueTimes()).filter((time) => Date.parse(time) <= clock.now()))
      .toEqual([]);
  };
  for (let jump = 0; jump < JUMPS; jump++) {
    clock.jump(random.below(7 * HOUR) - 3 * HOUR);
    await settle();
  }
  clock.jump(JUMPS * 5 * HOUR);
  await settle();

  for (const { threadId, due } of plans) {
    const [, ...woken] = await gateway.runs(threadId);
    expect(woken.map((run) => run.created_at >= due)).toEqual([true]);
  }
  const { activity } = await automations.activity(hourly.automation_id, { limit: 1000 });
  const times = activity.map((entry) => entry.scheduled_for).reverse();
  expect(times.length).toBeGreaterThan(2);
  expect(times).toEqual([...new Set(times)].sort());

  // An approval keeps to the time that it showed, and a run's time limit to time awake.
  const [{ approval_id }] = (await approvals.list()).approvals;
  await expect(approvals.answer(approval_id, 'allow')).rejects.toThrow('expired');
  expect((await asking).isError).toBe(true);
  expect(desk.calls).toEqual([]);
  expect((await bystander.finish()).status).toBe('completed');
});
