import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { accountOn, PNG, startChat } from '../../channels/support/rig.ts';
import { Telegram } from '../../channels/support/telegram.ts';
import { spawnTestGateway } from '../../support/gateway.ts';
import { wokenRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';
import { PATIENT, startTeam, usePostgres } from '../team/support.ts';

const postgres = usePostgres();

test.each([
  ['telegram', ['Build 412 passed', '(This may be a repeat.)\n\nBuild 412 passed']],
  ['discord', ['Build 412 passed']],
])(
  'killed just after %s took a scheduled reply, it runs nothing again',
  async (platform, copies) => {
    const rig = await startChat(platform, { launch: spawnTestGateway, agent_id: 'held' });
    const { service, gateway, ann, held, texts, drained } = rig;
    const chat = service.say(ann, 'Watch the build');
    const run = await held(chat);
    await callTool(run, 'schedule_followup', { delay_seconds: 1, prompt: 'Look' });
    await run.finish('I will');
    await texts(chat, 1);
    service.failNext('hang');
    await (await held(chat, 1)).finish('Build 412 passed');
    await texts(chat, 2);

    await gateway.kill();
    await gateway.start();
    await drained();
    expect(service.texts(chat)).toEqual(['I will', ...copies]);
    expect(await gateway.runs(run.threadId)).toHaveLength(2);
    const [delivery] = (await gateway.client.channels.deliveries()).deliveries;
    expect(delivery).toMatchObject({ status: 'sent', unknown_attempts: 1 });
    expect(await gateway.events(run.threadId, 'notice')).toMatchObject([
      { code: 'delivery_unknown' },
    ]);
  },
);

test('a crash loses no acknowledged message, and the chat hears of the run that it cut off', async () => {
  const rig = await startChat('telegram', { launch: spawnTestGateway, agent_id: 'held' });
  const { service, gateway, ann, held, until, texts } = rig;
  const run = await held(service.say(ann, 'long work'));
  const stuck = { name: 'notes.txt', content: Buffer.from('notes') };
  service.holdsFiles = true;
  service.say(ann, 'with a file', { files: [stuck] });
  await until(() => service.unconfirmed.length === 0);
  await gateway.kill();
  service.holdsFiles = false;
  await gateway.start();

  expect((await texts(ann, 1))[0]).toContain('The gateway went down during this run');
  await held(ann, 1);
  expect(await gateway.runs(run.threadId)).toMatchObject([
    { status: 'interrupted' },
    { prompt: 'with a file', attachments: [{ name: 'notes.txt' }] },
  ]);
});

test('one node holds the chat while another runs its thread', async () => {
  const service = await new Telegram().start();
  const { ann } = service.users;
  const accounts = { main: accountOn(service, { agent_id: 'held' }) };
  const { west } = await startTeam(await postgres.newDatabase(), {
    east: { ...PATIENT, channels: { telegram: { accounts } } },
    west: PATIENT,
  });
  const threadId = await west.newThread('held', { node_id: 'west' });
  service.say(ann, `/bindthread ${threadId}`);
  service.say(ann, 'Look', { files: [{ name: 'shot.png', content: PNG }] });
  const run = await wokenRun(west, threadId, 0);
  expect(readFileSync(JSON.parse(run.env.GARYX_ATTACHMENTS)[0].path)).toEqual(PNG);

  await callTool(run, 'status');
  await expect.poll(() => service.shown().at(-1)?.text).toBe('⏳ Working · 1 tool call done');
  await run.finish('From the west');
  await west.client.channels.send({ text: 'And a note' });
  await expect.poll(() => service.texts().slice(1)).toEqual(['From the west', 'And a note']);
  const { accounts: seen } = await west.client.channels.list();
  expect(seen).toMatchObject([{ name: 'telegram:main', state: 'ready' }]);
});

test('an account has one reader, which another node replaces when it stops or dies', async () => {
  const service = await new Telegram().start();
  const { ann } = service.users;
  const config = {
    channels: { telegram: { accounts: { main: accountOn(service, { agent_id: 'held' }) } } },
  };
  const url = await postgres.newDatabase();
  let pings = 0;
  const answers = async () => {
    service.say(ann, '/followups');
    pings++;
    await expect.poll(() => service.texts().length).toBe(pings);
  };

  // The time-out that counts is the holder's, not that of the node which came first.
  const { first } = await startTeam(url, { first: { ...config, ...PATIENT } });
  await answers();
  const { second } = await startTeam(url, { second: config });
  await answers();
  const accounts = async () => (await second.client.channels.list()).accounts;
  await expect.poll(accounts).toMatchObject([{ state: 'ready', last_error: null, unsent: 0 }]);

  await first.stop();
  await answers();
  await first.start();
  await second.kill();
  await answers();
  expect(service.texts()).toEqual(Array(4).fill('No follow-up is pending.'));
});

test("only an enabled platform's library is loaded", async () => {
  const folder = scratchDir();
  const env = { NODE_V8_COVERAGE: folder };
  const { gateway } = await startChat('slack', { launch: spawnTestGateway, env });
  await gateway.stop();
  const loaded = readdirSync(folder)
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')).result)
    .filter(({ url }) => url.startsWith('dist/'))
    .map(({ url }) => readFileSync(new URL(`../../../${url}`, import.meta.url), 'utf8'));
  const libraries = ['node_modules/@slack/', 'node_modules/grammy/', 'node_modules/@discordjs/'];
  const isLoaded = (library) => loaded.some((source) => source.includes(library));
  expect(libraries.map(isLoaded)).toEqual([true, false, false]);
});
