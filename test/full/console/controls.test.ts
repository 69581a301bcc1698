import { expect, test } from 'vitest';
import { startDesk } from '../../support/desk.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun, wokenRun } from '../../support/held-run.ts';
import { callTool, LONG_ID, WITH_LONG_ID } from '../../support/tools.ts';
import { button, openConsole, useChromium } from './browser.ts';

useChromium();

async function startWithDesk() {
  const desk = await startDesk();
  const mcp_servers = { desk: { url: desk.url, tools: { publish: 'ask' } } };
  return {
    desk,
    gateway: await startTestGateway({ config: { default_agent: 'held', mcp_servers } }),
  };
}

/** Presses `key` until `target` has the focus, and then Enter. */
async function reach(page, target, key = 'Tab') {
  await target.waitFor();
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) {
      return page.keyboard.press('Enter');
    }
    await page.keyboard.press(key);
  }
  throw new Error(`The keyboard cannot reach ${target}`);
}

test('a message, an approval, the timeline, a dialog and search all work by keyboard', async () => {
  const { desk, gateway } = await startWithDesk();
  const thread = await gateway.newThread('held');
  const page = await openConsole(gateway, `threads/${thread}`);
  await page.getByText('No messages yet').waitFor();
  await page.keyboard.type('Publish');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('the page\n');
  const run = await wokenRun(gateway, thread, 0);
  expect(run.prompt).toBe('Publish\nthe page');
  // Once the send is confirmed the conversation is drawn anew, which would take the focus from it.
  await expect.poll(() => page.getByRole('textbox', { name: 'Message' }).inputValue()).toBe('');

  const call = callTool(run, 'publish', { page: 1 }, 'desk');
  await reach(page, button(page, 'Allow once'), 'Shift+Tab');
  await call;
  expect(desk.calls).toEqual([['publish', { page: 1 }]]);

  await reach(page, page.getByRole('link', { name: 'Timeline', exact: true }), 'Shift+Tab');
  await reach(page, button(page, /^desk\.\s?publish.*Allowed after/));
  await page.getByText('Allowed by admin after').waitFor();

  await reach(page, button(page, 'Thread settings'), 'Shift+Tab');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.press('Escape');
  await expect
    .poll(() => page.locator(':focus').getAttribute('aria-label'))
    .toBe('Thread settings');

  await page.keyboard.press('Control+k');
  await page.keyboard.type('publish');
  await reach(page, page.getByRole('list', { name: 'Matches' }).getByRole('link'));
  await page.locator('.sought').getByText('the page').waitFor();
});

test('an approval and its call show every digit of an id, live and when loaded', async () => {
  const { gateway } = await startWithDesk();
  const run = await holdRun(gateway);
  const page = await openConsole(gateway, `threads/${run.threadId}/timeline`);
  await page.getByText('No tool calls in this run').waitFor();
  const call = callTool(run, 'publish', WITH_LONG_ID, 'desk');
  await page.getByText(`id ${LONG_ID}`).first().waitFor();
  await page.getByRole('definition').getByText(LONG_ID).waitFor();

  await page.getByRole('link', { name: /^Approvals/ }).click();
  await page.reload();
  await button(page, 'As JSON').click();
  await page.getByText(`"id": ${LONG_ID}`).waitFor();
  await button(page, 'Deny').click();
  await call;
});

