import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replaceFile } from '../../../src/config/file.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { holdRun, wokenRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';
import { button, inspect, openConsole, useChromium, visit } from './browser.ts';
import { conversation, messageBox } from './talk.ts';

useChromium();

const textFile = (name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(name) });
const callMany = (run, length) =>
  Promise.all(Array.from({ length }, () => callTool(run, 'status')));

test("what is queued, and a run's count of calls, do not depend on the first page of events", async () => {
  const gateway = await startTestGateway();
  const run = await holdRun(gateway);
  await gateway.client.threads.send(run.threadId, { text: 'Queued early' });
  await callMany(run, 130);
  const page = await openConsole(gateway, `threads/${run.threadId}`);
  await button(page, 'Withdraw').waitFor();
  await conversation(page).getByText('Queued early').waitFor();
  await page.getByRole('link', { name: 'Timeline, 130 calls' }).waitFor();

  await run.finish();
  const next = await wokenRun(gateway, run.threadId);
  await callMany(next, 110);
  await next.finish();
  await page.reload();
  await page.getByRole('link', { name: 'Timeline, 110 calls' }).waitFor();
});

test('a double click on Stop stops the run that was on screen, and not the next', async () => {
  const gateway = await startTestGateway();
  const { threadId } = await holdRun(gateway);
  await gateway.client.threads.send(threadId, { text: 'Next' });
  const page = await openConsole(gateway, `threads/${threadId}`);
  await button(page, 'Stop').click();
  const next = await wokenRun(gateway, threadId);
  await button(page, 'Withdraw').waitFor({ state: 'detached' });
  await page.locator('[aria-busy=false]', { hasText: 'Stop' }).waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await callTool(next, 'status');
  await page.getByRole('link', { name: 'Timeline, 1 call' }).waitFor();
  expect(await next.finish()).toMatchObject({ status: 'completed' });
});

test('an unsent message is kept whole across views, and a reload says which files it dropped', async () => {
  const gateway = await startTestGateway();
  const page = await openConsole(gateway, 'threads/new');
  const folder = scratchDir();
  await page.getByLabel('Agent').selectOption('held');
  await page.getByLabel('Workspace').fill(folder);
  await messageBox(page).fill('First');
  await page.locator('input[type=file]').setInputFiles(textFile('plan.txt'));
  await visit(page, 'usage');
  await messageBox(page).waitFor({ state: 'detached' });
  await visit(page, 'threads/new');
  await button(page, 'Remove plan.txt').waitFor();

  await page.reload();
  await inspect(page, 'unsent', 'The reload dropped plan.txt');
  expect(await button(page, 'Send').isDisabled()).toBe(true);
  await button(page, 'Go on without').click();
  await button(page, 'Send').click();
  await button(page, 'Stop').waitFor();
  const { threads } = await gateway.client.threads.list();
  expect(threads).toMatchObject([{ title: 'First', agent_id: 'held', workspace_dir: folder }]);

  await page.locator('input[type=file]').setInputFiles(textFile('log.txt'));
  await page.getByRole('link', { name: 'Timeline', exact: true }).first().click();
  await page.getByRole('link', { name: 'Chat', exact: true }).click();
  await button(page, 'Send').click();
  await button(page, 'Withdraw').waitFor();
  expect((await gateway.runs(threads[0].thread_id))[1].attachments).toMatchObject([
    { name: 'log.txt' },
  ]);

  await messageBox(page).fill('Not for the next person');
  await visit(page, 'gateway');
  await page.reload();
  const kept = () => page.evaluate(() => JSON.stringify(sessionStorage));
  expect(await kept()).toContain('Not for the next person');
  await button(page, 'Sign out').click();
  await expect.poll(kept).not.toContain('Not for the next person');
});

test('an old thread that is used comes first, but not while the pointer is on the list', async () => {
  const gateway = await startTestGateway({ config: { agents: { echo } } });
  const ids = [];
  for (let n = 0; n < 150; n++) ids.push(await gateway.newThread('echo', { title: `Number ${n}` }));
  await gateway.ask(ids[0], 'Back again');
  const page = await openConsole(gateway, 'threads');
  const titles = page.locator('.thread-links strong');
  await expect.poll(() => titles.first().textContent()).toBe('Number 0');

  await titles.first().hover();
  await gateway.ask(ids[1], 'Me too');
  await page.getByText('Number 1', { exact: true }).waitFor();
  expect(await titles.first().textContent()).toBe('Number 0');
  await messageBox(page).hover();
  await expect.poll(() => titles.first().textContent()).toBe('Number 1');
});

