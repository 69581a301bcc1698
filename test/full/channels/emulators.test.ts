// Others' readings of two platforms, as a check on our own stand-ins.

import { createServer } from 'node:http';
import { createEmulator } from 'emulate';
import { TelegramServer } from 'telegram-test-api/lib/telegramServer.js';
import { expect, test } from 'vitest';
import { freePort } from '../../support/free-port.mjs';
import { echo, spawnTestGateway } from '../../support/gateway.ts';
import { listening } from '../../support/listening.ts';
import { cleanUpLater } from '../../support/scratch.ts';

const agents = { echo };

test('telegram-test-api: a message is answered', async () => {
  const emulator = new TelegramServer();
  const port = await listening(createServer(emulator.webServer));
  const config = { token: '1:emulated-token', api_base: `http://127.0.0.1:${port}` };
  emulator.config.apiURL = config.api_base;
  const main = { agent_id: 'echo', allow_from: ['1'], streaming: false, config };
  await spawnTestGateway({ config: { agents, channels: { telegram: { accounts: { main } } } } });

  const user = emulator.getClient(config.token, { userId: 1, chatId: 1 });
  await user.sendMessage(user.makeMessage('**3 failed** as a < b'));
  await expect
    .poll(() => emulator.storage.botMessages.map(({ message }) => message))
    .toMatchObject([{ chat_id: '1', text: '<b>3 failed</b> as a &lt; b', parse_mode: 'HTML' }]);
});

test('emulate: text and a file reach a Slack channel, though it has no Socket Mode', async () => {
  const port = await freePort();
  const baseUrl = `http://127.0.0.1:${port}`;
  const emulator = await createEmulator({ service: 'slack', port, hostname: '127.0.0.1', baseUrl });
  cleanUpLater(() => emulator.close());
  const token = 'test_token_admin';
  const slack = async (method, fields) => {
    const request = {
      headers: { authorization: `Bearer ${token}` },
      body: new URLSearchParams(fields),
    };
    return (await fetch(`${baseUrl}/api/${method}`, { method: 'POST', ...request })).json();
  };
  const main = { config: { token, app_token: 'xapp-emulated', api_base: `${baseUrl}/api` } };
  const { client } = await spawnTestGateway({
    config: { channels: { slack: { accounts: { main } } } },
  });

  const [{ id: channel }] = (await slack('conversations.list')).channels;
  const attachments = [{ name: 'notes.txt', data: btoa('notes') }];
  await client.channels.send({ chat: channel, text: '**Done** <!channel>', attachments });
  await expect
    .poll(async () => (await client.channels.deliveries()).deliveries)
    .toMatchObject([{ status: 'sent' }, { status: 'sent' }]);
  expect((await slack('conversations.history', { channel })).messages.slice(0, 2)).toMatchObject([
    { files: [{ name: 'notes.txt' }] },
    { blocks: [{ type: 'markdown', text: '**Done** &lt;!channel>' }] },
  ]);
});
