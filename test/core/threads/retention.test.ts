import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { startChat } from '../../channels/support/rig.ts';
import { TestClock } from '../../support/clock.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { upload } from '../../support/storage.ts';
import { callTool } from '../../support/tools.ts';

const DAY = 86_400_000;

async function setUp(settings = { thread_retention_days: 7 }) {
  const clock = new TestClock();
  const agents = { echo };
  const gateway = await startTestGateway({ clock, config: { gateway: settings, agents } });
  const wait = (days) => {
    clock.jump(days * DAY);
    clock.advance(5000);
  };
  const left = async () =>
    (await gateway.client.threads.list()).threads.map(({ thread_id }) => thread_id).reverse();
  return { gateway, wait, left };
}

test('by default, a thread is kept however long it is idle', async () => {
  const { gateway, wait, left } = await setUp({});
  const threadId = await gateway.newThread('echo');
  const message = { text: 'Look.', attachments: [upload('a.txt', 'a')] };
  const run = await gateway.ended((await gateway.client.threads.send(threadId, message)).run_id);
  wait(3650);
  // The copies are swept after the retention has had its turn.
  await expect.poll(() => existsSync(run.attachments[0].path)).toBe(false);
  expect(await left()).toEqual([threadId]);
});

test('retention spares threads that are recent, running, awaiting a follow-up or automated', async () => {
  const { gateway, wait, left } = await setUp();
  const recent = await gateway.newThread('echo');
  const running = await holdRun(gateway);
  const waiting = await holdRun(gateway);
  await callTool(waiting, 'schedule_followup', { delay_seconds: 2_000_000, prompt: 'Later.' });
  await waiting.finish();
  const automated = await gateway.newThread('echo');
  const schedule = { kind: 'interval', every_hours: 1 };
  const automation = { label: 'x', prompt: 'x', schedule, thread_id: automated, paused: true };
  await gateway.client.automations.create(automation);
  await gateway.newThread('echo');
  wait(5);
  await gateway.ask(recent, 'Still here.');
  wait(3);
  await expect.poll(left).toEqual([recent, running.threadId, waiting.threadId, automated]);
  expect((await running.finish()).status).toBe('completed');
});

test('retention spares a thread that has just been opened in a terminal', async () => {
  const { gateway, wait, left } = await setUp();
  const opened = await gateway.newThread('claude');
  await gateway.newThread('echo');
  const session = { agent_id: 'claude', provider_type: 'claude_code', token: 'a-session' };
  const db = new DatabaseSync(gateway.home.database, { timeout: 30_000 });
  db.prepare('update threads set session = ?').run(JSON.stringify(session));
  db.close();
  wait(6);
  await gateway.client.threads.terminal(opened);
  wait(2);
  await expect.poll(left).toEqual([opened]);
});

test('a retention that is shortened does not wait for the next day', async () => {
  const { gateway, wait, left } = await setUp();
  await gateway.newThread('echo');
  wait(5);
  const younger = await gateway.newThread('echo');
  wait(3);
  await expect.poll(left).toEqual([younger]);
  await gateway.writeConfig({ gateway: { thread_retention_days: 2 } });
  wait(1 / 24);
  await expect.poll(left).toEqual([]);
});

test('retention removes an empty workspace, and keeps one that holds work and logs where', async () => {
  const { gateway, wait } = await setUp();
  const [empty, used] = [
    await gateway.client.threads.create(),
    await gateway.client.threads.create(),
  ];
  writeFileSync(join(used.workspace_dir, 'work.txt'), 'work');
  wait(8);
  const log = () => readFileSync(join(gateway.home.logs, 'gateway.log'), 'utf8');
  await expect.poll(() => log().match(/deleted after 7 day/g)).toHaveLength(2);
  expect(log()).toContain(`"kept_workspace_dir":"${used.workspace_dir}"`);
  expect([empty, used].map(({ workspace_dir }) => existsSync(workspace_dir))).toEqual([
    false,
    true,
  ]);
});

test('a chat whose thread has expired starts a new one with its next message', async () => {
  const { gateway, service, ann, texts, until, clock, configOf } = await startChat('telegram');
  await gateway.writeConfig(configOf({}, { gateway: { thread_retention_days: 7 } }));
  const chat = service.say(ann, 'one');
  await texts(chat, 1);
  clock.jump(8 * DAY);
  await until(async () => (await gateway.client.status()).threads.total === 0);
  service.say(ann, 'two');
  expect(await texts(chat, 2)).toEqual(['one', 'two']);
});
