import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { startChat } from '../../channels/support/rig.ts';
import { middayZone, TestClock } from '../../support/clock.ts';
import { startDesk } from '../../support/desk.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { scratchDir } from '../../support/scratch.ts';
import { LONG_ID } from '../../support/tools.ts';
import { button, DESKTOP, inspect, openConsole, useChromium } from './browser.ts';

useChromium();

const broken = {
  provider_type: 'command',
  command: 'sh',
  args: ['-c', 'echo no paper >&2; exit 3'],
};
const TRIAGE = {
  label: 'Triage',
  prompt: 'List the failures',
  schedule: { kind: 'daily', time: '8:30' },
  timezone: 'Asia/Tokyo',
};

const failingTriage = () => ({ ...TRIAGE, agent_id: 'broken', timezone: middayZone() });

const start = (config = {}, clock?) =>
  startTestGateway({ clock, config: { default_agent: 'held', agents: { broken }, ...config } });
const first = async ({ client }) => (await client.automations.list()).automations[0];

async function beginNew(gateway, kind) {
  const page = await openConsole(gateway, 'schedule');
  await button(page, 'New automation').click();
  await page.getByLabel('Name').fill('Triage');
  await page.getByLabel('Prompt').fill('List the failures');
  await page.getByRole('radio', { name: kind }).check();
  return page;
}

async function submit(page, verb) {
  await button(page, verb).click();
  await page.getByLabel('Prompt').waitFor({ state: 'hidden' });
}

test("an edit shows its next three times before it is saved, and keeps another's change", async () => {
  const gateway = await start({}, new TestClock('2027-01-10T12:00:00Z'));
  const { automation_id } = await gateway.client.automations.create(TRIAGE);
  const page = await openConsole(gateway, 'schedule', { ...DESKTOP, timezoneId: 'Europe/Prague' });
  await button(page, 'Edit').click();
  for (const day of ['Mon', 'Wed', 'Thu', 'Fri', 'Sun'])
    await page.getByLabel(day, { exact: true }).uncheck();
  await page
    .getByRole('dialog')
    .getByText(/^Runs Tue,? 12 Jan.*8:30; then Sat,? 16 Jan.*8:30; then Tue,? 19 Jan.*8:30\.$/)
    .waitFor();
  expect((await first(gateway)).schedule).toEqual(TRIAGE.schedule);

  await gateway.client.automations.update(automation_id, { prompt: 'Changed elsewhere' });
  await submit(page, 'Save');
  await page.getByText('Tue, Sat at 08:30 (Asia/Tokyo)').waitFor();
  expect(await first(gateway)).toMatchObject({
    prompt: 'Changed elsewhere',
    agent_id: null,
    timezone: 'Asia/Tokyo',
    schedule: { kind: 'daily', time: '08:30', weekdays: ['tue', 'sat'] },
  });
});

test('a double click runs or pauses once, and a failure gives its reason', async () => {
  const gateway = await start();
  await gateway.client.automations.create(failingTriage());
  const page = await openConsole(gateway, 'schedule');
  const sent = [];
  page.on('request', (request) => request.method() === 'GET' || sent.push(request.method()));
  // The second half comes once the first has been answered and the page has changed.
  async function doubleClick(name, outcome) {
    await button(page, name).click();
    await page.getByText(outcome).waitFor();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  await doubleClick('Run now', /The last run failed.*no paper/);
  await doubleClick('Pause', 'Paused');
  await button(page, 'Edit').click();
  await page.getByRole('dialog').waitFor();
  expect(sent.slice(0, 2)).toEqual(['POST', 'PATCH']);
  expect(sent.filter((method) => method === 'PATCH')).toHaveLength(1);
  expect((await gateway.client.runs.list()).runs).toHaveLength(1);
  expect(await first(gateway)).toMatchObject({ paused: true });
});

test('Escape asks before it drops what was typed, and a blank name is named', async () => {
  const page = await beginNew(await start(), 'Daily');
  await page.getByLabel('Name').fill('   ');
  await button(page, 'Create').click();
  await page.getByText('Name cannot be blank.').waitFor();
  await page.keyboard.press('Escape');
  await page.getByText('Press Escape again').waitFor();
  expect(await page.getByLabel('Prompt').inputValue()).toBe('List the failures');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
});

test('a webhook gives its secret once, works, and has it replaced', async () => {
  const gateway = await start();
  const page = await beginNew(gateway, 'Webhook');
  await page.getByLabel('Only if').fill('action = opened\naction = reopened\ndraft = false');
  await submit(page, 'Create');
  await inspect(page, 'webhook-secret', 'shown this once');
  const shown = () => page.getByRole('dialog').locator('pre').allTextContents();
  const [url, secret] = await shown();
  const post = (token, action) =>
    fetch(url, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ action, draft: false }),
    });
  expect(await (await post(secret, 'closed')).json()).toMatchObject({ outcome: 'ignored' });
  expect(await (await post(secret, 'reopened')).json()).toMatchObject({ outcome: 'queued' });

  await button(page, 'Close').click();
  await button(page, 'New secret').click();
  await button(page, 'Replace').click();
  await page.getByText('shown this once').waitFor();
  expect((await post(secret, 'closed')).ok).toBe(false);
  expect((await post((await shown())[1], 'closed')).ok).toBe(true);
});

