import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GaryxClient } from '../../src/client/index.ts';
import { shortId } from '../../src/protocol/ids.ts';
import { runCli } from '../cli/harness.ts';
import { callTool } from '../support/tools.ts';
import { startChat } from './support/rig.ts';

const codeIn = (text) => /garyx channels pair (\w{8})$/.exec(text)[1];

test('a stranger gets one code and nothing else, until it is approved', async () => {
  const { service, gateway, ann, eve, ask, texts, drained } = await startChat('telegram');
  const { channels, threads } = gateway.client;
  const code = codeIn(await ask(eve, 'let me in'));
  for (const text of ['please', '/threads', code]) service.say(eve, text);
  await ask(ann, 'later than those');
  expect(service.texts(eve)).toHaveLength(1);
  expect((await threads.list()).threads).toHaveLength(1);
  expect((await channels.pairings()).pairings).toMatchObject([{ sender: eve, code, owner: false }]);

  await expect(channels.pair({ code: 'AAAAAAAA' })).rejects.toThrow('No pairing request');
  await channels.pair({ code: code.toLowerCase() });
  await expect(channels.pair({ code, owner: true })).rejects.toThrow('works once');
  expect((await texts(eve, 2))[1]).toContain('You are paired');
  await drained();
  await gateway.restart();
  expect(await ask(eve, 'in at last')).toBe('in at last');

  await channels.unpair('telegram', eve);
  expect(await ask(eve, 'still in?')).toContain('This bot is private');
});

test('codes expire, are few at a time, and can be turned off', async () => {
  const { service, gateway, ann, eve, ask, texts, clock, configOf, drained } =
    await startChat('telegram');
  for (let stranger = 1; stranger <= 12; stranger++) service.say(String(stranger), 'hello');
  await ask(ann, 'later than those');
  await drained();
  expect(service.texts().filter((text) => text.includes('private'))).toHaveLength(10);

  clock.jump(3_600_000);
  const [expired] = await texts('1', 1);
  await expect(gateway.client.channels.pair({ code: codeIn(expired) })).rejects.toThrow('an hour');
  expect(codeIn(await ask('1', 'hello again'))).not.toBe(codeIn(expired));

  await gateway.writeConfig(configOf({ pairing: false }));
  service.say(eve, 'hello');
  await ask(ann, 'later than that');
  expect((await gateway.client.channels.pairings()).pairings).toMatchObject([{ sender: '1' }]);
});

test('a sender lists and binds only their own threads, and an owner any', async () => {
  const { gateway, ann, bob, ask, threadOf } = await startChat('telegram');
  const fromApi = shortId(await gateway.newThread('echo', { title: 'Payroll' }));
  await ask(ann, 'Diary');
  await ask(bob, 'Recipes');
  const [diary, recipes] = [await threadOf(ann), await threadOf(bob)];

  expect(await ask(bob, '/newthread')).toContain('Now on');
  const listed = await ask(bob, '/threads');
  expect(listed.split('\n')).toHaveLength(2);
  expect(listed).toContain('Recipes');
  for (const id of [fromApi, diary, 'thread::']) {
    expect(await ask(bob, `/bindthread ${id}`)).not.toMatch(/Now on|Payroll|Diary/);
  }
  await ask(bob, `/bindthread ${shortId(recipes)}`);
  expect(await threadOf(bob)).toBe(recipes);

  expect((await ask(ann, '/threads')).split('\n')).toHaveLength(4);
  await ask(ann, `/bindthread ${fromApi}`);
  await ask(ann, 'from my phone');
  expect(shortId(await threadOf(ann))).toBe(fromApi);
});

test("the admin's browser can approve a code, and a team's member or their browser cannot", async () => {
  const { gateway, eve, ask } = await startChat('telegram');
  const code = codeIn(await ask(eve, 'let me in'));
  const mint = async (path, token, body) => {
    const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body };
    return (await (await gateway.fetch(path, request)).json()).token;
  };
  const as = (token) => new GaryxClient({ url: gateway.url, token }).channels;

  const member = await mint('/api/tokens', gateway.token, '{"name": "ann"}');
  for (const token of [member, await mint('/api/sessions', member)]) {
    await expect(as(token).pair({ code })).rejects.toThrow('managed by the admin');
    await expect(as(token).unpair('telegram:main', eve)).rejects.toThrow('managed by the admin');
  }
  const paired = await as(await mint('/api/sessions', gateway.token)).pair({ code });
  expect(paired).toMatchObject({ sender: eve, status: 'paired' });
});

test('unpairing withdraws what the sender has left, unless a list still lets them in', async () => {
  const rig = await startChat('telegram', { agent_id: 'held' });
  const { service, gateway, ann, eve, ask, held, until, configOf } = rig;
  const { channels, followups } = gateway.client;
  const unpair = async (sender) =>
    (await runCli(gateway.env, ['channels', 'unpair', 'telegram', sender])).stdout;
  const pair = async (sender) => channels.pair({ code: codeIn(await ask(sender, 'let me in')) });
  await pair(eve);
  await pair('777');
  const [run, other] = [
    await held(service.say(eve, 'One')),
    await held(service.say('777', 'Mine')),
  ];
  for (const one of [run, other]) {
    await callTool(one, 'schedule_followup', { delay_seconds: 3600, prompt: 'Later' });
  }
  service.say(eve, 'Two');
  await until(async () => (await gateway.runs(run.threadId)).length === 2);

  await gateway.writeConfig(configOf({ owners: [ann, '777'], allow_from: ['777'] }));
  expect(await unpair('777')).toContain(
    "They still have access, by the account's owners and allow_from.",
  );
  expect(await unpair(eve)).toContain('Runs stopped: 2. Follow-ups cancelled: 1.');
  expect(await gateway.runs(run.threadId)).toMatchObject([
    { status: 'interrupted' },
    { status: 'interrupted', started_at: null },
  ]);
  expect((await followups.list()).followups).toMatchObject([{ run_id: other.runId }]);
  expect(await other.finish()).toMatchObject({ status: 'completed' });
});

test('a sender who is taken out while the gateway is down has no follow-up after it starts', async () => {
  const { service, gateway, bob, held, told, configOf } = await startChat('telegram', {
    agent_id: 'held',
  });
  const run = await held(service.say(bob, 'Watch it'));
  await callTool(run, 'schedule_followup', { delay_seconds: 3600, prompt: 'Later' });
  await run.finish();
  await gateway.stop();
  const config = JSON.parse(readFileSync(gateway.home.config, 'utf8'));
  writeFileSync(
    gateway.home.config,
    JSON.stringify({ ...config, ...configOf({ allow_from: [] }) }),
  );
  await gateway.start();
  expect((await gateway.client.followups.list()).followups).toEqual([]);
  await told(bob, 'may no longer use this bot');
});
