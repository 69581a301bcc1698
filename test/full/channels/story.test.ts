import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Telegram } from '../../channels/support/telegram.ts';
import { spawnTestGateway } from '../../support/gateway.ts';
import { startRig } from '../support/rig.ts';

test('a Telegram message reaches Claude Code, and its follow-up comes back to that chat', async () => {
  const telegram = await new Telegram().start();
  const { ann } = telegram.users;
  const env = { BOT_TOKEN: telegram.token };
  const { gateway, processOf } = await startRig({ launch: spawnTestGateway, mcpServers: {}, env });
  const config = { ...telegram.config, token: '${BOT_TOKEN}' };
  await gateway.writeConfig({
    ...JSON.parse(readFileSync(gateway.home.config, 'utf8')),
    channels: { telegram: { accounts: { main: { agent_id: 'claude', owners: [ann], config } } } },
  });
  const reply = async (index) => {
    await expect.poll(() => telegram.texts(ann)[index]).toBeDefined();
    return telegram.texts(ann)[index];
  };

  telegram.say(ann, 'The code word is quince.');
  expect(await reply(0)).toBe('ECHO The code word is quince.');
  const [{ thread_id }] = (await gateway.client.channels.bindings()).bindings;
  expect(JSON.stringify(processOf(thread_id))).not.toContain(telegram.token);

  telegram.say(ann, 'SHELL mkdir approved');
  const question = () => telegram.shown(ann).find(({ buttons }) => buttons.length > 0);
  await expect.poll(question).toMatchObject({ text: expect.stringContaining('mkdir approved') });
  telegram.press(ann, question(), 'Allow once');
  expect(await reply(2)).toContain('RESULT');
  const { workspace_dir } = await gateway.client.threads.get(thread_id);
  expect(readdirSync(workspace_dir)).toContain('approved');

  const followup = { delay_seconds: 3, prompt: 'HISTORY', reason: 'Look at build 412 again' };
  telegram.say(ann, `CALL garyx schedule_followup ${JSON.stringify(followup)}`);
  expect(await reply(3)).toContain('followup::');
  expect(await reply(4)).toMatch(/^HISTORY .*The code word is quince/);

  const origins = (await gateway.runs(thread_id)).map(({ origin }) => origin);
  expect(origins).toEqual(['message', 'message', 'message', 'followup']);
  // It remembered from its own session, not from a recap.
  expect(await gateway.events(thread_id, 'notice')).toEqual([]);
  expect(telegram).toMatchObject({ violations: [], throttled: 0 });
});