test('a watch is made and edited, and arguments that it cannot keep are refused', async () => {
  const gateway = await start({ mcp_servers: { desk: { url: (await startDesk()).url } } });
  const page = await beginNew(gateway, 'Watch');
  await page.getByLabel('Server').selectOption('desk');
  await page.getByLabel('Read-only tool').fill('read');
  await page.getByLabel('Arguments').fill('{id: 1}');
  await button(page, 'Create').click();
  await page.getByText('must be a JSON object').waitFor();
  await page.getByLabel('Arguments').fill(`{"id": ${LONG_ID}}`);
  await button(page, 'Create').click();
  await inspect(page, 'watch-form', 'too long to be kept exactly');
  await page.getByLabel('Arguments').fill(`{"id": "${LONG_ID}"}`);
  await submit(page, 'Create');

  await button(page, 'Edit').click();
  await page.getByLabel('Seconds between polls').fill('60');
  await submit(page, 'Save');
  await page.getByText('when desk.read changes, polled every 1 min').waitFor();
  expect((await first(gateway)).schedule.arguments).toEqual({ id: LONG_ID });
});

test('one form sets a worktree and a chat, and moves the automation to a thread', async () => {
  const { gateway, ask, ann, threadOf } = await startChat('telegram');
  await ask(ann, 'Good morning');
  const repo = scratchDir();
  const git = (...args) =>
    execFileSync('git', args, { cwd: repo, env: { PATH: process.env.PATH } });
  git('init', '-q');
  git('-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '--allow-empty', '-m', 'x');

  const page = await beginNew(gateway, 'Interval');
  await page.getByLabel('Agent').selectOption('echo');
  await page.getByLabel('Workspace').fill(repo);
  await page.getByLabel('new git worktree').check();
  await page.getByLabel('Report to').selectOption('telegram:main');
  await submit(page, 'Create');
  const reply_to = { account: 'telegram:main', chat: ann };
  expect(await first(gateway)).toMatchObject({ worktree: true, agent_id: 'echo', reply_to });

  await button(page, 'Edit').click();
  const thread_id = await threadOf(ann);
  await page.locator('select[name=thread]').selectOption(thread_id);
  await submit(page, 'Save');
  expect(await first(gateway)).toMatchObject({ worktree: false, thread_id, reply_to });
});

test("an automation's activity adds new rows at the end while the pointer is over it", async () => {
  const gateway = await start();
  const { automation_id } = await gateway.client.automations.create(failingTriage());
  const { run_id } = await gateway.client.automations.run(automation_id);
  await gateway.ended(run_id);
  const page = await openConsole(gateway, 'schedule');
  await page.getByText('Activity', { exact: true }).click();
  const links = page.getByRole('table', { name: 'Activity' }).getByRole('link');
  await links.first().hover();
  await gateway.client.automations.run(automation_id);
  await links.nth(1).waitFor();
  expect(await links.first().getAttribute('href')).toContain(run_id);
});
