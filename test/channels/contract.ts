// What every platform must do, through its real client library and a whole gateway.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { callTool, LONG_ID, WITH_LONG_ID } from '../support/tools.ts';
import { contextContract } from './context-contract.ts';
import { rolesContract } from './roles-contract.ts';
import { PNG, startChat } from './support/rig.ts';

const NOISY =
  '@everyone done <!channel> <@U0ANN> @ann_lee: **3 failed**, see [the log](https://ci.example.com/a_b?x=1&y=2) ' +
  'as a < b, and [you](tg://user?id=101). Run `<!here> @all a<b **c**`';

/** `formatted` is how the platform should be sent the marked parts of that text. */
export function channelContract(platform, formatted) {
  const start = (settings) => startChat(platform, settings);

  test('a direct message gets its reply, once however often it is delivered', async () => {
    const { service, gateway, ann, texts, threadOf, account } = await start();
    const chat = service.say(ann, 'Is 1 < 2 & né 😀?');
    service.redeliver();
    service.say(ann, 'again');
    expect(await texts(chat, 2)).toEqual(['Is 1 < 2 & né 😀?', 'again']);

    const from = {
      channel: platform,
      sender: ann,
      reply_to: { account: `${platform}:main`, chat },
    };
    expect(await gateway.runs(await threadOf(chat))).toMatchObject([from, from]);
    expect(await account()).toMatchObject({ bot: expect.stringContaining('garyx') });
    expect(service.throttled).toBe(0);
  });

  test('a message that cannot be stored is not acknowledged, and so comes again', async () => {
    const { service, gateway, ann, until, account, texts } = await start();
    const database = new DatabaseSync(gateway.home.database);
    database.exec(
      `create trigger full before insert on inbox begin select raise(abort, 'no room'); end`,
    );
    const chat = service.say(ann, 'kept');
    await until(async () => (await account()).last_error?.includes('no room'));
    database.exec('drop trigger full');
    database.close();
    expect(await texts(chat, 1)).toEqual(['kept']);
  });

  test('a group needs a mention, and an allowed sender', async () => {
    const { service, gateway, bob, eve, ask, configOf } = await start();
    service.say(bob, 'chatter', { group: true });
    service.say(eve, 'from a stranger', { group: true, mention: true });
    expect(await ask(bob, 'for you', { group: true, mention: true })).toBe('for you');
    await gateway.writeConfig(configOf({ require_mention: false }));
    expect(await ask(bob, 'for all', { group: true })).toBe('for all');
    expect(service.texts()).toEqual(['for you', 'for all']);
  });

  test('what was sent while the gateway was down is caught up on, in order', async () => {
    const { service, gateway, ann, bob, ask, texts, configOf } = await start();
    await ask(ann, 'before');
    await ask(bob, 'before');
    await gateway.writeConfig(configOf({ allow_from: [] }));
    await ask(bob, 'refused, and not to be caught up on');
    await gateway.writeConfig(configOf());
    await gateway.stop();
    service.lapse?.();
    const [chat] = ['one', 'two', 'three'].map((text) => service.say(ann, text));
    const other = service.say(bob, 'allowed again');
    await gateway.start();
    expect(await texts(chat, 4)).toEqual(['before', 'one', 'two', 'three']);
    expect((await texts(other, 3)).slice(2)).toEqual(['allowed again']);
  });

  test('images and files become attachments of one run', async () => {
    const { service, gateway, ann, ask, threadOf } = await start();
    const second = Buffer.concat([PNG, PNG]);
    const files = [
      { name: 'a.png', content: PNG },
      { name: 'b.png', content: second },
      { name: '../notes.txt', content: Buffer.from('notes') },
    ];
    expect(await ask(ann, 'Compare', { files, group: true, mention: true })).toBe('Compare');
    const runs = await gateway.runs(await threadOf(service.shown()[0].chat));
    expect(runs).toMatchObject([
      {
        attachments: [
          { media_type: 'image/png' },
          { media_type: 'image/png' },
          { name: 'notes.txt' },
        ],
      },
    ]);
    const contents = runs[0].attachments.map(({ path }) => readFileSync(path));
    expect(contents).toEqual(files.map(({ content }) => content));

    const huge = { name: 'dump.bin', content: PNG, bytes: 30_000_000 };
    expect(await ask(ann, 'Read', { files: [huge] })).toContain('20 MiB');
    const gone = { name: 'gone.txt', content: null, bytes: 5 };
    expect(await ask(ann, 'Read', { files: [gone] })).toContain('could not be fetched');
  });

  test('a reply and its follow-up are formatted alike, in one chat, and ping nobody', async () => {
    const { service, gateway, ann, clock, held, texts } = await start({ agent_id: 'held' });
    const chat = service.say(ann, 'Look at build 412 again in two minutes');
    const run = await held(chat);
    const status = await callTool(run, 'status');
    expect(status.structuredContent.current_context).toMatchObject({
      channel: platform,
      sender: ann,
    });
    await callTool(run, 'schedule_followup', { delay_seconds: 120, prompt: 'Look again' });
    await run.finish(NOISY);
    clock.advance(120_000);
    await (await held(chat, 1)).finish(NOISY);

    await texts(chat, 2);
    const [reply, followup] = service.shown(chat).filter(({ text }) => !text.startsWith('⏳'));
    expect(followup.raw).toBe(reply.raw);
    for (const part of formatted) expect(reply.raw).toContain(part);
    expect(service.posted.flatMap(({ pings }) => pings)).toEqual([]);
    const { tool_calls } = await gateway.client.toolCalls.list();
    expect(tool_calls).toMatchObject([0, 1].map(() => ({ channel: platform, sender: ann })));
  });

  test('a long reply is split within the limits, and a very long one goes as a file', async () => {
    const { service, gateway, ann, ask, texts, drained } = await start();
    await ask(ann, 'hello');
    const lines = Array.from({ length: 400 }, (_, index) => `line${index} < 😀;`);
    const long = `Start\n\n\`\`\`js\n${lines.join('\n')}\n\`\`\`\n\n${'👩‍👩‍👧'.repeat(600)}`;
    await gateway.client.channels.send({ text: long });
    await drained();
    const parts = (await texts(undefined, 3)).slice(1);
    expect(parts.join('\n').match(/line\d+ < 😀;/gu)).toEqual(lines);
    expect(parts.flatMap((part) => part.match(/👩‍👩‍👧/gu) ?? [])).toHaveLength(600);

    await gateway.client.channels.send({ text: long.repeat(9) });
    await drained();
    const [{ file }, { text }] = service.shown().slice(-2);
    expect([file.name, String(file.content)]).toEqual(['message.md', long.repeat(9)]);
    expect(text).toContain('The whole is in the file');
    expect(service.throttled).toBe(0);
  });

  test('a reply shows as it is written, and its preview then makes way for it', async () => {
    const { service, gateway, ann, until } = await start({ agent_id: 'slow' });
    const chat = service.say(ann, 'Go', { group: true, mention: true });
    const preview = await until(() => service.shown(chat)[0]);
    expect(preview.text).toBe('⏳ Working\n\nFirst.');
    writeFileSync(join(gateway.env.TMPDIR, 'Second'), '');
    await until(() => preview.text.endsWith('First. Second.'));
    writeFileSync(join(gateway.env.TMPDIR, 'Third'), '');
    await until(() => preview.deleted);

    expect(service.shown().map(({ text }) => text)).toEqual(['First. Second. Third.']);
    expect(service.typings.includes(chat)).toBe(platform !== 'slack');
    expect(service.throttled).toBe(0);
  });

  test('only an allowed sender can press an approval button', async () => {
    const { service, gateway, ann, bob, eve, held, until } = await start({ agent_id: 'held' });
    const chat = service.say(ann, 'Search', { group: true, mention: true });
    const result = callTool(await held(chat), 'search', { query: '``` \u202e\ufe01<!channel>' });
    const question = await until(() => service.shown(chat).find(({ buttons }) => buttons.length));
    expect(question.raw).toContain('\\u0060\\u0060\\u0060 \\u202e\\ufe01');
    expect(question.text).toContain('garyx.search');

    service.press(eve, question, 'Allow once');
    service.press(bob, question, 'Deny');
    expect((await result).text).toContain('A person denied this');
    await until(() => question.buttons.length === 0);
    expect(question.text).toContain(`Denied by ${bob}: garyx.search`);
    expect((await gateway.client.approvals.list({ status: 'any' })).approvals).toMatchObject([
      { status: 'denied', answered_by: { channel: platform, sender: bob } },
    ]);
    expect(service.posted.flatMap(({ pings }) => pings)).toEqual([]);
  });

  rolesContract(platform);
  contextContract(platform);

  test('a question and its verdict show every digit of an id', async () => {
    const { service, ann, held, until } = await start({ agent_id: 'held' });
    const chat = service.say(ann, 'Search');
    const result = callTool(await held(chat), 'search', WITH_LONG_ID);
    const question = await until(() => service.shown(chat).find(({ buttons }) => buttons.length));
    expect(question.text).toContain(LONG_ID);

    service.press(ann, question, 'Deny');
    await result;
    await until(() => question.buttons.length === 0);
    expect(question.text).toContain(LONG_ID);
  });

  test('a rate limit holds back its own chat alone, for as long as it says', async () => {
    const { service, ann, bob, ask, until, texts, clock } = await start();
    await ask(ann, 'hello');
    const [{ chat }] = service.shown();
    service.block(chat, 3000);
    service.say(ann, 'held back');
    await until(() => service.blockedRequests);
    expect(await ask(bob, 'not held')).toBe('not held');
    expect(service.texts(chat)).toEqual(['hello']);
    clock.advance(3_000_000);
    expect(await texts(chat, 2)).toEqual(['hello', 'held back']);
    expect(service.blockedRequests).toBe(1);
  });

  test('an outage loses nothing, and a send without an answer is on record', async () => {
    const { service, gateway, ann, ask, texts, drained, threadOf } = await start();
    service.failNext(503, 502);
    expect(await ask(ann, 'after an outage')).toBe('after an outage');
    service.failNext('drop');
    const chat = service.say(ann, 'unanswered');
    await texts(chat, 2);
    await drained();

    const repeat = platform === 'discord' ? [] : ['(This may be a repeat.)\n\nunanswered'];
    expect(service.texts(chat)).toEqual(['after an outage', 'unanswered', ...repeat]);
    expect((await gateway.client.channels.deliveries()).deliveries).toMatchObject([
      { status: 'sent', unknown_attempts: 1 },
      { status: 'sent', unknown_attempts: 0 },
    ]);
    const notices = await gateway.events(await threadOf(chat), 'notice');
    expect(notices).toMatchObject([{ code: 'delivery_unknown' }]);
  });

  test('refused formatting falls back on plain text, and a refused message holds up no other', async () => {
    const { service, gateway, ann, ask, threadOf } = await start();
    service.failNext('invalid');
    expect(await ask(ann, '**bold** @everyone')).toBe('**bold** @everyone');
    service.failNext('invalid', 'invalid');
    const chat = service.say(ann, 'lost');
    expect(await ask(ann, 'next')).toBe('next');

    const { deliveries } = await gateway.client.channels.deliveries({ status: 'failed' });
    expect(deliveries).toMatchObject([
      { summary: 'lost', error: expect.stringContaining('blocked') },
    ]);
    const notices = await gateway.events(await threadOf(chat), 'notice');
    expect(notices).toMatchObject([{ code: 'delivery_failed' }]);
    expect(service.posted.flatMap(({ pings }) => pings)).toEqual([]);
  });

  test('the token shows nowhere, even when the service repeats it in its errors', async () => {
    const rig = await start({ agent_id: 'held' });
    const { service, gateway, ann, held, until, account, texts } = rig;
    const chat = service.say(ann, `My token is ${service.token}`);
    const run = await held(chat);
    await run.finish(`It is ${service.token}`);
    const [told] = await texts(chat, 2);
    expect(told).toContain("holds one of the gateway's secrets");

    service.outage = 400;
    const { deliveries } = await gateway.client.channels.send({ text: 'refused' });
    const delivery = () => gateway.client.channels.delivery(deliveries[0].delivery_id);
    await until(async () => (await delivery()).status === 'failed');
    service.endPoll?.();
    service.disconnect?.();
    await until(async () => (await account()).last_error);

    const seen = [run, await delivery(), await gateway.client.status(), service.posted];
    const files = [join(gateway.home.logs, 'gateway.log'), `${gateway.home.database}-wal`];
    const everything = JSON.stringify(seen) + files.map((file) => readFileSync(file, 'latin1'));
    expect(everything).toContain('[redacted]');
    expect(everything).not.toContain('canary');
  });
}
