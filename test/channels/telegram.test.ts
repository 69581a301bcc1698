import { describe, expect, test } from 'vitest';
import { callTool } from '../support/tools.ts';
import { channelContract } from './contract.ts';
import { repliesContract } from './replies-contract.ts';
import { PNG, startChat } from './support/rig.ts';

describe('replies', () => repliesContract('telegram'));

describe('the contract', () =>
  channelContract('telegram', [
    '<b>3 failed</b>',
    '<a href="https://ci.example.com/a_b?x=1&amp;y=2">the log</a>',
    'a &lt; b',
    '<code>&lt;!here&gt; @all a&lt;b **c**</code>',
  ]));

test('a reload keeps the one poller, and conflicts are backed off from, shown and survived', async () => {
  const { service, gateway, ann, until, texts, configOf, connected, clock, account } =
    await startChat('telegram');
  const polls = service.polls.length;
  const commands = ['summary', 'two-words'].map((name) => ({ name, prompt: 'Sum up' }));
  await gateway.writeConfig(configOf({ streaming: false }, { commands }));
  await until(() => service.menu.includes('summary'));
  expect(service.polls).toHaveLength(polls);

  service.conflicts = 3;
  const chat = service.say(ann, 'kept');
  await until(async () => (await account()).state === 'retrying');
  expect((await gateway.client.status()).channels[1]).toMatchObject({
    name: 'telegram:main',
    last_error: expect.stringContaining('Another program is polling'),
  });
  expect(await texts(chat, 1)).toEqual(['kept']);
  const [second, third, fourth] = service.polls.slice(polls);
  expect(third - second).toBeGreaterThan(1900);
  expect(fourth - third).toBeGreaterThan(3900);

  await gateway.writeConfig(
    configOf({ config: { ...service.config, api_base: `${service.url}/` } }),
  );
  service.say(ann, 'on a new connection');
  expect(await texts(chat, 2)).toEqual(['kept', 'on a new connection']);
  await connected();
  expect(service.overlappingPolls).toBe(0);
  clock.advance(60_000);
  await until(async () => (await account()).last_error === null);
});

test('update ids that start again lower, as after a quiet week, are still read', async () => {
  const { service, ann, ask, until } = await startChat('telegram');
  await ask(ann, 'before');
  await until(() => service.isListening);
  const polls = service.polls.length;
  service.endPoll();
  await until(() => service.polls.length > polls);
  service.nextUpdateId = 1;
  expect(await ask(ann, 'after')).toBe('after');
});

test('an album whose messages come apart, with the caption last, is one run', async () => {
  const { service, gateway, ann, threadOf, texts, clock } = await startChat('telegram');
  const part = { files: [{ name: 'shot.png', content: PNG }], group: true };
  service.say(ann, '', { ...part, media_group_id: 'album' });
  await expect.poll(() => service.unconfirmed, { interval: 1 }).toEqual([]);
  const chat = service.say(ann, 'Compare', { ...part, media_group_id: 'album', mention: true });
  await expect.poll(() => service.unconfirmed, { interval: 1 }).toEqual([]);
  clock.advance(1500);
  service.say(ann, 'for others', { ...part, media_group_id: 'other' });
  service.say(ann, 'last', { group: true, mention: true });
  await texts(chat, 2);
  expect(await gateway.runs(await threadOf(chat))).toMatchObject([
    { prompt: 'Compare', attachments: [{ name: 'photo.jpg' }, { name: 'photo.jpg' }] },
    { prompt: 'last' },
  ]);
});

test("topics are threads of their own, and a group's commands and replies find the bot", async () => {
  const { service, ann, ask, threadOf } = await startChat('telegram');
  const inTopic = (topic, fields) => ({ group: true, topic, ...fields });
  expect(await ask(ann, 'seven', inTopic(7, { mention: true }))).toBe('seven');
  expect(await ask(ann, '/status@Garyx_bot', inTopic(8))).toContain('Queued runs: 0');
  expect(await threadOf('-100/7')).not.toBe(await threadOf('-100/8'));

  service.say(ann, '/stop@other_bot', inTopic(7));
  const ofBot = { reply_to_message: { message_id: 1, from: { id: 7000 }, text: 'seven' } };
  expect(await ask(ann, 'thanks', inTopic(7, ofBot))).toBe('thanks');
  expect(await ask(ann, '/start')).toContain('/newthread');
});

