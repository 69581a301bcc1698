import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shortId } from '../../../src/protocol/ids.ts';
import { AuthorizationServer } from '../../mcp/fixtures/authorization-server.ts';
import { toolNames } from '../../mcp/support.ts';
import { TestClock } from '../../support/clock.ts';
import { heldAgent, spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { startReceiver } from '../../support/receiver.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { callTool } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';

const MINUTE = 60_000;
const small = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT] };
const shell = (script) => ({ provider_type: 'command', command: 'sh', args: ['-c', script] });
const agents = {
  broken: shell('echo "request $$ was refused" >&2; exit 3'),
  says: shell('tail=; while read -r line || [ -n "$line" ]; do tail=$line; done; echo "$tail"'),
  patient: { ...small, on_limit: 'wait' },
  stranger: { ...small, args: [SMALL_AGENT, '--logged-out'] },
  poor: { ...shell('cat'), budget: { runs_per_day: 0 } },
  careful: heldAgent({ tools: { 'garyx.status': 'ask' } }),
};

async function setUp({ target = {}, launch = startTestGateway, ...rest } = {}) {
  const receiver = await startReceiver();
  const clock = new TestClock('2027-03-01T01:00:00Z');
  const notify = [{ url: receiver.url, ...target }];
  const config = { gateway: { notify, timezone: 'Europe/Prague' }, agents, ...rest };
  const gateway = await launch({ clock, config });
  const deliveries = async () => (await gateway.client.channels.deliveries()).deliveries;
  /** All that has been raised so far, once it has arrived. */
  const heard = async () => {
    await waitUntil(async () => (await deliveries()).every(({ status }) => status !== 'pending'));
    return receiver.alerts;
  };
  const ask = async (agent, text = 'Go.') => gateway.ask(await gateway.newThread(agent), text);
  return { receiver, clock, gateway, deliveries, heard, ask };
}

test('a failure is posted as JSON that names its thread, and a success or a stop is not', async () => {
  const { receiver, gateway, heard, ask } = await setUp({ target: { headers: { 'X-Key': 'k' } } });
  await ask('says');
  const held = await holdRun(gateway);
  await gateway.client.threads.interrupt(held.threadId);
  const { thread_id, run_id, error } = await ask('patient', 'refuse 400');

  expect(await heard()).toEqual([
    {
      kind: 'failed',
      text: `Thread ${shortId(thread_id)} "refuse 400"\nThe run failed: ${error.message}`,
      ...{ thread_id, thread_title: 'refuse 400', run_id },
      ...{ automation_id: null, automation_label: null, at: '2027-03-01T01:00:00.000Z' },
    },
  ]);
  expect(receiver.requests[0]).toMatchObject({
    method: 'POST',
    headers: { 'content-type': 'application/json', 'x-key': 'k' },
  });
});

test('a parked run says when it goes on, and gives no advice to set on_limit', async () => {
  const { heard, ask } = await setUp();
  await ask('patient', 'limit');
  const [{ kind, text }, ...more] = await heard();
  expect([kind, more]).toEqual(['parked', []]);
  expect(text).toContain('goes on by itself at 2027-03-01 02:05 Europe/Prague, in 5 min');
  expect(text).not.toContain('on_limit');
});

test('a spent budget and a lost login are told once, however many threads meet them', async () => {
  const authority = await new AuthorizationServer().start('legacy');
  const mcp_servers = { up: { url: authority.resource } };
  const { gateway, heard, ask } = await setUp({ mcp_servers });
  for (const agent of ['poor', 'poor', 'stranger', 'stranger']) await ask(agent);
  for (const _ of [1, 2]) {
    const run = await holdRun(gateway);
    await toolNames(run);
    await run.finish();
  }
  expect(await heard()).toMatchObject([
    { kind: 'budget', text: expect.stringContaining('agents.poor.budget.runs_per_day') },
    { kind: 'login', text: expect.stringContaining('not logged in') },
    { kind: 'login', text: expect.stringContaining('garyx mcp login up') },
  ]);
});

