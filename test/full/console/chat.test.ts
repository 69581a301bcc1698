import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaceFile } from '../../../src/config/file.ts';
import { echo, spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun, wokenRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';
import { startRig } from '../support/rig.ts';
import { button, openConsole, useChromium, visit } from './browser.ts';
import { conversation, messageBox, say } from './talk.ts';

useChromium();

async function firstRun(gateway) {
  const thread = await waitUntil(async () => (await gateway.client.threads.list()).threads[0]);
  return wokenRun(gateway, thread.thread_id, 0);
}

test('a new thread takes a file, shows its calls, queues, withdraws and stops', async () => {
  const gateway = await startTestGateway();
  const page = await openConsole(gateway, 'threads');
  await page.getByLabel('Agent').selectOption('held');
  const bytes = Buffer.from([0, 255, 10, 13, 128]);
  await page.locator('input[type=file]').setInputFiles([
    { name: 'größe.bin', mimeType: 'application/octet-stream', buffer: bytes },
    { name: 'empty.txt', mimeType: 'text/plain', buffer: Buffer.alloc(0) },
  ]);
  await say(page, 'Look at these');
  const run = await firstRun(gateway);
  const files = JSON.parse(run.env.GARYX_ATTACHMENTS).map(({ path }) => readFileSync(path));
  expect(files).toEqual([bytes, Buffer.alloc(0)]);
  await conversation(page).getByText('größe.bin').waitFor();

  await callTool(run, 'schedule_followup', { delay_seconds: 3600, prompt: 'Look again' });
  await button(page, /garyx\.schedule_followup.*OK/).click();
  await button(page, 'As JSON').click();
  await expect
    .poll(() => conversation(page).locator('pre').allTextContents())
    .toEqual([
      expect.stringContaining('"delay_seconds": 3600'),
      expect.stringMatching(/follow-up|schedule/i),
    ]);

  await say(page, 'And another thing');
  await button(page, 'Withdraw').click();
  await conversation(page).getByText('Not run').waitFor();
  const statuses = async () => (await gateway.runs(run.threadId)).map(({ status }) => status);
  expect(await statuses()).toEqual(['running', 'interrupted']);
  await button(page, 'Stop').click();
  await expect.poll(statuses).toEqual(['interrupted', 'interrupted']);
  await button(page, 'Stop').waitFor({ state: 'detached' });
});

test('files are pasted and dropped, but not the picture that comes with copied text', async () => {
  const gateway = await startTestGateway();
  const thread = await gateway.newThread('held');
  const page = await openConsole(gateway, `threads/${thread}`);
  /** Gives whether the browser is left to do what it would. */
  const transfer = (box, { type, name, texts = [] }) => {
    const data = new DataTransfer();
    data.items.add(new File([name], name));
    for (const kind of texts) data.setData(kind, 'cells');
    const common = { bubbles: true, cancelable: true };
    return box.dispatchEvent(
      type === 'paste'
        ? new ClipboardEvent(type, { ...common, clipboardData: data })
        : new DragEvent(type, { ...common, dataTransfer: data }),
    );
  };
  const give = (details) => messageBox(page).evaluate(transfer, details);
  const fromSheet = { type: 'paste', name: 'cells.png', texts: ['text/html', 'text/plain'] };
  expect(await give(fromSheet)).toBe(true);
  expect(await give({ type: 'paste', name: 'pasted.txt' })).toBe(false);
  await button(page, 'Remove pasted.txt').waitFor();
  for (const type of ['dragover', 'drop'])
    expect(await give({ type, name: 'dropped.txt' })).toBe(false);
  await button(page, 'Remove dropped.txt').waitFor();

  await button(page, 'Send').click();
  const run = await wokenRun(gateway, thread, 0);
  const files = JSON.parse(run.env.GARYX_ATTACHMENTS).map(({ path }) => readFileSync(path, 'utf8'));
  expect(files).toEqual(['pasted.txt', 'dropped.txt']);
});

test('a reply is followed as it is written, until the reader scrolls up, however little', async () => {
  // It writes each file that appears, up to an empty one.
  const script =
    'n=0; while f="$TMPDIR/part$((n+=1))"; do until [ -e "$f" ]; do sleep 0.05; done; [ -s "$f" ] || exit 0; cat "$f"; done';
  const writer = { provider_type: 'command', command: 'sh', args: ['-c', script] };
  const gateway = await startTestGateway({ config: { agents: { writer } } });
  let parts = 0;
  const write = (text) => replaceFile(join(gateway.env.TMPDIR, `part${++parts}`), text);
  const page = await openConsole(gateway, `threads/${await gateway.newThread('writer')}`);
  const draft = page.locator('.ending .markdown');
  const gapToEnd = () =>
    conversation(page).evaluate((list) => list.scrollHeight - list.clientHeight - list.scrollTop);
  await say(page, 'Write');
  await button(page, 'Stop').waitFor();

  write(`${'A line.\n\n'.repeat(60)}Slow and **steady`);
  await draft.locator('strong').getByText('steady').waitFor();
  await expect.poll(gapToEnd).toBeLessThan(2);
  await conversation(page).hover();
  await page.mouse.wheel(0, -10);
  await button(page, 'Latest').waitFor();
  write('** wins\n\nthe race');
  await draft.getByText('the race').waitFor();
  await expect.poll(gapToEnd).toBeGreaterThan(10);

  await page.mouse.wheel(0, 500);
  await button(page, 'Latest').waitFor({ state: 'detached' });
  write('');
  await page.locator('.reply').getByText('the race').waitFor();
  expect(await draft.count()).toBe(0);
  await expect.poll(gapToEnd).toBeLessThan(2);
});

test('Claude Code waits for approval in the chat, and is steered meanwhile', async () => {
  const { gateway } = await startRig({ mcpServers: {} });
  const thread = await gateway.newThread('claude');
  const page = await openConsole(gateway, `threads/${thread}`);
  await say(page, 'SHELL mkdir made');
  await button(page, 'Allow once').waitFor();
  await messageBox(page).fill('and plums');
  await button(page, 'Steer').click();
  await expect.poll(() => messageBox(page).inputValue()).toBe('');
  await conversation(page).getByText('and plums').waitFor();
  await conversation(page).getByText('Joined').waitFor();
  await button(page, 'Allow once').click();
  await button(page, /^Bash mkdir made.*OK/).waitFor();
  await button(page, 'Stop').waitFor({ state: 'detached' });
  const [host, steered] = await gateway.runs(thread);
  expect(steered).toMatchObject({ prompt: 'and plums', joined_run_id: host.run_id });
  await expect.poll(() => page.locator('.ending').count()).toBe(1);

  await page.getByRole('link', { name: 'Timeline, 1 call' }).click();
  await button(page, /^Bash.*Allowed after.*OK/).waitFor();
  await page.getByRole('term').getByText('Tokens').waitFor();
});

test('a refused message keeps its text, and a command answers in place', async () => {
  const gateway = await startTestGateway({ config: { default_agent: 'held' } });
  const page = await openConsole(gateway, 'threads');
  await page.getByLabel('Workspace').fill('/no/such/folder');
  await messageBox(page).fill('Keep me');
  await button(page, 'Send').click();
  await page.getByRole('alert').getByText('/no/such/folder').waitFor();
  await page.reload();
  expect(await messageBox(page).inputValue()).toBe('Keep me');
  await page.getByLabel('Workspace').clear();

  await messageBox(page).fill('/foll');
  await page.getByRole('option', { name: '/followups' }).click();
  await page.keyboard.press('Enter');
  await button(page, 'Dismiss').waitFor();
  const [{ thread_id }] = (await gateway.client.threads.list()).threads;
  expect(await gateway.runs(thread_id)).toEqual([]);

  await button(page, 'Thread settings').click();
  await page.getByLabel('Title').fill('Renamed');
  await button(page, 'Save').click();
  await page.getByRole('heading', { name: 'Renamed' }).waitFor();
  await button(page, 'Thread settings').click();
  await button(page, 'Delete thread…').click();
  await button(page, 'Delete').click();
  await page.getByText('No threads yet').waitFor();
});

test('what happened while the page was cut off is filled in, once and in order', async () => {
  const gateway = await spawnTestGateway({ config: { agents: { echo } } });
  const thread = await gateway.newThread('echo');
  await gateway.ask(thread, 'one');
  const page = await openConsole(gateway, `threads/${thread}`);
  // Only rows near the screen are drawn, so all five turns must fit on it.
  await page.setViewportSize({ width: 1360, height: 2400 });
  await page.locator('.reply').getByText('one').waitFor();

  // The page is kept away until the new gateway has done some work without it.
  await page.route('**/api/**', (route) => route.abort());
  await gateway.kill();
  await page.getByText('Reconnecting').waitFor();
  await gateway.start();
  await gateway.ask(thread, 'two');
  await gateway.ask(thread, 'three');
  await page.unrouteAll();
  await page.getByText('Reconnecting').waitFor({ state: 'detached' });
  await say(page, 'four');
  await page.locator('.reply').getByText('four').waitFor();

  // A hidden tab gives its stream up, and catches up when it is shown.
  const setHidden = (value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
  };
  const streamClosed = page.waitForEvent('requestfailed', (request) =>
    request.url().includes('/events'),
  );
  await page.evaluate(setHidden, true);
  await streamClosed;
  await gateway.ask(thread, 'five');
  await page.evaluate(setHidden, false);

  const texts = (selector) => page.locator(selector).allTextContents();
  await expect.poll(() => texts('.reply')).toEqual(['one', 'two', 'three', 'four', 'five']);
  expect(await texts('.bubble')).toEqual(['one', 'two', 'three', 'four', 'five']);
});

test('a thread of 10,000 events draws only what is in view, and all of it can be reached', async () => {
  const gateway = await spawnTestGateway();
  const first = await holdRun(gateway, { text: 'Begin' });
  const { threadId } = first;
  await first.finish('The code word is quince.');
  const long = await holdRun(gateway, { threadId, text: 'Be busy' });
  const worker = async () => {
    for (let call = 0; call < 100; call++) await callTool(long, 'status');
  };
  await Promise.all(Array.from({ length: 50 }, worker));
  await long.finish();
  const last = await holdRun(gateway, { threadId, text: 'Once more' });
  await Promise.all(Array.from({ length: 120 }, () => callTool(last, 'status')));
  await last.finish('That was the last.');
  expect((await gateway.client.threads.get(threadId)).last_seq).toBeGreaterThan(10_000);

  const page = await openConsole(gateway, `threads/${threadId}`);
  const elementCount = () => page.locator('main *').count();
  const isInView = (text) =>
    conversation(page)
      .getByText(text)
      .evaluateAll((found) =>
        found.some((element) => {
          const { top, bottom } = element.getBoundingClientRect();
          return top > 0 && bottom < innerHeight;
        }),
      );
  await expect.poll(() => isInView('That was the last.')).toBe(true);

  await page.getByRole('link', { name: 'Timeline, 120 calls' }).waitFor();
  const height = () => conversation(page).evaluate((list) => list.scrollHeight);
  const heightAtFirst = await height();
  await conversation(page).press('Home');
  await expect.poll(height).toBeGreaterThan(heightAtFirst * 1.5);

  await page.getByRole('searchbox').fill('QUINCE');
  await page.getByRole('list', { name: 'Matches' }).getByRole('link').click();
  await expect.poll(() => isInView('The code word is quince.')).toBe(true);
  expect(await elementCount()).toBeLessThan(1500);

  // News does not pull a reader away from where they are.
  const next = await gateway.client.threads.send(threadId, { text: 'More' });
  await button(page, 'Stop').waitFor();
  await (await heldRun(gateway, next)).finish('One more.');
  await button(page, 'Stop').waitFor({ state: 'detached' });
  expect(await isInView('The code word is quince.')).toBe(true);
  await button(page, 'Latest').click();
  await expect.poll(() => isInView('One more.')).toBe(true);

  await visit(page, `threads/${threadId}/timeline/${long.runId}`);
  await page.reload();
  await button(page, 'garyx 5000').waitFor();
  expect(await elementCount()).toBeLessThan(1500);
});