test('a search finds titles, files and words without their accents, and lands on the word', async () => {
  const gateway = await startTestGateway();
  const threadId = await gateway.newThread('held', { title: 'Café offsite' });
  const attachments = [{ name: 'budget-2027.csv', data: '' }];
  await gateway.client.threads.send(threadId, { text: 'Plan it', attachments });
  const filler = 'A paragraph of planning.\n\n'.repeat(150);
  await (await wokenRun(gateway, threadId, 0)).finish(
    `${filler}${filler}Meet in **Zürich**.\n\n${filler}`,
  );
  const page = await openConsole(gateway, 'threads');
  const marks = () => page.locator('.thread-links mark').allTextContents();
  for (const [words, marked] of [
    ['cafe', 'Café'],
    ['budget-2027', 'budget-2027'],
    ['"meet in"', 'Meet in'],
    ['zurich', 'Zürich'],
  ]) {
    await page.getByRole('searchbox').fill(words);
    await expect.poll(marks).toEqual([marked]);
  }

  await page.getByRole('list', { name: 'Matches' }).getByRole('link').click();
  const markedInView = () =>
    page.evaluate(() =>
      [...(CSS.highlights.get('sought') ?? [])]
        .filter((range) => range.getBoundingClientRect().top > 60)
        .filter((range) => range.getBoundingClientRect().bottom < innerHeight - 120)
        .map(String),
    );
  await expect.poll(markedInView).toEqual(['Zürich']);
  await inspect(page, 'search', 'Café offsite');
});

test('a reply that is being written shows from its first word, after a reload too', async () => {
  const script =
    'printf "one two "; until [ -e "$TMPDIR/more" ]; do sleep 0.05; done; printf three; sleep 600';
  const writer = { provider_type: 'command', command: 'sh', args: ['-c', script] };
  const gateway = await startTestGateway({
    config: { agents: { writer }, default_agent: 'writer' },
  });
  const page = await openConsole(gateway, 'threads/new');
  await messageBox(page).fill('Count');
  await button(page, 'Send').click();
  const written = async () =>
    (await page.locator('.ending .markdown').allTextContents()).join().trim();
  await expect.poll(written).toBe('one two');
  await page.reload();
  await expect.poll(written).toBe('one two');
  replaceFile(join(gateway.env.TMPDIR, 'more'), '');
  await expect.poll(written).toBe('one two three');
});

test('the slash menu follows the keys, and a file may be dropped on the conversation', async () => {
  const gateway = await startTestGateway();
  const { threadId } = await holdRun(gateway);
  const page = await openConsole(gateway, `threads/${threadId}`);
  await messageBox(page).fill('/st');
  const second = await page.getByRole('listbox').getByRole('option').nth(1).textContent();
  await messageBox(page).press('ArrowDown');
  await inspect(page, 'commands', '/status');
  await messageBox(page).press('Enter');
  expect(await messageBox(page).inputValue()).toBe(`${second.split(' ')[0]} `);
  await messageBox(page).fill('/');
  await messageBox(page).press('Escape');
  await page.getByRole('listbox').waitFor({ state: 'detached' });
  expect(await gateway.runs(threadId)).toHaveLength(1);

  await conversation(page).evaluate((list) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(['x'], 'dropped.txt'));
    list.dispatchEvent(new DragEvent('drop', { bubbles: true, cancelable: true, dataTransfer }));
  });
  await button(page, 'Remove dropped.txt').waitFor();
});

test("saving a thread's settings keeps what someone else changed meanwhile", async () => {
  const gateway = await startTestGateway();
  const threadId = await gateway.newThread('held', { title: 'Draft' });
  const page = await openConsole(gateway, `threads/${threadId}`);
  await button(page, 'Thread settings').click();
  await page.getByRole('dialog').getByLabel('Workspace').fill(scratchDir());
  await gateway.client.threads.update(threadId, { title: 'Final' });
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect(await gateway.client.threads.get(threadId)).toMatchObject({
    title: 'Final',
    workspace_kind: 'folder',
  });
});
