import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { wokenRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { SMALL_AGENT } from '../../support/storage.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const HOURLY = { kind: 'interval', every_hours: 1 };

async function setUp(startAt = '2027-01-04T12:00:30Z') {
  const clock = new TestClock(startAt);
  const patient = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit: 'wait' };
  const config = { gateway: { timezone: 'UTC' }, default_agent: 'echo', agents: { echo, patient } };
  const gateway = await startTestGateway({ clock, config });
  const create = (schedule, more = {}) =>
    gateway.client.automations.create({
      label: 'Triage',
      prompt: 'Sort the inbox.',
      schedule,
      ...more,
    });
  const activity = async ({ automation_id }) =>
    (await gateway.client.automations.activity(automation_id)).activity.reverse();
  /** Sleeps until just after `time`, and waits for the activity to have `count` entries. */
  const reach = async (time, automation, count) => {
    clock.jump(Date.parse(time) - clock.now());
    clock.advance(5000);
    await expect.poll(() => activity(automation)).toHaveLength(count);
    return (await activity(automation)).at(-1);
  };
  return { clock, gateway, create, activity, reach };
}

test('each kind of schedule shows its next three times', async () => {
  const { create } = await setUp();
  const timesOf = async (...args) =>
    (await create(...args)).next_times.map((time) => time.slice(5, 16));
  expect(await timesOf({ kind: 'interval', every_hours: 36 })).toEqual([
    '01-06T00:00',
    '01-07T12:00',
    '01-09T00:00',
  ]);
  expect(await timesOf({ kind: 'cron', expression: '0 9 1 * *' })).toEqual([
    '02-01T09:00',
    '03-01T09:00',
    '04-01T09:00',
  ]);
  const weekly = { kind: 'daily', time: '9:30', weekdays: ['mon', 'fri'] };
  expect(await timesOf(weekly, { timezone: 'Asia/Shanghai' })).toEqual([
    '01-08T01:30',
    '01-11T01:30',
    '01-15T01:30',
  ]);
  const prague = { timezone: 'Europe/Prague' };
  expect(await timesOf({ kind: 'once', at: '2027-07-01 09:00' }, prague)).toEqual(['07-01T07:00']);
  expect(await timesOf({ kind: 'once', at: '2027-07-01T09:00+05:00' }, prague)).toEqual([
    '07-01T04:00',
  ]);
});

test('what cannot work is refused with the reason', async () => {
  const { gateway, create } = await setUp();
  const thread_id = await gateway.newThread();
  for (const [schedule, more, reason] of [
    [{ kind: 'cron', expression: '61 * * * *' }, {}, 'minute: 61'],
    [{ kind: 'cron', expression: '0 0 30 2 *' }, {}, 'no time in the future'],
    [{ kind: 'once', at: '2026-01-01T00:00' }, {}, 'no time in the future'],
    [{ kind: 'once', at: '2027-02-30T09:00' }, {}, 'such as 2027-03-01T09:30'],
    [{ kind: 'once', at: '01/02/2027' }, {}, 'such as 2027-03-01T09:30'],
    [{ kind: 'daily', time: '24:00' }, {}, 'such as 09:30'],
    [HOURLY, { timezone: 'Europe/Atlantis' }, 'IANA'],
    [HOURLY, { agent_id: 'nobody' }, 'no agent "nobody"'],
    [HOURLY, { workspace_dir: '/no/such/place' }, 'does not exist'],
    [HOURLY, { thread_id: 'thread::none' }, 'no thread'],
    [HOURLY, { thread_id, agent_id: 'echo' }, 'either the thread or those'],
  ]) {
    await expect(create(schedule, more)).rejects.toThrow(reason);
  }
  expect((await gateway.client.automations.list()).automations).toEqual([]);
});

test.each([
  ['2027-03-27T12:00:00Z', ['2027-03-28T01:00', '2027-03-29T00:30', '2027-03-30T00:30']],
  ['2027-10-30T12:00:00Z', ['2027-10-31T00:30', '2027-11-01T01:30', '2027-11-02T01:30']],
])('daily at 02:30 in Prague runs once on each day after %s', async (startAt, times) => {
  const { clock, gateway, create, activity, reach } = await setUp(startAt);
  const automation = await create({ kind: 'daily', time: '02:30' }, { timezone: 'Europe/Prague' });
  for (const [index, time] of times.entries()) {
    await gateway.ended((await reach(`${time}Z`, automation, index + 1)).run_id);
    clock.advance(3 * HOUR);
  }
  expect(await activity(automation)).toMatchObject(
    times.map((time) => ({ scheduled_for: `${time}:00.000Z`, missed: 0, run_status: 'completed' })),
  );
});

