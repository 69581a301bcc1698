import { describe, expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { channelContract } from './contract.ts';
import { repliesContract } from './replies-contract.ts';
import { PNG, startChat } from './support/rig.ts';
import { Slack } from './support/slack.ts';

describe('replies', () => repliesContract('slack'));

describe('the contract', () =>
  channelContract('slack', [
    '**3 failed**',
    '[the log](https://ci.example.com/a_b?x=1&y=2)',
    'a < b',
    '`<!here> @all a<b **c**`',
  ]));

const addressed = { group: true, mention: true };

test('a mention that comes as two events, in either order, is one run', async () => {
  const { service, gateway, ann, texts, threadOf, until } = await startChat('slack');
  const chats = [
    service.say(ann, 'one', { ...addressed, types: ['message', 'app_mention'] }),
    service.say(ann, 'two', { ...addressed, types: ['app_mention', 'message'] }),
  ];
  expect(await texts(undefined, 2)).toHaveLength(2);
  await until(() => service.unacknowledged.size === 0);
  for (const chat of chats) expect(await gateway.runs(await threadOf(chat))).toHaveLength(1);
});

test('a thread goes on in its Garyx thread, across a refresh of the socket', async () => {
  const { service, gateway, ann, texts, threadOf, account } = await startChat('slack');
  const chat = service.say(ann, 'root', addressed);
  await texts(chat, 1);
  service.refresh();
  const thread_ts = chat.split('/')[1];
  for (const text of ['a', 'b', 'c']) service.say(ann, text, { ...addressed, thread_ts });
  service.say(ann, 'edited', { ...addressed, thread_ts, subtype: 'message_changed' });
  service.say(ann, 'a bot', { ...addressed, thread_ts, bot_id: 'B1' });
  service.say(ann, '', {
    group: true,
    thread_ts,
    text: '<@U0GARYX> <https://a.example|a.example> <https://b.example/x?a=1&amp;b=2>',
  });
  await texts(chat, 5);
  const prompts = (await gateway.runs(await threadOf(chat))).map(({ prompt }) => prompt);
  expect(prompts).toEqual(['root', 'a', 'b', 'c', 'a.example https://b.example/x?a=1&b=2']);
  expect((await account()).last_error).toBeNull();
});

test('a thread that began while the gateway was down is read whole, past a rate limit', async () => {
  const { service, gateway, ann, bob, texts } = await startChat('slack');
  await texts(service.say(ann, 'before', addressed), 1);
  await gateway.stop();
  const chat = service.say(ann, 'root', addressed);
  service.say(ann, 'and more', { ...addressed, thread_ts: chat.split('/')[1] });
  for (const text of ['chatter', 'more chatter']) service.say(bob, text, { group: true });
  service.rationsHistory = true;
  await gateway.start();
  expect(await texts(chat, 2)).toEqual(['root', 'and more']);
});

test("/garyx binds a channel to a folder, which the channel's new threads work in", async () => {
  const { service, gateway, ann, eve, texts, threadOf, until } = await startChat('slack');
  const folder = scratchDir();
  await texts(service.command(ann, 'newthread', folder, 'C0TEAM'), 1);
  const thread = await gateway.client.threads.get(
    await threadOf(service.say(ann, 'Go', addressed)),
  );
  expect(thread.workspace_dir).toBe(folder);

  service.command(eve, 'threads', '', 'C0TEAM');
  await until(() => service.acknowledgements.includes('You are not allowed to use this bot.'));
});

test('the token is not sent to where a linked file is kept', async () => {
  const { ann, ask, clock } = await startChat('slack');
  const elsewhere = await new Slack(clock).start();
  elsewhere.files.set('/files/1', PNG);
  const files = [{ name: 'plan.png', content: PNG, url: `${elsewhere.url}/files/1` }];
  expect(await ask(ann, 'Read', { files })).toContain('plan.png is not stored in Slack');
});

test("a bot's alert in blocks, and a table that a person pasted, are read", async () => {
  const { service, gateway, ann, told } = await startChat('slack');
  const text = (words) => ({ type: 'mrkdwn', text: words });
  const blocks = [
    { type: 'section', text: text('Checkout is down'), fields: [text('41% &gt; 5%')] },
  ];
  const pager = { bot_id: 'B0PAGER', bot_profile: { name: 'Pager' } };
  service.say(undefined, 'Alert', { group: true, blocks, ...pager });
  const rows = [['api', 'red'].map((words) => ({ type: 'raw_text', text: words }))];
  const attachments = [{ blocks: [{ type: 'table', rows }] }];
  await told(service.reply(ann, 'Why?', service.said[0], { mention: true, attachments }), 'Why?');

  const [{ prompt, context }] = (await gateway.client.runs.list()).runs;
  expect(prompt).toBe('Why?\napi | red');
  expect(context.quotes).toMatchObject([
    { author: 'Pager (B0PAGER)', text: 'Alert\nCheckout is down\n41% > 5%' },
  ]);
});
