import { expect, test } from 'vitest';
import { openEditor } from '../../mcp/serve-support.ts';
import { startDesk } from '../../support/desk.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';
import { button, inspect, openConsole, PHONE, useChromium } from './browser.ts';

useChromium();

async function setUp() {
  const desk = { url: (await startDesk()).url, tools: { 'delete*': 'deny' } };
  const gateway = await startTestGateway({
    config: { default_agent: 'held', mcp_servers: { desk } },
  });
  return { gateway, run: await holdRun(gateway, { text: 'Tidy the wiki' }) };
}

const rows = (page) => page.getByRole('list', { name: 'Calls' }).getByRole('listitem');

test('one call among 300 is found by its arguments, and Back and a reload keep the place', async () => {
  const { gateway, run } = await setUp();
  await callTool(run, 'publish', { title: 'Trams of Zürich' }, 'desk');
  await callTool(run, 'delete_page', { title: 'Old' }, 'desk');
  for (let page = 0; page < 298; page++) await callTool(run, 'read', { page }, 'desk');
  const page = await openConsole(gateway, 'audit');
  await expect.poll(() => rows(page).count()).toBe(50);

  await page.getByRole('searchbox').pressSequentially('ZÜRICH publish');
  await page.getByLabel('Server').selectOption('desk');
  await button(page, /Trams of Zürich/).click();
  expect(await rows(page).count()).toBe(1);
  await page.getByRole('link', { name: 'Tidy the wiki' }).click();
  await page.getByRole('textbox', { name: 'Message' }).waitFor();
  await page.goBack();
  await page.reload();
  await page.getByRole('definition').getByText('Trams of Zürich').waitFor();
  expect(await page.getByRole('searchbox').inputValue()).toBe('ZÜRICH publish');

  await page.getByRole('searchbox').clear();
  await page.getByLabel('Outcome').selectOption('denied');
  await button(page, /Old.*Denied/).click();
  expect(await rows(page).count()).toBe(1);
  expect(await rows(page).textContent()).not.toContain('took');

  await page.getByLabel('Outcome').selectOption('');
  await button(page, 'Show more').click();
  await button(page, /page 220/).click();
  await page.reload();
  await page.getByRole('definition').getByText('220').waitFor();
});

test('the list holds still under the pointer, and takes its order back afterwards', async () => {
  const { gateway, run } = await setUp();
  await callTool(run, 'read', { name: 'earlier' }, 'desk');
  const page = await openConsole(gateway, 'audit');
  await rows(page).first().hover();
  await callTool(run, 'read', { name: 'later' }, 'desk');
  await button(page, /later/).waitFor();
  expect(await rows(page).first().textContent()).toContain('earlier');
  await page.mouse.move(0, 0);
  await expect.poll(() => rows(page).first().textContent()).toContain('later');
});

test("the rows of a deleted thread, of a poll and of a client's connection open too", async () => {
  const { gateway, run } = await setUp();
  await callTool(run, 'publish', { title: 'orphan' }, 'desk');
  await gateway.client.threads.delete(run.threadId);
  const watch = { server: 'desk', tool: 'read', arguments: { of: 'polled' }, every_seconds: 3600 };
  const schedule = { kind: 'watch', ...watch };
  await gateway.client.automations.create({ label: 'Watch', prompt: 'Look', schedule });
  await (await openEditor(gateway)).say('desk_peek', { from: 'editor' });

  const page = await openConsole(gateway, 'audit', PHONE);
  const notes = {
    orphan: 'A thread that is not available',
    polled: 'a poll for an automation',
    editor: 'from a client of garyx mcp serve',
  };
  for (const [argument, note] of Object.entries(notes)) {
    await button(page, new RegExp(argument)).click();
    await page.getByRole('definition').getByText(argument).waitFor();
    await inspect(page, `audit-${argument}`, note);
    expect(await page.getByRole('link', { name: 'Timeline' }).count()).toBe(0);
  }
});
