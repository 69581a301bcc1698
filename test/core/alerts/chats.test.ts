import { expect, test } from 'vitest';
import { shortId } from '../../../src/protocol/ids.ts';
import { startChat } from '../../channels/support/rig.ts';
import { runCli } from '../../cli/harness.ts';
import { heldRun } from '../../support/held-run.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { callTool } from '../../support/tools.ts';

const patient = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit: 'wait' };

/** Ann's chat is the one that is told. */
async function setUp(agent_id = 'broken') {
  const chat = await startChat('telegram');
  const { gateway, ann, service, drained } = chat;
  const notify = [{ account: 'telegram:main', chat: ann }];
  const config = chat.configOf({ agent_id }, { gateway: { notify } });
  await gateway.writeConfig({ ...config, agents: { ...config.agents, patient } });
  const { automations } = gateway.client;
  return {
    ...chat,
    async start(label, agent_id, fields = {}) {
      const schedule = { kind: 'interval', every_hours: 24 };
      const one = await automations.create({ label, agent_id, prompt: 'Go.', schedule, ...fields });
      return automations.run(one.automation_id);
    },
    said: (user) => drained().then(() => service.texts(user)),
  };
}

test("a failure is said once in the asker's chat, and once to whoever is told", async () => {
  const { ann, bob, ask, said, threadOf } = await setUp();
  await ask(ann, 'Mine.');
  expect(await said(ann)).toEqual([expect.stringMatching(/^The run failed: .*out of paper/s)]);

  await ask(bob, 'Yours.');
  expect(await said(bob)).toEqual([expect.stringMatching(/^The run failed/)]);
  const heading = `Thread ${shortId(await threadOf(bob))} "Yours."`;
  expect((await said(ann)).slice(1)).toEqual([
    expect.stringContaining(`${heading}\nThe run failed`),
  ]);
});

test('two automations that fail into one chat each name themselves and their thread, once', async () => {
  const { gateway, ann, start, said } = await setUp();
  const expected = [];
  for (const label of ['Triage', 'Backups']) {
    const { run_id, thread_id } = await start(label, 'broken', { reply_to: { chat: ann } });
    const { error } = await gateway.ended(run_id);
    expected.push(
      `Automation "${label}", thread ${shortId(thread_id)}\nThe run failed: ${error.message}`,
    );
  }
  expect(await said(ann)).toEqual(expected);
});

test('a parked run is one message, whose command works in that chat', async () => {
  const { gateway, ann, ask, said } = await setUp('patient');
  const text = await ask(ann, 'limit');
  expect(text).toMatch(/usage limit.*\nThe run goes on by itself at .*, in 5 min\./);
  expect(await said(ann)).toEqual([text]);
  await ask(ann, /\/cancel \w+/.exec(text)[0]);
  expect((await gateway.client.followups.list()).followups).toEqual([]);
});

test('an approval with nobody behind it comes at once with buttons that work, and so does the reply', async () => {
  const { gateway, ann, service, until, start, said } = await setUp();
  const run = await heldRun(gateway, await start('Triage', 'held'));
  const call = callTool(run, 'search', { query: 'quinces' });
  const request = await until(() => service.shown(ann).find(({ buttons }) => buttons.length > 0));
  expect(request.text).toContain(`Automation "Triage", thread ${shortId(run.threadId)}`);
  expect(request.text).toContain('quinces');

  service.press(ann, request, 'Deny');
  await until(() => request.text.startsWith('Denied'));
  expect(JSON.stringify(await call)).toMatch(/denied/i);
  await run.finish('Nothing was searched.');
  expect((await said(ann)).slice(1)).toEqual([
    expect.stringMatching(/^Automation "Triage", thread \w+\s+Nothing was searched\.$/),
  ]);
});

test('an approval that is already in the chat is not put there again', async () => {
  const { gateway, clock, ann, service, until, held, said } = await setUp('held');
  service.say(ann, 'Go.');
  const run = await held(ann);
  const call = callTool(run, 'search', { query: 'quinces' });
  await until(() => service.texts(ann).length > 0);
  clock.advance(120_000);
  const [{ approval_id }] = (await gateway.client.approvals.list()).approvals;
  await gateway.client.approvals.answer(approval_id, 'deny');
  await call;
  await run.finish('Done.');
  expect((await said(ann)).filter((text) => text.includes('quinces'))).toHaveLength(1);
});

test('`channels pair --owner --notify` adds the new owner to those who are told', async () => {
  const { gateway, ann, eve, ask, start, said } = await setUp();
  const [, code] = /channels pair (\w+)/.exec(await ask(eve, 'Hello.'));
  const pair = (...flags) => runCli(gateway.env, ['channels', 'pair', code, ...flags]);
  expect((await pair('--notify')).stderr).toContain('needs --owner');
  expect((await pair('--owner', '--notify')).code).toBe(0);
  await gateway.ended((await start('Triage', 'broken')).run_id);
  for (const user of [ann, eve]) expect((await said(user)).at(-1)).toContain('Automation "Triage"');
});
