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