test('a button counts only in the chat where it was shown', async () => {
  const { service, gateway, ann, bob, eve, held, until, texts } = await startChat('telegram', {
    agent_id: 'held',
  });
  const run = await held(service.say(ann, 'Search'));
  const result = callTool(run, 'search', { query: 'q' });
  const question = await until(() => service.shown().find(({ buttons }) => buttons.length));
  const copy = structuredClone(question);
  await until(() => service.shown().some(({ text }) => text.includes('Waiting for approval')));

  service.press(eve, copy, 'Allow once');
  service.press(bob, copy, 'Allow once', Number(bob));
  expect(await texts(bob, 1)).toEqual(['This button no longer does anything.']);
  expect((await gateway.client.approvals.list()).approvals).toHaveLength(1);
  await until(() => service.toasts.includes('You are not allowed to use this bot.'));

  service.press(ann, copy, 'Allow for this thread');
  await result;
  await until(() => service.shown().some(({ text }) => text === '⏳ Working · 1 tool call done'));
  service.press(ann, copy, 'Deny');
  expect((await texts(ann, 2))[1]).toContain('it was allowed for thread');
});

test('a rich message, a poll and a place are passed on as text', async () => {
  const { ann, service, gateway, until } = await startChat('telegram');
  const paragraph = (text) => ({ type: 'paragraph', text });
  const blocks = [
    { type: 'heading', size: 2, text: 'Release' },
    paragraph(['Run ', { type: 'code', text: 'npm test' }]),
    { type: 'list', items: [{ label: '1.', blocks: [paragraph('Tag it')] }] },
    { type: 'table', cells: [[{ text: 'api' }, { text: 'red' }]] },
    { type: 'a_kind_to_come', text: 'Still read' },
  ];
  service.say(ann, '', { rich_message: { blocks } });
  service.say(ann, '', { poll: { question: 'Ship?', options: [{ text: 'Yes' }, { text: 'No' }] } });
  service.say(ann, '', { location: { latitude: 52.5, longitude: 13.4 } });
  const runs = async () => (await gateway.client.runs.list()).runs;
  await until(async () => (await runs()).length === 3);
  expect((await runs()).map(({ prompt }) => prompt).reverse()).toEqual([
    '## Release\n\nRun `npm test`\n\n1. Tag it\n\napi | red\n\nStill read',
    'Ship?\n- Yes\n- No',
    '52.5, 13.4',
  ]);
});

test.each(['is announced', 'is found out by a send'])(
  'when a group becomes a supergroup, which %s, its thread, follow-up and automation move too',
  async (how) => {
    const rig = await startChat('telegram', { agent_id: 'held' });
    const { service, gateway, ann, held, told, threadOf, clock } = rig;
    const { automations } = gateway.client;
    const [group, supergroup] = [
      { id: -5, type: 'group' },
      { id: -1005, type: 'supergroup' },
    ];
    const run = await held(service.say(ann, 'Watch it', { chat: group, mention: true }));
    await callTool(run, 'schedule_followup', { delay_seconds: 3600, prompt: 'Look again' });
    await run.finish('Watching.');
    await told('-5', 'Watching.');
    const { automation_id } = await automations.create({
      label: 'Nightly',
      prompt: 'Nightly report',
      schedule: { kind: 'interval', every_hours: 8760 },
      agent_id: 'echo',
      reply_to: { account: 'telegram', chat: '-5' },
    });

    service.migrated[group.id] = supergroup.id;
    if (how === 'is announced') {
      service.say(ann, '', { chat: group, migrate_to_chat_id: supergroup.id });
      service.say(ann, '', { chat: supergroup, migrate_from_chat_id: group.id });
      await threadOf('-1005');
    }
    await automations.run(automation_id);
    await told('-1005', 'Nightly report');
    expect((await automations.get(automation_id)).reply_to.chat).toBe('-1005');
    expect(await threadOf('-1005')).toBe(run.threadId);

    clock.jump(3_600_000);
    await (await held('-1005', 1)).finish('It is green.');
    await told('-1005', 'It is green.');
    service.say(ann, 'Thanks', { chat: supergroup, mention: true });
    expect(await held('-1005', 2)).toMatchObject({ threadId: run.threadId });
    expect(service.texts('-1005')).toHaveLength(2);
  },
);
