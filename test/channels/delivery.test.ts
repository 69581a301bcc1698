import { join } from 'node:path';
import { expect, test } from 'vitest';
import { wokenRun } from '../support/held-run.ts';
import { scratchDir } from '../support/scratch.ts';
import { accountOn, startChat } from './support/rig.ts';
import { Slack } from './support/slack.ts';

const YEARLY = { kind: 'interval', every_hours: 8760 };

test('twelve quick messages and /stop: one run at a time, and none vanishes', async () => {
  const { service, gateway, ann, held, threadOf, until } = await startChat('telegram', {
    agent_id: 'held',
  });
  const sent = Array.from({ length: 12 }, (_, index) => `message ${index}`);
  for (const text of sent) service.say(ann, text);
  await held(ann);
  service.say(ann, '/stop');
  await until(() => service.texts().some((text) => text.includes('11 queued messages')));
  await held(ann, 1);

  const runs = await gateway.runs(await threadOf(ann));
  expect(runs.map(({ prompt }) => prompt)).toEqual(sent);
  const statuses = ['interrupted', 'running', ...Array(10).fill('queued')];
  expect(runs.map(({ status }) => status)).toEqual(statuses);
});

test("what a thread does unasked finds its chat, even one that has moved on, and the API's replies do not", async () => {
  const { service, gateway, ann, ask, threadOf, texts } = await startChat('telegram');
  await ask(ann, 'hello');
  const thread_id = await threadOf(ann);
  await ask(ann, '/newthread');
  await gateway.ask(thread_id, 'asked through the API');
  await gateway.client.threads.update(thread_id, { agent_id: 'held' });
  const { automation_id } = await gateway.client.automations.create({
    label: 'Digest',
    prompt: 'Sum up',
    schedule: YEARLY,
    thread_id,
  });
  for (const [index, reply] of ['NO_REPLY', 'Two new issues'].entries()) {
    await gateway.client.automations.run(automation_id);
    await (await wokenRun(gateway, thread_id, 2 + index)).finish(reply);
  }
  expect((await texts(ann, 3)).slice(2)).toEqual(['Two new issues']);
  expect(JSON.stringify(service.posted)).not.toMatch(/NO_REPLY|through the API/);
});

test('an automation on fresh threads reports to the chat that it names', async () => {
  const { gateway, ann, texts } = await startChat('telegram');
  const { automations } = gateway.client;
  const fields = { label: 'Digest', prompt: 'Two new issues', schedule: YEARLY, agent_id: 'echo' };
  const create = (account) => automations.create({ ...fields, reply_to: { account, chat: ann } });
  await expect(create('telegram:mian')).rejects.toThrow('There are: telegram:main');
  await automations.run((await create('telegram')).automation_id);
  expect((await texts(ann, 1))[0]).toContain('Two new issues');
});

test('failures and notices reach the chat, and a standing notice only once', async () => {
  const { service, gateway, ann, bob, ask, texts, configOf } = await startChat('telegram', {
    agent_id: 'broken',
  });
  expect(await ask(ann, 'print')).toMatch(/^The run failed: .*out of paper/s);

  const mcp_servers = { wiki: { url: '${UNSET}' } };
  await gateway.writeConfig(configOf({ agent_id: 'echo' }, { mcp_servers }));
  for (const text of ['one', 'two']) service.say(bob, text);
  expect(await texts(bob, 3)).toEqual([expect.stringMatching(/^Note: .*wiki/), 'one', 'two']);

  await gateway.writeConfig(configOf({ workspace_dir: join(scratchDir(), 'gone') }));
  expect(await ask(ann, 'Go', { group: true, mention: true })).toContain('gone does not exist');
});

test('text for a chat loses its secret, and a file goes as it is', async () => {
  const { service, gateway, ann, drained } = await startChat('telegram');
  const text = `TOKEN=${service.token}`;
  const attachments = [{ name: 'bot.env', data: btoa(text) }];
  await gateway.client.channels.send({ chat: ann, text, attachments });
  await drained();
  const [message, { file }] = service.shown();
  expect([message.text, String(file.content)]).toEqual(['TOKEN=[redacted]', text]);
});

test('a message that never gets an answer is given up as unknown', async () => {
  const { service, gateway, ann, drained } = await startChat('telegram');
  service.failNext(...Array(5).fill(500));
  await gateway.client.channels.send({ chat: ann, text: 'cursed' });
  await gateway.client.channels.send({ chat: ann, text: 'next' });
  await drained();
  expect((await gateway.client.channels.deliveries()).deliveries).toMatchObject([
    { summary: 'next', status: 'sent' },
    { summary: 'cursed', status: 'unknown', unknown_attempts: 5 },
  ]);
});

test('failing accounts harm no other, and each shows its reason', async () => {
  const { service, gateway, ann, ask, until, configOf, clock } = await startChat('telegram');
  const [slack, closed] = [await new Slack(clock).start(), await new Slack(clock).start()];
  closed.server.close();
  const config = configOf();
  const telegram = (changes) => accountOn(service, { config: { ...service.config, ...changes } });
  Object.assign(config.channels.telegram.accounts, {
    twin: telegram(),
    revoked: telegram({ token: '7000:revoked-token' }),
    unset: telegram({ token: '${UNSET}' }),
    off: { ...telegram({ token: '${UNSET}' }), enabled: false },
  });
  const wrongAppToken = { config: { ...slack.config, app_token: 'xapp-wrong-token' } };
  const unreachable = { config: { ...closed.config, token: 'xoxb-other-token' } };
  config.channels.slack = { accounts: { wrongAppToken, unreachable } };
  await gateway.writeConfig(config);

  const states = async () => (await gateway.client.status()).channels;
  await until(async () => (await states()).every(({ state }) => state !== 'connecting'));
  const line = ({ name, state, last_error }) => `${name} ${state} ${last_error}`;
  expect((await states()).map(line)).toEqual([
    'api ready null',
    'telegram:main ready null',
    expect.stringMatching(/^telegram:twin failed .*telegram:main has the same token/),
    expect.stringMatching(/^telegram:revoked failed .*401.*@BotFather/),
    expect.stringMatching(/^telegram:unset failed .*UNSET is not set/),
    'telegram:off disabled null',
    'slack:wrongAppToken failed Slack answered invalid_auth. Check the app-level token.',
    'slack:unreachable retrying Slack could not be reached (ECONNREFUSED).',
  ]);
  expect(await ask(ann, 'unharmed')).toBe('unharmed');

  await gateway.writeConfig({});
  await until(async () => (await states()).length === 1 && !service.isListening);
});