test('the timeline follows a run live, and draws each wait on the call that waited', async () => {
  const { desk, gateway } = await startWithDesk();
  const run = await holdRun(gateway);
  const page = await openConsole(gateway, `threads/${run.threadId}/timeline`);
  await page.getByText('No tool calls in this run').waitFor();
  const lane = (text) => page.locator('.call-lane').filter({ hasText: text });
  const publish = (name) => callTool(run, 'publish', { name }, 'desk');

  await callTool(run, 'status');
  const calls = [publish('alpha'), publish('beta')];
  await button(lane('beta'), 'Deny').click();
  await lane('beta').getByText('Denied after').waitFor();
  await button(lane('alpha'), 'Allow for this thread').click();
  await Promise.all(calls);
  await publish('gamma');
  await lane('gamma').getByText('Allowed earlier, for the thread').waitFor();
  await run.finish();
  await page.getByText('Completed').waitFor();
  expect(desk.calls.map(([, { name }]) => name)).toEqual(['alpha', 'gamma']);

  const box = (name, kind) => lane(name).locator(`[data-kind=${kind}]`).boundingBox();
  const [wait, work, refused] = await Promise.all([
    box('alpha', 'waiting'),
    box('alpha', 'working'),
    box('beta', 'waiting'),
  ]);
  expect(work.x).toBeCloseTo(wait.x + wait.width, 0);
  expect(refused.x + refused.width).toBeLessThan(work.x);
  expect(await lane('beta').locator('[data-kind=working]').count()).toBe(0);

  await page.setViewportSize({ width: 1200, height: 750 });
  const isInTrack = (note) => {
    const [own, track] = [note, note.parentElement].map((one) => one.getBoundingClientRect());
    return own.left >= track.left && own.right <= track.right;
  };
  for (const name of ['alpha', 'beta', 'gamma']) {
    expect(await lane(name).locator('.bar-note').evaluate(isInTrack), name).toBe(true);
  }

  await button(page, 'garyx 1').click();
  await expect.poll(() => page.locator('.call-lane').count()).toBe(1);
  await (await holdRun(gateway, { threadId: run.threadId, text: 'Second' })).finish();
  await page.getByRole('heading', { name: 'Second' }).waitFor();
  await button(page, 'Previous run').click();
  await lane('gamma').waitFor();
});

test('a sooner follow-up does not take the place of the one under the pointer', async () => {
  const { gateway } = await startWithDesk();
  const schedule = async (prompt, delay_seconds) =>
    callTool(await holdRun(gateway), 'schedule_followup', { delay_seconds, prompt });
  await schedule('Later', 3000);
  const page = await openConsole(gateway, 'schedule');
  const names = () => page.getByRole('article').getByRole('heading').allTextContents();
  await button(page, 'Cancel').hover();
  await schedule('Sooner', 600);
  await expect.poll(names).toEqual(['Later', 'Sooner']);
  await page.mouse.move(0, 0);
  await expect.poll(names).toEqual(['Sooner', 'Later']);
});

test('follow-ups are cancelled, and automations made, run, paused and deleted', async () => {
  const { gateway } = await startWithDesk();
  const run = await holdRun(gateway);
  await callTool(run, 'schedule_followup', { delay_seconds: 3000, prompt: 'Look again' });
  const page = await openConsole(gateway, 'schedule');
  const countdown = page.getByText(/^in \d+ min/);
  const before = await countdown.textContent();
  await expect.poll(() => countdown.textContent()).not.toBe(before);
  await button(page, 'Cancel').click();
  await button(page, 'Cancel it').click();
  await page.getByText('No follow-ups are pending').waitFor();

  await button(page, 'New automation').click();
  await page.getByLabel('Name').fill('Triage');
  await page.getByLabel('Prompt').fill('List the failures');
  await page.getByRole('radio', { name: 'Cron' }).check();
  await page.getByLabel('Expression').fill('whenever');
  await button(page, 'Create').click();
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.getByLabel('Expression').fill('30 8 29 2 *');
  await button(page, 'Create').click();
  await button(page, 'Run now').click();
  await page.getByText('By hand').waitFor();
  await button(page, 'Pause').click();
  await page.getByText('Paused').waitFor();
  expect((await gateway.client.automations.list()).automations).toMatchObject([
    { label: 'Triage', paused: true, agent_id: 'held', schedule: { expression: '30 8 29 2 *' } },
  ]);
  await button(page, 'Delete').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.getByText('No automations').waitFor();
});
