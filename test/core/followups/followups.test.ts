import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { MAX_PENDING_FOLLOWUPS } from '../../../src/core/followups/followups.ts';
import { TestClock } from '../../support/clock.ts';
import { spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { holdRun, wokenRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';

const MINUTE = 60_000;
const DAY_SECONDS = 86_400;

async function setUp({ startAt, config } = {}) {
  const clock = new TestClock(startAt);
  const gateway = await startTestGateway({ clock, config });
  return { clock, gateway, run: await holdRun(gateway) };
}

function schedule(run, delay_seconds, more = {}) {
  return callTool(run, 'schedule_followup', { delay_seconds, prompt: 'Look again.', ...more });
}

const pending = async (gateway) => (await gateway.client.followups.list()).followups;

test('a follow-up wakes the same thread once, saying what it is and why', async () => {
  const { clock, gateway, run } = await setUp();
  const request = { prompt: 'Look at build 412.', reason: 'it was still running' };
  const { structuredContent, text } = await schedule(run, 120, request);
  expect(JSON.parse(text)).toEqual(structuredContent);
  const { schedule_id, scheduled_for } = structuredContent;
  expect((await callTool(run, 'status')).structuredContent.followups).toEqual([
    { schedule_id, scheduled_for, ...request },
  ]);
  await run.finish();

  clock.advance(Date.parse(scheduled_for) - clock.now());
  const followup = await wokenRun(gateway, run.threadId);
  expect(followup.prompt).toMatch(/follow-up, not a message from the user.*it was still running/);
  expect(followup.prompt).toMatch(/\n\nLook at build 412\.$/);
  expect(await followup.finish()).toMatchObject({ origin: 'followup', channel: 'api' });

  clock.advance(10 * MINUTE);
  await gateway.restart();
  expect(await pending(gateway)).toEqual([]);
  expect(await gateway.runs(run.threadId)).toHaveLength(2);
});

test.each(['down', 'asleep'])(
  'one that falls due while %s fires once, marked late',
  async (how) => {
    const { clock, gateway, run } = await setUp();
    await schedule(run, 120);
    await run.finish();

    if (how === 'down') await gateway.stop();
    clock.jump(22 * MINUTE);
    if (how === 'down') await gateway.start();
    else clock.advance(5000);

    expect((await wokenRun(gateway, run.threadId)).prompt).toMatch(/fired 20 min( \d+ s)? late/);
    expect(await gateway.runs(run.threadId)).toHaveLength(2);
  },
);

test('a confirmed follow-up survives kill -9', async () => {
  const gateway = await spawnTestGateway();
  const run = await holdRun(gateway);
  await schedule(run, 1);
  await gateway.kill();
  await gateway.start();
  await (await wokenRun(gateway, run.threadId)).finish();
  expect((await gateway.runs(run.threadId)).map(({ origin, status }) => [origin, status])).toEqual([
    ['message', 'interrupted'],
    ['followup', 'completed'],
  ]);
});

test.each([
  ['the start of summer time', '2027-03-28T00:30:00Z', 7200],
  ['the end of summer time', '2027-10-31T00:30:00Z', 7200],
  ['more than a timer can hold', '2027-01-01T00:00:00Z', 30 * DAY_SECONDS],
])('a delay is real seconds across %s', async (_name, startAt, seconds) => {
  const { clock, gateway, run } = await setUp({ startAt });
  await schedule(run, seconds);
  await run.finish();
  const [{ created_at, scheduled_for }] = await pending(gateway);
  expect(Date.parse(scheduled_for) - Date.parse(created_at)).toBe(seconds * 1000);

  clock.jump(seconds * 1000 - 5 * MINUTE);
  clock.advance(MINUTE);
  expect(await pending(gateway)).toHaveLength(1);
  clock.advance(4 * MINUTE);
  expect((await wokenRun(gateway, run.threadId)).prompt).toContain('Look again.');
});

test('it waits behind the run in progress, and says how long', async () => {
  const { clock, gateway, run } = await setUp();
  await schedule(run, 60);
  clock.advance(MINUTE);
  await expect
    .poll(() => gateway.runs(run.threadId))
    .toMatchObject([{ status: 'running' }, { status: 'queued', origin: 'followup' }]);
  clock.advance(7 * MINUTE);
  await run.finish();
  expect((await wokenRun(gateway, run.threadId)).prompt).toContain('waited 7 min');
});

test('a second call in one run replaces the first, even one that has just fired', async () => {
  const { clock, gateway, run } = await setUp();
  const replaced = async (delay, prompt) =>
    (await schedule(run, delay, { prompt })).structuredContent.replaced_previous;
  expect([await replaced(600, 'first'), await replaced(60, 'second')]).toEqual([false, true]);

  clock.advance(MINUTE);
  await expect.poll(() => gateway.runs(run.threadId)).toHaveLength(2);
  expect(await replaced(600, 'third')).toBe(true);
  expect(await pending(gateway)).toMatchObject([{ prompt: 'third' }]);
  expect((await gateway.runs(run.threadId))[1].error.code).toBe('replaced');
});

test('bad arguments are refused, not clamped, and replace nothing', async () => {
  const { gateway, run } = await setUp();
  await schedule(run, 600);
  for (const delay of [0, 0.5, -1, 30 * DAY_SECONDS + 1, '60', undefined]) {
    expect(await schedule(run, delay)).toMatchObject({
      isError: true,
      text: expect.stringMatching(/delay_seconds: .*from 1 to 2592000/),
    });
  }
  expect((await schedule(run, 60, { prompt: ' ' })).isError).toBe(true);
  expect((await schedule(run, 60, { thread_id: 'another' })).text).toContain('thread_id');
  expect(await pending(gateway)).toHaveLength(1);
  const { tool_calls } = await gateway.client.toolCalls.list({ outcome: 'error' });
  expect(tool_calls).toHaveLength(8);
});

test('a chain with no human message stops and says so, until a person writes', async () => {
  const { clock, gateway, run } = await setUp({ config: { gateway: { max_followup_chain: 2 } } });
  let link = run;
  for (const index of [1, 2]) {
    expect((await schedule(link, 60)).isError).toBeUndefined();
    await link.finish();
    clock.advance(MINUTE);
    link = await wokenRun(gateway, run.threadId, index);
  }
  const refusal = await schedule(link, 60);
  expect(refusal).toMatchObject({
    isError: true,
    text: expect.stringContaining('max_followup_chain'),
  });
  expect(await gateway.events(run.threadId, 'notice')).toMatchObject([{ message: refusal.text }]);

  await gateway.client.threads.send(run.threadId, { text: 'Keep going.' });
  expect((await schedule(link, 60)).isError).toBeUndefined();
});

test('a thread at its limit of pending follow-ups is refused one more, and told', async () => {
  const { gateway, run } = await setUp();
  await schedule(run, 600);
  // Each takes a run of its own, so the others are copied in.
  const db = new DatabaseSync(gateway.home.database, { timeout: 30_000 });
  db.exec(`with recursive copies(n) as
      (select 1 union all select n + 1 from copies where n < ${MAX_PENDING_FOLLOWUPS - 1})
    insert into followups (schedule_id, thread_id, run_id, scheduled_for, followup)
    select 'copy ' || n, thread_id, 'copy ' || n, scheduled_for, followup from copies, followups`);
  db.close();
  expect((await schedule(run, 600)).structuredContent.replaced_previous).toBe(true);
  await run.finish();

  const refusal = await schedule(await holdRun(gateway, { threadId: run.threadId }), 600);
  expect(refusal).toMatchObject({ isError: true, text: expect.stringContaining('limit of 1000') });
  expect(await gateway.events(run.threadId, 'notice')).toMatchObject([{ message: refusal.text }]);
  expect((await schedule(await holdRun(gateway), 600)).isError).toBeUndefined();
});

test('NO_REPLY is stored, and silent only when nobody asked', async () => {
  const { clock, gateway, run } = await setUp();
  await schedule(run, 60);
  expect(await run.finish('NO_REPLY')).toMatchObject({ text: 'NO_REPLY', silent: false });
  clock.advance(MINUTE);
  const quiet = await (await wokenRun(gateway, run.threadId)).finish('NO_REPLY\n');
  expect(quiet).toMatchObject({ text: expect.stringContaining('NO_REPLY'), silent: true });
});

test("people list and cancel follow-ups, and an agent sees only its own thread's", async () => {
  const { clock, gateway, run } = await setUp();
  const other = await holdRun(gateway);
  const { schedule_id } = (await schedule(run, 60)).structuredContent;
  await schedule(other, 120);

  const { followups } = gateway.client;
  expect((await followups.list({ thread_id: run.threadId })).followups).toMatchObject([
    { schedule_id },
  ]);
  const { text } = await callTool(other, 'status');
  for (const id of [schedule_id, run.threadId, run.runId])
    expect(text).not.toContain(id.slice(-12));

  await followups.cancel(schedule_id);
  await expect(followups.cancel(schedule_id)).rejects.toMatchObject({ status: 404 });
  clock.advance(2 * MINUTE);
  await expect.poll(() => gateway.runs(other.threadId)).toHaveLength(2);
  expect(await gateway.runs(run.threadId)).toHaveLength(1);
});
