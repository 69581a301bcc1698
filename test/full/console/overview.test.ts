import { expect, test } from 'vitest';
import { middayZone } from '../../support/clock.ts';
import { startDesk } from '../../support/desk.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { callTool } from '../../support/tools.ts';
import { button, inspect, openConsole, PHONE, useChromium, visit } from './browser.ts';

useChromium();

const agents = {
  echo,
  broken: { provider_type: 'command', command: 'sh', args: ['-c', 'echo no paper >&2; exit 3'] },
  small: { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit: 'wait' },
};

async function setUp() {
  const desk = { url: (await startDesk()).url, tools: { publish: 'ask' } };
  const gateway = await startTestGateway({ config: { agents, mcp_servers: { desk } } });
  const ask = async (agent, text) => gateway.ask(await gateway.newThread(agent), text);
  return { gateway, ask };
}

const section = (page, name) => page.getByRole('region', { name });
const titled = (page, title) => expect.poll(() => page.title()).toBe(title);

test('it follows the gateway without polling, and every title counts what waits', async () => {
  const { gateway, ask } = await setUp();
  const page = await openConsole(gateway);
  // Polls are intervals. With those gone, only news can change the page.
  await page.addInitScript(() => {
    window.setInterval = () => 0;
  });
  await page.reload();
  await inspect(page, 'overview-empty', 'Nothing needs you');

  await ask('echo', 'Sort the inbox');
  await section(page, 'Runs').getByText('Completed').waitFor();
  const call = callTool(await holdRun(gateway), 'publish', {}, 'desk');
  await titled(page, '(1) Overview · Garyx');
  await section(page, 'Runs').getByText('Waits for approval').waitFor();
  await visit(page, 'usage');
  await ask('broken', 'Print');
  await titled(page, '(2) Usage · Garyx');

  await visit(page, 'overview');
  await button(page, 'Allow once').click();
  await call;
  await titled(page, '(1) Overview · Garyx');

  await gateway.restart();
  await ask('echo', 'After the restart');
  await page.getByRole('link', { name: 'After the restart' }).waitFor();
});

test('a hidden tab still counts', async () => {
  const { gateway, ask } = await setUp();
  const page = await openConsole(gateway, 'schedule');
  await page.getByText('No automations').waitFor();
  await page.evaluate(() => {
    Object.defineProperties(document, {
      hidden: { value: true },
      visibilityState: { value: 'hidden' },
    });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
  });
  await ask('broken', 'Print');
  await titled(page, '(1) Schedule · Garyx');
});

test('a repeated failure needs a person once, and a parked run outlasts being seen', async () => {
  const { gateway, ask } = await setUp();
  const { thread_id } = await ask('broken', 'Print the report');
  await gateway.ask(thread_id, 'Again');
  await ask('small', 'limit');
  await ask('small', 'refuse 401');
  const page = await openConsole(gateway);
  const needs = section(page, 'Needs you');
  await needs.getByText(/In 2 runs, last at .*no paper/).waitFor();
  expect(await needs.getByRole('heading', { level: 3 }).allTextContents()).toEqual([
    'small has lost its login',
    'Failed: Print the report',
    'Waits out a limit: limit',
  ]);

  await button(page, 'Mark as seen').click();
  await page.getByText('No runs since').waitFor();
  await page.reload();
  await needs.getByText('It goes on by itself at').waitFor();
  await titled(page, '(1) Overview · Garyx');
  await page.getByRole('radio', { name: '24 hours' }).check();
  await expect.poll(() => section(page, 'Runs').getByRole('listitem').count()).toBe(4);
});

test('coming straight back is the same look, and a later one starts where that ended', async () => {
  const { gateway, ask } = await setUp();
  await ask('echo', 'Evening work');
  const page = await openConsole(gateway);
  await page.getByRole('link', { name: 'Evening work' }).click();
  await page.getByRole('textbox', { name: 'Message' }).waitFor();
  await page.goBack();
  await section(page, 'Runs').getByRole('link', { name: 'Evening work' }).waitFor();

  await visit(page, 'schedule');
  await page.getByText('No automations').waitFor();
  await ask('echo', 'Night work');
  await page.clock.setFixedTime(Date.now() + 8 * 3_600_000);
  await visit(page, 'overview');
  await expect.poll(() => page.locator('.run-title').allTextContents()).toEqual(['Night work']);
});

test('on a phone every view is reached from the bar, and no control is under 44 pixels high', async () => {
  const { gateway } = await setUp();
  callTool(await holdRun(gateway), 'publish', { page: 1 }, 'desk').catch(() => {});
  const schedule = { kind: 'daily', time: '08:30' };
  await gateway.client.automations.create({
    label: 'Triage',
    prompt: 'Look',
    schedule,
    timezone: middayZone(),
  });
  const page = await openConsole(gateway, '', PHONE);
  const tooSmall = () =>
    page
      .locator('button, select, summary, .button, .segments label, nav a')
      .evaluateAll((all) =>
        all
          .filter(({ offsetHeight }) => offsetHeight > 0 && offsetHeight < 44)
          .map((one) => one.outerHTML),
      );
  const views = { Overview: 'Allow once', Schedule: 'Triage', Servers: 'Check', Gateway: 'Reload' };
  for (const [name, text] of Object.entries(views)) {
    const link = page.getByRole('navigation').getByRole('link', { name });
    if (!(await link.isVisible())) await button(page, 'More').tap();
    await link.tap();
    await page.getByText(text, { exact: true }).waitFor();
    expect(await tooSmall()).toEqual([]);
  }
});
