import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../cli/harness.ts';
import { TestClock } from '../../support/clock.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { startReceiver } from '../../support/receiver.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { waitUntil } from '../../support/wait.ts';

const MINUTE = 60_000;
const script = '[ -e "$HOME/mended" ] && echo NO_REPLY || { echo "out of paper" >&2; exit 3; }';
const agents = {
  flaky: { provider_type: 'command', command: 'sh', args: ['-c', script] },
  patient: { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit: 'wait' },
};

async function setUp(fieldsFor = () => ({})) {
  const clock = new TestClock();
  const receiver = await startReceiver();
  const config = { agents, gateway: { notify: [{ url: receiver.url }] } };
  const gateway = await startTestGateway({ clock, config });
  const { automations } = gateway.client;
  const { automation_id: id } = await automations.create({
    ...{ label: 'Triage', agent_id: 'flaky', prompt: 'Go.' },
    schedule: { kind: 'interval', every_hours: 1 / 12 },
    ...fieldsFor(gateway),
  });
  const get = () => automations.get(id);
  const minutesToNext = async () =>
    (Date.parse((await get()).next_times[0]) - clock.now()) / MINUTE;
  /** Lets its next time come, and gives how many minutes that took. */
  async function nextTime() {
    const minutes = await minutesToNext();
    clock.jump(minutes * MINUTE - 5000);
    clock.advance(5000);
    const hasEnded = async () => Date.parse((await get()).last_outcome?.at) === clock.now();
    await waitUntil(hasEnded);
    return minutes;
  }
  return { gateway, receiver, automations, id, get, minutesToNext, nextTime };
}

test('one that keeps failing says so once and backs off, until it works again', async () => {
  const { gateway, receiver, automations, id, get, minutesToNext, nextTime } = await setUp();
  const waits = [];
  while (waits.length < 10) waits.push(await nextTime());
  expect(waits).toEqual([5, 5, 5, 15, 30, 60, 120, 240, 360, 360]);
  const { stdout } = await runCli(gateway.env, ['automation', 'list']);
  expect(stdout).toMatch(/Triage .* failed .*\(10 in a row\) .*out of paper/);

  writeFileSync(join(gateway.env.HOME, 'mended'), '');
  await gateway.ended((await automations.run(id)).run_id);
  expect(await get()).toMatchObject({ failures_in_a_row: 0, last_outcome: { error: null } });
  expect(await minutesToNext()).toBe(5);
  await expect
    .poll(() => receiver.alerts)
    .toMatchObject([
      { text: expect.stringContaining('The run failed') },
      { kind: 'failed', text: expect.stringMatching(/failed 3 times in a row.*less often/s) },
      { kind: 'recovered', text: expect.stringContaining('after 10 failures') },
    ]);
});

test('a time that cannot become a run counts too, and a change starts afresh', async () => {
  let folder;
  const { receiver, automations, id, get, minutesToNext, nextTime } = await setUp(({ env }) => {
    folder = join(env.HOME, 'project');
    mkdirSync(folder);
    return { workspace_dir: folder };
  });
  rmSync(folder, { recursive: true });
  for (const _ of [1, 2, 3]) await nextTime();
  expect((await get()).last_outcome).toMatchObject({
    run_id: null,
    error: { message: expect.stringContaining(folder) },
  });
  expect(await minutesToNext()).toBe(15);
  await expect
    .poll(() => receiver.alerts)
    .toMatchObject([
      { text: expect.stringMatching(/^Automation "Triage"\nIt could not be started/) },
      { text: expect.stringContaining('3 times in a row') },
    ]);

  expect((await automations.update(id, { workspace_dir: null })).failures_in_a_row).toBe(0);
  expect(await minutesToNext()).toBe(5);
});

test('a parked run is no failure, and its outcome says whether it will go on', async () => {
  const { gateway, get, nextTime } = await setUp(() => ({ agent_id: 'patient', prompt: 'limit' }));
  await nextTime();
  const [{ schedule_id, scheduled_for }] = (await gateway.client.followups.list()).followups;
  expect(await get()).toMatchObject({
    failures_in_a_row: 0,
    last_outcome: { continues_at: scheduled_for },
  });
  await gateway.client.followups.cancel(schedule_id);
  expect((await get()).last_outcome).toMatchObject({ status: 'failed', continues_at: null });
});
