import { describe, expect, test } from 'vitest';
import { spawnTestGateway } from '../support/gateway.ts';
import { channelContract } from './contract.ts';
import { repliesContract } from './replies-contract.ts';
import { startChat } from './support/rig.ts';

describe('replies', () => repliesContract('discord'));

describe('the contract', () =>
  channelContract('discord', [
    '**3 failed**',
    '[the log](https://ci.example.com/a_b?x=1&y=2)',
    'a < b',
    '`<!here> @all a<b **c**`',
  ]));

test("a session is resumed after a drop and a restart, which brings a new chat's messages", async () => {
  const { service, gateway, ann, bob, ask, texts } = await startChat('discord');
  service.disconnect();
  expect(await ask(ann, 'during a drop')).toBe('during a drop');
  await gateway.stop();
  const chat = service.say(bob, 'during a restart');
  await gateway.start();
  expect(await texts(chat, 1)).toEqual(['during a restart']);
  expect(service).toMatchObject({ resumes: 2, sessionsLeft: 999 });
});

test('catching up reads past a page of chatter, and past a rate limit after it', async () => {
  const { service, ann, bob, ask, texts } = await startChat('discord');
  const addressed = { group: true, mention: true };
  await ask(ann, 'first', addressed);
  service.disconnect();
  service.lapse();
  service.rationsHistory = true;
  for (let count = 0; count < 101; count++) service.say(bob, 'chatter', { group: true });
  expect(await texts(service.say(ann, 'last', addressed), 2)).toEqual(['first', 'last']);
});

test('catching up reaches the quietest chats, and comes before what is new in them', async () => {
  const { service, gateway, ann, texts, until, connected } = await startChat('discord');
  const chats = Array.from({ length: 42 }, (_, index) => String(300 + index));
  const say = (channel_id, text) => service.say(ann, text, { channel_id });
  for (const chat of chats) {
    say(chat, '/followups');
    // Slowly enough for the order of their last activity to be certain.
    if (chat <= chats[1]) await texts(chat, 1);
  }
  await until(() => service.texts().length === chats.length);
  await gateway.stop();
  service.lapse();
  const [quietest, quiet] = chats;
  for (const chat of [quietest, quiet]) say(chat, 'missed');
  await gateway.start();
  await connected();
  say(quietest, 'new');
  expect((await texts(quietest, 3)).slice(1)).toEqual(['missed', 'new']);
  expect((await texts(quiet, 2)).slice(1)).toEqual(['missed']);
});

test('commands from the menu are run for allowed senders, and other bots are not heard', async () => {
  const { service, ann, eve, until, texts } = await startChat('discord');
  await until(() => service.menu.includes('newthread'));
  service.say(ann, 'beep', { author: { id: ann, bot: true } });
  const [reply] = await texts(service.command(ann, 'agent', 'probe'), 1);
  expect(reply).toBe('probe takes over from the next run.');
  service.command(eve, 'threads');
  await until(() => service.callbacks.length === 2);
  expect(service.callbacks).toMatchObject([
    { type: 4, data: { content: '> /agent probe' } },
    { type: 4, data: { content: 'You are not allowed to use this bot.', flags: 64 } },
  ]);
});

test('a missing intent is reported with its fix, and tried again on a reload', async () => {
  const { service, gateway, until, account, connected } = await startChat('discord');
  service.allowsContent = false;
  service.disconnect();
  service.lapse();
  await until(async () => (await account()).state === 'failed');
  expect((await account()).last_error).toContain('Turn on the Message Content intent');
  service.allowsContent = true;
  await gateway.client.reloadConfig();
  await connected();
});

test("the day's last sessions are left unused, since using them up resets the token", async () => {
  const { service, until, account } = await startChat('discord');
  service.sessionsLeft = 10;
  service.disconnect();
  service.lapse();
  await until(async () => (await account()).last_error?.includes('only 10 more connections'));
  expect(service.sessionsLeft).toBe(10);
});

test('a socket that will not open is reported, and does not keep the gateway from stopping', async () => {
  const { service, gateway, until, account } = await startChat('discord');
  service.handshake = 'reset';
  service.disconnect();
  await until(async () => (await account()).last_error?.includes('ECONNRESET'));
  service.handshake = 'hang';
  const socket = await until(() => service.hanging[0]);
  await gateway.stop();

  socket.destroy();
  service.handshake = undefined;
  await gateway.start();
  await until(async () => (await account()).state === 'ready');
  expect(service.hanging).toHaveLength(1);
});

test('heartbeats carry the last event, and a connection that ignores them is resumed', async () => {
  const { service, ann, ask, until } = await startChat('discord');
  service.heartbeatMs = 100;
  service.disconnect();
  await ask(ann, 'hello');
  await until(() => service.heartbeats.at(-1) >= 3);

  const { resumes } = service;
  service.isDeaf = true;
  await until(() => service.resumes > resumes);
  expect(service.sessionsLeft).toBe(999);
});

test('a request to reconnect resumes the session', async () => {
  const { service, until } = await startChat('discord');
  service.askToReconnect();
  await until(() => service.resumes === 1);
  expect(service.sessionsLeft).toBe(999);
});

test('a request for a heartbeat is answered at once', async () => {
  const { service, until } = await startChat('discord');
  // The longest that a timer can wait, so that no heartbeat comes unasked.
  service.heartbeatMs = 2 ** 31 - 1;
  service.askToReconnect();
  await until(() => service.resumes === 1);
  service.heartbeats.length = 0;
  service.askForHeartbeat();
  await until(() => service.heartbeats.length > 0);
  expect(service.heartbeats).toEqual([2]);
});

test.each([
  [4008, 'the same', { resumes: 1, sessionsLeft: 999 }],
  [4009, 'a new', { resumes: 0, sessionsLeft: 998 }],
])('a close with %i is followed by %s session', async (code, _session, expected) => {
  const { service, until } = await startChat('discord');
  service.closeWith(code);
  await until(() => service.resumes > 0 || service.sessionsLeft < 999);
  expect(service).toMatchObject(expected);
});

test('a session that cannot be resumed is reported, and a new one takes its place', async () => {
  const { service, until, account } = await startChat('discord');
  service.refusesResumeWith = 4000;
  service.disconnect();
  await until(() => service.sessionsLeft === 998);
  expect((await account()).last_error).toContain('closed the connection with 4000');
});

test('the built gateway connects and answers', async () => {
  const { ann, ask } = await startChat('discord', { launch: spawnTestGateway });
  expect(await ask(ann, 'hello')).toBe('hello');
});

test("a mention of the bot's own role is heard, and one of any other role is not", async () => {
  const { service, gateway, ann, ask } = await startChat('discord');
  service.say(ann, '<@&71> lunch?', { group: true });
  service.say(ann, '<@&72> play something', { group: true });
  expect(await ask(ann, '<@&73> status of the build', { group: true })).toBe('status of the build');
  expect((await gateway.client.runs.list()).runs).toHaveLength(1);
});

test("a thread that is started from a bot's embed brings that embed", async () => {
  const { service, gateway, ann, ask } = await startChat('discord');
  const embeds = [{ title: 'Checkout is down', fields: [{ name: 'Errors', value: '41%' }] }];
  service.say('5', '', { group: true, embeds, author: { id: '5', username: 'pager', bot: true } });
  const channel_id = service.startThread(service.said.at(-1));
  await ask(ann, 'Why?', { group: true, mention: true, channel_id });
  const [{ context }] = (await gateway.client.runs.list()).runs;
  expect(context.quotes).toMatchObject([
    { author: 'pager (5)', text: 'Checkout is down\nErrors: 41%' },
  ]);
});
