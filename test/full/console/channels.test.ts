import { expect, test } from 'vitest';
import { startChat } from '../../channels/support/rig.ts';
import { button, inspect, openConsole, PHONE, useChromium } from './browser.ts';

useChromium();

test('a stranger is paired from the console, and loses access again', async () => {
  const { gateway, ask, ann, bob, eve } = await startChat('telegram');
  await ask(ann, 'Good morning');
  const invitation = await ask(eve, 'Let me in');
  const page = await openConsole(gateway);
  await page.getByRole('link', { name: 'Channels 1' }).waitFor();
  await page.getByText(`User ${eve} asks for access`).waitFor();
  await page.getByRole('link', { name: 'Review' }).click();
  await page.getByText(`Let in by the config: ${ann} (owner), ${bob}`).waitFor();
  await inspect(page, 'pairing', `User ${eve}`);
  await inspect(await openConsole(gateway, 'channels', PHONE), 'pairing', `User ${eve}`);
  expect(invitation).toContain(await page.locator('article code').textContent());

  await button(page, 'Approve…').click();
  await button(page, 'Approve').click();
  await page.getByText('Paired', { exact: true }).waitFor();
  const paired = async () =>
    (await gateway.client.channels.pairings({ status: 'paired' })).pairings;
  expect(await paired()).toMatchObject([{ sender: eve, owner: false }]);

  await button(page, 'Revoke').click();
  await button(page.getByRole('dialog'), 'Revoke').click();
  await page.getByText('Nobody has asked for access').waitFor();
  expect(await paired()).toEqual([]);
});

test('a request that someone else refuses keeps its place under the pointer', async () => {
  const { gateway, ask, eve } = await startChat('telegram');
  await ask(eve, 'Let me in');
  await ask('4004', 'Me too');
  const page = await openConsole(gateway, 'channels');
  const requests = page.getByRole('region', { name: 'Pairing' }).locator('article');
  await button(requests.first(), 'Approve…').hover();
  const [first] = (await gateway.client.channels.pairings({ status: 'any' })).pairings;
  await gateway.client.channels.unpair(first.account, first.sender);
  await requests.first().and(page.locator('[inert]')).getByText(first.code).waitFor();
  await page.mouse.move(0, 0);
  await expect.poll(() => requests.count()).toBe(1);
});

test('the chats and the outbox add new rows at the end while the pointer is over them', async () => {
  const { gateway, ask, ann, bob } = await startChat('telegram');
  await ask(ann, 'Good morning');
  const page = await openConsole(gateway, 'channels');
  const firstOf = (name) => page.getByRole('table', { name }).locator('tbody tr').first();

  await firstOf('Chats').hover();
  await ask(bob, 'Good evening');
  await page.getByRole('table', { name: 'Chats' }).getByText(bob).waitFor();
  expect.soft(await firstOf('Chats').textContent()).toContain(ann);

  await firstOf('Outbox').hover();
  await gateway.client.channels.send({ chat: ann, text: 'A late word' });
  await page.getByText('A late word').waitFor();
  expect(await firstOf('Outbox').textContent()).not.toContain('A late word');
  await page.mouse.move(0, 0);
  await firstOf('Outbox').getByText('A late word').waitFor();
});