test.each([
  [{ kind: 'cron', expression: '*/5 * * * *' }],
  [{ kind: 'interval', every_hours: 5 / 60 }],
])('nine hours of %j that were missed make one run, visibly', async (schedule) => {
  const { clock, gateway, create, activity } = await setUp();
  const automation = await create(schedule);
  await gateway.stop();
  clock.jump(9 * HOUR + MINUTE);
  await gateway.start();

  await expect
    .poll(() => activity(automation))
    .toMatchObject([{ missed: 107, run_status: 'completed' }]);
  const [{ run_id }] = await activity(automation);
  expect(await gateway.ended(run_id)).toMatchObject({
    origin: 'automation',
    text: expect.stringMatching(/"Triage".*8 h 56 min late.*107 later time.*\n\nSort the inbox\.$/),
  });
  const { next_times } = await gateway.client.automations.get(automation.automation_id);
  expect(next_times[0]).toContain('T21:05');
});

test('a slow run makes the next times skip, not pile up', async () => {
  const { gateway, create, reach } = await setUp();
  const thread_id = await gateway.newThread('held');
  const automation = await create({ kind: 'cron', expression: '*/5 * * * *' }, { thread_id });
  const [first, second, third] = automation.next_times;
  await reach(first, automation, 1);
  const slow = await wokenRun(gateway, thread_id, 0);

  expect(await reach(second, automation, 2)).toMatchObject({ outcome: 'skipped', run_id: null });
  await expect(gateway.client.automations.run(automation.automation_id)).rejects.toThrow(
    'not ended',
  );
  expect((await slow.finish('NO_REPLY')).silent).toBe(true);
  expect(await reach(third, automation, 4)).toMatchObject({ outcome: 'queued', thread_id });
  expect(await gateway.runs(thread_id)).toHaveLength(2);
});

test('nor do they pile up while a run waits out a usage limit', async () => {
  const { clock, gateway, create } = await setUp();
  const { automations, followups } = gateway.client;
  const { automation_id } = await create(HOURLY, { agent_id: 'patient', prompt: 'limit' });
  const { thread_id, run_id } = await automations.run(automation_id);
  expect((await gateway.ended(run_id)).error.code).toBe('rate_limited');
  await expect(automations.run(automation_id)).rejects.toThrow('usage limit');

  clock.advance(5 * MINUTE);
  await expect.poll(async () => (await gateway.runs(thread_id))[1]?.status).toBe('failed');
  await expect(automations.run(automation_id)).rejects.toThrow('usage limit');

  await followups.cancel((await followups.list()).followups[0].schedule_id);
  expect((await automations.run(automation_id)).outcome).toBe('queued');
});

test('each run gets a fresh thread in the workspace, and a lost one is reported', async () => {
  const { gateway, create, reach } = await setUp();
  const workspace_dir = scratchDir();
  const automation = await create(HOURLY, { workspace_dir });
  for (const count of [1, 2]) {
    await gateway.ended((await reach(automation.next_times[count - 1], automation, count)).run_id);
  }
  const fresh = { title: 'Triage', workspace_dir };
  expect((await gateway.client.threads.list()).threads).toMatchObject([fresh, fresh]);

  rmSync(workspace_dir, { recursive: true });
  expect(await reach(automation.next_times[2], automation, 3)).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('does not exist'),
  });
});

test('pausing makes up for nothing, and a run by hand leaves the schedule alone', async () => {
  const { clock, gateway, create, activity } = await setUp();
  const { automations } = gateway.client;
  const automation = await create({ kind: 'cron', expression: '0 * * * *' });
  const id = automation.automation_id;
  expect((await automations.update(id, { label: 'Sort' })).next_times).toEqual(
    automation.next_times,
  );
  expect((await automations.update(id, { paused: true })).next_times).toEqual([]);

  clock.jump(3 * HOUR);
  clock.advance(5000);
  await gateway.ended((await automations.run(id)).run_id);
  expect((await automations.update(id, { paused: false })).next_times[0]).toContain('T16:00');
  expect(await activity(automation)).toMatchObject([{ scheduled_for: null }]);

  await automations.delete(id);
  await expect(automations.get(id)).rejects.toMatchObject({ status: 404 });
});

test('a one-time automation runs once, and its prompt is never a command', async () => {
  const { gateway, create, reach } = await setUp();
  const automation = await create(
    { kind: 'once', at: '2027-01-05T08:00' },
    { prompt: '/newthread' },
  );
  const { run_id } = await reach('2027-01-05T08:00Z', automation, 1);
  expect((await gateway.ended(run_id)).text).toMatch(/\/newthread$/);
  expect((await gateway.client.automations.get(automation.automation_id)).next_times).toEqual([]);
});

test('a preview gives the times that saving would, refuses what saving would, and saves nothing', async () => {
  const { gateway, create } = await setUp();
  const { automations } = gateway.client;
  const schedule = { kind: 'daily', time: '08:30', weekdays: ['sat'] };
  const preview = await automations.preview({ schedule });
  expect(preview).toEqual({
    timezone: 'UTC',
    next_times: ['09', '16', '23'].map((day) => `2027-01-${day}T08:30:00.000Z`),
  });
  await expect(automations.preview({ schedule, timezone: 'Mars' })).rejects.toThrow('no time zone');
  expect((await automations.preview({ schedule: { kind: 'webhook' } })).next_times).toEqual([]);
  expect((await automations.list()).automations).toEqual([]);
  expect(await create(schedule)).toMatchObject(preview);
});