test('repeats are counted across a restart, and after a quiet hour the next is news', async () => {
  const { gateway, clock, receiver, heard } = await setUp();
  const thread = await gateway.newThread('broken');
  for (const _ of [1, 2, 3]) await gateway.ask(thread, 'Go.');
  expect(await heard()).toHaveLength(1);

  await gateway.restart();
  clock.advance(55 * MINUTE);
  await expect.poll(() => receiver.alerts).toHaveLength(2);
  expect(receiver.alerts[1].text).toContain('The same happened 2 more times in the last 55 min.');

  clock.advance(55 * MINUTE);
  await gateway.ask(thread, 'Go.');
  expect((await heard()).slice(2)).toMatchObject([
    { text: expect.not.stringContaining('The same') },
  ]);
});

test('the reply of an automation that has no chat is sent, unless it is NO_REPLY or unwanted', async () => {
  const { gateway, heard, ask } = await setUp({ target: { on: ['reply'] } });
  const { automations } = gateway.client;
  const schedule = { kind: 'interval', every_hours: 24 };
  for (const prompt of ['NO_REPLY', 'The build is red.']) {
    const one = await automations.create({ label: 'Watch', agent_id: 'says', prompt, schedule });
    await gateway.ended((await automations.run(one.automation_id)).run_id);
  }
  await ask('broken');
  expect(await heard()).toMatchObject([
    {
      kind: 'reply',
      automation_label: 'Watch',
      text: expect.stringMatching(/^Automation "Watch", thread \w+\nThe build is red\./),
    },
  ]);
});

test('an approval that its asker leaves for a minute is passed on, and an answered one is not', async () => {
  const { gateway, clock, receiver, heard } = await setUp();
  const { approvals } = gateway.client;
  const run = await holdRun(gateway, { agentId: 'careful' });
  const first = callTool(run, 'status');
  await approvals.answer((await gateway.nextApproval()).approval_id, 'allow');
  await first;

  const second = callTool(run, 'status');
  const { approval_id } = await gateway.nextApproval();
  expect(await heard()).toEqual([]);
  clock.advance(MINUTE);
  await expect.poll(() => receiver.alerts).toMatchObject([{ kind: 'approval', approval_id }]);
  await approvals.answer(approval_id, 'deny');
  await second;
});

test('a URL that is down gets the alert later under the same key, and one that refuses is given up', async () => {
  const { gateway, clock, receiver, deliveries, ask } = await setUp();
  receiver.statuses.push(503, 500, 200, 404);
  await ask('broken');
  await waitUntil(() => receiver.alerts[0] ?? void clock.advance(1000));
  const keys = receiver.requests.map(({ headers }) => headers['idempotency-key']);
  expect(keys).toEqual(Array(3).fill((await deliveries())[0].delivery_id));

  const { thread_id } = await ask('broken');
  await expect
    .poll(() => gateway.events(thread_id, 'notice'))
    .toMatchObject([{ code: 'delivery_failed', message: expect.stringContaining('HTTP 404') }]);
  const logs = readdirSync(gateway.home.logs).map((name) =>
    readFileSync(join(gateway.home.logs, name), 'utf8'),
  );
  expect(JSON.stringify([await deliveries(), logs])).not.toContain(receiver.url);
});

test('after kill -9, both the cut-off run and what was still unsent are told', async () => {
  const { gateway, receiver, heard, ask } = await setUp({ launch: spawnTestGateway });
  receiver.statuses = Array(1000).fill(503);
  const failed = await ask('patient', 'refuse 400');
  const held = await holdRun(gateway);
  await gateway.kill();
  receiver.statuses = [];
  await gateway.start();
  // A post that was in flight at the kill may arrive twice, under one key.
  const told = new Map((await heard()).map(({ run_id, kind }) => [run_id, kind]));
  expect([...told]).toEqual([
    [failed.run_id, 'failed'],
    [held.runId, 'crashed'],
  ]);
});
