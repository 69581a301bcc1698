import { expect, test } from 'vitest';
import { spawnTestGateway } from '../support/gateway.ts';
import { startRig } from './support/rig.ts';

test('Claude Code uses its tools, and a follow-up wakes it after a restart', async () => {
  const { gateway, model, say } = await startRig({ launch: spawnTestGateway });
  const thread = await gateway.newThread('claude');

  await say(thread, 'The code word is quince.');
  expect(await say(thread, 'CALL garyx status {}')).toContain(thread);
  expect(await say(thread, 'CALL notes shout {"text": "build 412"}')).toContain('BUILD 412');
  const followup = { delay_seconds: 600, prompt: 'HISTORY', reason: 'Look at build 412 again' };
  await say(thread, `CALL garyx schedule_followup ${JSON.stringify(followup)}`);

  expect((await gateway.client.followups.list()).followups).toHaveLength(1);

  const { pid } = gateway;
  await gateway.kill();
  // It stays down until the follow-up is due.
  const later = 'const { now } = Date; Date.now = () => now() + 600_000;';
  gateway.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(later)}`;
  await gateway.start();
  expect(gateway.pid).not.toBe(pid);

  const wakings = async () =>
    (await gateway.runs(thread)).filter(({ origin }) => origin === 'followup');
  await expect.poll(wakings).toMatchObject([{ status: 'completed' }]);
  const [woken] = await wakings();
  expect(woken.text).toContain('The code word is quince.');
  expect(model.requests.at(-1).userTexts.at(-1)).toContain('Look at build 412 again');
  // It remembered by resuming its own session, not from a recap.
  expect(await gateway.events(thread, 'notice')).toEqual([]);

  const { tool_calls } = await gateway.client.toolCalls.list({ thread_id: thread });
  expect(
    tool_calls.map(({ server, tool, outcome }) => `${server}.${tool} ${outcome}`).sort(),
  ).toEqual(['garyx.schedule_followup ok', 'garyx.status ok', 'notes.shout ok']);
  expect((await gateway.client.followups.list({ thread_id: thread })).followups).toEqual([]);
});
