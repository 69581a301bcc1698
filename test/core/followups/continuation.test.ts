import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { SMALL_AGENT } from '../../support/storage.ts';

const MINUTE = 60_000;

async function setUp(on_limit) {
  const clock = new TestClock();
  const small = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit };
  const gateway = await startTestGateway({ clock, config: { agents: { small } } });
  const pending = async () => (await gateway.client.followups.list()).followups;
  return { clock, gateway, pending, thread: await gateway.newThread('small') };
}

test('without on_limit "wait", an overload fails the run and names that setting', async () => {
  const { gateway, pending, thread } = await setUp('fail');
  expect((await gateway.ask(thread, 'refuse 529')).error).toEqual({
    code: 'network',
    message: expect.stringContaining('on_limit'),
  });
  expect(await pending()).toEqual([]);
});

test('a failure of the service that is no overload does not park the run', async () => {
  const { gateway, pending, thread } = await setUp('wait');
  expect((await gateway.ask(thread, 'refuse 500')).error.code).toBe('network');
  expect(await pending()).toEqual([]);
});

test('the wait doubles while an overload lasts, up to an hour', async () => {
  const { clock, gateway, pending, thread } = await setUp('wait');
  await gateway.ask(thread, 'refuse 529');
  const minutes = [];
  for (;;) {
    const [{ scheduled_for }] = await pending();
    const wait = Date.parse(scheduled_for) - clock.now();
    if (minutes.push(wait / MINUTE) === 5) break;
    clock.advance(wait);
    await expect
      .poll(async () => (await gateway.runs(thread))[minutes.length]?.status)
      .toBe('failed');
  }
  expect(minutes).toEqual([5, 10, 20, 40, 60]);
});

test("an automation's runs do not pile up behind one that an overload parked", async () => {
  const { gateway, pending } = await setUp('wait');
  const { automations, followups } = gateway.client;
  const { automation_id } = await automations.create({
    label: 'Triage',
    agent_id: 'small',
    prompt: 'refuse 503',
    schedule: { kind: 'interval', every_hours: 1 },
  });
  await gateway.ended((await automations.run(automation_id)).run_id);
  await expect(automations.run(automation_id)).rejects.toThrow('overload');

  await followups.cancel((await pending())[0].schedule_id);
  expect((await automations.run(automation_id)).outcome).toBe('queued');
});

const HOURLY = { label: 'Triage', schedule: { kind: 'interval', every_hours: 1 } };
const LATER = { delay_seconds: 86_400, prompt: 'Look again.' };

test("an automation's runs do not pile up behind one that set a follow-up, then met a limit", async () => {
  const { gateway, pending } = await setUp('wait');
  const { automations, followups } = gateway.client;
  const prompt = `limit ${JSON.stringify(LATER)}`;
  const { automation_id } = await automations.create({ ...HOURLY, agent_id: 'small', prompt });
  await gateway.ended((await automations.run(automation_id)).run_id);
  const [own, continuation] = await pending();
  expect(own.prompt).toBe(LATER.prompt);
  await expect(automations.run(automation_id)).rejects.toThrow('usage limit');

  await followups.cancel(continuation.schedule_id);
  expect((await automations.run(automation_id)).outcome).toBe('queued');
});

test("an agent's follow-up holds no automation back, though it gives a continuation's reason", async () => {
  const { gateway, pending } = await setUp('fail');
  const { automations } = gateway.client;
  const prompt = `limit ${JSON.stringify({ ...LATER, reason: 'a usage limit stopped a run' })}`;
  const { automation_id } = await automations.create({ ...HOURLY, agent_id: 'small', prompt });
  await gateway.ended((await automations.run(automation_id)).run_id);
  expect(await pending()).toHaveLength(1);
  expect((await automations.run(automation_id)).outcome).toBe('queued');
});
