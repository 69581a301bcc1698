import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { RawJson } from '../../../src/base/raw-json.ts';
import { startDesk } from '../../support/desk.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { callTool } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';
import { button, DESKTOP, inspect, openConsole, PHONE, useChromium } from './browser.ts';

useChromium();

const script = (path) => ({
  command: process.execPath,
  args: [fileURLToPath(new URL(path, import.meta.url))],
  env: { PACE: '0' },
});

async function setUp() {
  const desk = await startDesk();
  const mcp_servers = {
    desk: { url: desk.url, tools: { publish: 'ask' } },
    ci: script('ci-server.mjs'),
    tables: script('../support/asking-server.mjs'),
  };
  const small = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT] };
  const gateway = await startTestGateway({ config: { mcp_servers, agents: { small } } });
  const run = await holdRun(gateway, { text: 'Publish the pages' });
  const pending = async () => (await gateway.client.approvals.list()).approvals;

  /** Resolves once the call waits. */
  async function waitingOn(call) {
    const count = (await pending()).length;
    const result = call().catch(() => {});
    const { approval_id } = await waitUntil(async () => (await pending())[count]);
    return { id: approval_id, result };
  }
  const ask = (args) => waitingOn(() => callTool(run, 'publish', args, 'desk'));
  return { desk, gateway, ask, waitingOn, pending };
}

const card = (page, text) => page.getByRole('article').filter({ hasText: text });

test.for([
  ['approvals', DESKTOP],
  ['overview', PHONE],
])(
  'in %s, a call that another answers keeps its place, so no click reaches the next',
  async ([view, device]) => {
    const { desk, gateway, ask, pending } = await setUp();
    const [first, second] = [await ask({ page: 'alpha' }), await ask({ page: 'beta' })];
    const page = await openConsole(gateway, view, device);
    const allow = (name) => button(card(page, name), 'Allow once').boundingBox();
    const [aimedAt, below] = [await allow('alpha'), await allow('beta')];

    await gateway.client.approvals.answer(first.id, { decision: 'deny', reason: 'Not yet' });
    await card(page, 'alpha').getByText('Denied by admin: Not yet').waitFor();
    const third = await ask({ page: 'gamma' });
    await card(page, 'gamma').waitFor();
    expect(await allow('beta')).toEqual(below);

    await page.mouse.click(aimedAt.x + 10, aimedAt.y + 10);
    await button(card(page, 'gamma'), 'Allow once').click();
    await third.result;
    expect(await pending()).toMatchObject([{ approval_id: second.id }]);
    expect(desk.calls).toEqual([['publish', { page: 'gamma' }]]);
  },
);

test('a denial that loses to an allow says so, and goes on saying it', async () => {
  const { gateway, ask } = await setUp();
  const { id } = await ask({ page: 'alpha' });
  const page = await openConsole(gateway, 'approvals');
  await page.route('**/api/approvals/*', async (route) => {
    if (route.request().method() === 'POST') await gateway.client.approvals.answer(id, 'allow');
    await route.continue();
  });
  await button(page, 'Deny').click();
  await page.getByRole('heading', { name: 'Earlier' }).waitFor();
  await ask({ page: 'beta' });
  await card(page, 'beta').waitFor();
  await card(page, 'alpha').getByText('Your answer came too late. Allowed by admin').waitFor();
});

test('arguments read as fields with edits as diffs, and a reason reaches the agent', async () => {
  const { gateway, ask } = await setUp();
  const content = Array.from({ length: 60 }, (_, line) => `line ${line}`).join('\n');
  const edits = [{ oldText: 'same\nsum(lines)', newText: 'same\nround(sum(lines))' }];
  const { result } = await ask({ content, edits, path: 'src/cart.ts', force: true, note: 'true' });
  const page = await openConsole(gateway, 'approvals');
  await inspect(page, 'approval-fields', 'src/cart.ts');

  expect(await page.getByRole('term').allTextContents()).toEqual([
    'path',
    'force',
    'note',
    'content (60 lines)',
    'edits',
    'oldText → newText',
  ]);
  expect(await page.locator('.literal').allTextContents()).toEqual(['true']);
  expect(await page.locator('dd > pre').first().textContent()).toBe(content);
  expect(await page.locator('.difference').textContent()).toBe(
    '  same\n- sum(lines)\n+ round(sum(lines))\n',
  );

  await page.getByLabel('Reason').fill('Write a test first');
  await page.keyboard.press('Enter');
  expect(JSON.stringify(await result)).toContain('Their reason: Write a test first');

  await page.reload();
  await button(page, /desk.publish.*src\/cart.ts.*Denied/).click();
  await page.getByText('Denied by admin: Write a test first').waitFor();
  await page.getByRole('link', { name: 'Publish the pages' }).waitFor();
});

test('a key such as __proto__ is shown like any other', async () => {
  const { gateway, ask } = await setUp();
  await ask(new RawJson('{"page":1,"__proto__":{"admin":true}}'));
  const page = await openConsole(gateway, 'approvals');
  await page.getByText('{"admin":true}').waitFor();
});

test('"for this thread" is listed, and can be taken back', async () => {
  const { gateway, ask } = await setUp();
  const { result } = await ask({ page: 'alpha' });
  const page = await openConsole(gateway, 'approvals');
  await button(page, 'Allow for this thread').click();
  await result;
  await button(page, 'Take back').click();
  await button(page.getByRole('dialog'), 'Take back').click();
  await page.getByText('Allowed for a whole thread').waitFor({ state: 'hidden' });
  await ask({ page: 'beta' });
  await button(card(page, 'beta'), 'Allow once').waitFor();
});

test('a question takes one click, and a form is checked before it is taken', async () => {
  const { gateway, waitingOn } = await setUp();
  const resultOf = async (tool) => {
    const { thread_id } = await gateway.ask(await gateway.newThread('small'), `call ${tool}`);
    return (await gateway.events(thread_id, 'tool_ended'))[0].result;
  };
  const region = await waitingOn(() => resultOf('ci pick_region'));
  const table = await waitingOn(() => resultOf('tables book'));
  const page = await openConsole(gateway, 'approvals');
  await inspect(page, 'questions', 'Which table?');
  await inspect(await openConsole(gateway, 'approvals', PHONE), 'questions', 'Which table?');
  await button(page, 'Virginia').click();
  expect(await region.result).toBe('Virginia');
  await card(page, 'ci asks').getByText('Answered by admin').waitFor();

  await button(page, 'cellar').click();
  await page.getByLabel('Your answer').fill('many');
  await button(page, 'Send answers').click();
  await page.getByRole('alert').getByText('must be a whole number').waitFor();
  await page.getByLabel('Your answer').fill('4');
  await button(page, 'Send answers').click();
  expect(await table.result).toMatch(/room\W+cellar\W+guests\W+4/);
});
