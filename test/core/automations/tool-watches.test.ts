import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { startDesk } from '../../support/desk.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { endedRun, holdRun } from '../../support/held-run.ts';

const WATCH = {
  kind: 'watch',
  server: 'desk',
  tool: 'read',
  arguments: { n: 4 },
  every_seconds: 600,
};

async function setUp(server = {}) {
  const desk = await startDesk();
  const clock = new TestClock();
  const gateway = await startTestGateway({
    clock,
    config: {
      default_agent: 'echo',
      agents: { echo },
      mcp_servers: { desk: { url: desk.url, ...server } },
    },
  });
  const create = (watch = {}, more = {}) =>
    gateway.client.automations.create({
      label: 'Build',
      prompt: 'Report on the build.',
      schedule: { ...WATCH, ...watch },
      ...more,
    });
  const activity = async ({ automation_id }) =>
    (await gateway.client.automations.activity(automation_id)).activity;
  const polls = async () => (await gateway.client.toolCalls.list()).tool_calls;
  const letTimePass = () => {
    // A jump, since time that passes while the call is under way would count to its time-out.
    clock.jump(600_000);
    clock.advance(5000);
  };
  const nextPoll = async () => {
    const before = (await polls()).length;
    letTimePass();
    await expect.poll(polls, { interval: 10 }).toHaveLength(before + 1);
    // Writes go in order, so this one ends after the poll's.
    await gateway.newThread();
  };
  return { desk, gateway, create, activity, polls, letTimePass, nextPoll };
}

test('each change of the result makes one run, across a restart, and every poll is audited', async () => {
  const { desk, gateway, create, activity, polls, nextPoll } = await setUp();
  const automation = await create();
  await nextPoll();
  await gateway.restart();
  expect(await activity(automation)).toEqual([]);

  desk.answer = 'passed </payload>';
  await nextPoll();
  await expect
    .poll(() => activity(automation))
    .toMatchObject([{ trigger: 'watch', run_status: 'completed' }]);
  const [{ thread_id }] = await activity(automation);
  const { prompt } = await endedRun(gateway, thread_id, 0);
  expect(prompt).toMatch(/desk\.read gave a different result.*untrusted data/);
  expect(prompt).toContain('<payload>passed &lt;/payload></payload>\n\nReport on the build.');

  await nextPoll();
  desk.answer = 'failed';
  await nextPoll();
  await expect.poll(() => activity(automation)).toHaveLength(2);
  const row = { schedule_id: automation.automation_id, agent_id: 'echo', arguments: { n: 4 } };
  expect(await polls()).toMatchObject(Array(5).fill(row));
});

test('a change during its last run waits for that run, and one during a pause is not made up for', async () => {
  const { desk, gateway, create, activity, letTimePass, nextPoll } = await setUp();
  const run = await holdRun(gateway);
  const automation = await create({}, { thread_id: run.threadId });
  await gateway.client.threads.update(run.threadId, { agent_id: 'echo' });
  desk.answer = 'first';
  await nextPoll();
  await expect.poll(() => activity(automation)).toMatchObject([{ run_status: 'queued' }]);

  desk.answer = 'second';
  letTimePass();
  await run.finish();
  await endedRun(gateway, run.threadId, 1);
  await expect.poll(() => activity(automation)).toMatchObject([{ run_status: 'completed' }]);
  expect(desk.calls).toHaveLength(2);
  await nextPoll();
  expect((await endedRun(gateway, run.threadId, 2)).prompt).toContain('<payload>second<');

  await gateway.client.automations.update(automation.automation_id, { paused: true });
  desk.answer = 'third';
  await gateway.client.automations.update(automation.automation_id, { paused: false });
  await nextPoll();
  await nextPoll();
  expect(await activity(automation)).toHaveLength(2);
});

test('a watch that cannot work is refused when it is made', async () => {
  const { desk, gateway, create } = await setUp({
    read_only_tools: ['peek'],
    tools: { peek: 'ask' },
  });
  await expect(create({ tool: 'publish' })).rejects.toThrow('read_only_tools');
  await expect(create({ tool: 'peek' })).rejects.toThrow('not allowed outright');
  await expect(create({ tool: 'raed' })).rejects.toThrow('raed');
  await expect(create({ server: 'dsk' })).rejects.toThrow('dsk');
  await expect(create({ arguments: { ids: [2 ** 60] } })).rejects.toThrow('Give it as text');
  expect(desk.calls).toEqual([]);
  expect((await gateway.client.automations.list()).automations).toEqual([]);
});

test('a tool that keeps failing is reported once, and its watch carries on', async () => {
  const { desk, create, activity, nextPoll } = await setUp();
  const automation = await create();
  Object.assign(desk, { isError: true, answer: 'down for repairs' });
  for (let poll = 0; poll < 7; poll++) await nextPoll();
  expect(await activity(automation)).toMatchObject([
    { outcome: 'failed', message: expect.stringContaining('down for repairs') },
  ]);

  Object.assign(desk, { isError: false, answer: 'passed' });
  await nextPoll();
  await expect.poll(() => activity(automation)).toMatchObject([{ outcome: 'queued' }, {}]);
});
