import { expect, test } from 'vitest';
import { startTestGateway } from '../../support/gateway.ts';
import { button, openConsole, useChromium, visit } from './browser.ts';

useChromium();

const hold = () => {};

test('the console loads and acts while the browser says that it is offline', async () => {
  const page = await openConsole(await startTestGateway());
  await page.evaluate(() => dispatchEvent(new Event('offline')));
  await visit(page, 'schedule');
  await page.getByText('No automations').waitFor();
  await visit(page, 'gateway');
  await button(page, 'Sign in another browser').click();
  await page.getByText('Works once').waitFor();
});

test('nothing that one session loaded is shown to the next', async () => {
  const gateway = await startTestGateway();
  const page = await openConsole(gateway, 'gateway');
  await page.getByText('Up for').waitFor();
  await button(page, 'Sign out').click();
  await page.getByLabel('Sign-in link').fill(gateway.token);
  await page.route('**/api/status', hold);
  await button(page, 'Sign in').click();
  await button(page, 'Sign out').waitFor();
  expect(await page.getByText('Up for').count()).toBe(0);
});

test('a failure shows after one request, and stays while the next is under way', async () => {
  const page = await openConsole(await startTestGateway());
  const requests = [];
  await page.route('**/api/automations?*', (route) => requests.push(route) === 1 && route.abort());
  await visit(page, 'schedule');
  await button(page, 'Try again').click();
  await expect.poll(() => requests.length).toBe(2);
  expect(await page.getByRole('alert').count()).toBe(1);
  await requests[1].continue();
  await page.getByText('No automations').waitFor();
});

test('a double click does a thing once', async () => {
  const gateway = await startTestGateway();
  const page = await openConsole(gateway, 'schedule');
  await button(page, 'New automation').click();
  await page.getByLabel('Name').fill('Triage');
  await page.getByLabel('Prompt').fill('List the failures');
  await button(page, 'Create').evaluate(async (create) => {
    create.click();
    // This lets React draw, but no answer can arrive.
    for (let turn = 0; turn < 10; turn++) await Promise.resolve();
    create.click();
  });
  await button(page, 'Run now').first().waitFor();
  expect((await gateway.client.automations.list()).automations).toHaveLength(1);
});

test('a long list shows more on request, and keeps that much when it is refreshed', async () => {
  const gateway = await startTestGateway();
  for (let count = 0; count < 101; count++) await gateway.client.threads.create();
  const page = await openConsole(gateway, 'threads');
  const shown = () => page.locator('.thread-links li').count();
  await expect.poll(shown).toBe(100);
  await button(page, 'Show more').click();
  await expect.poll(shown).toBe(101);
  expect(await button(page, 'Show more').count()).toBe(0);

  await gateway.client.threads.create();
  await page.evaluate(() => dispatchEvent(new Event('visibilitychange')));
  await expect.poll(shown).toBe(102);
});
