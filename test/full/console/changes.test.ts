import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { button, DESKTOP, inspect, openConsole, PHONE, useChromium } from './browser.ts';
import { conversation } from './talk.ts';

useChromium();

const CART = `import { round } from './money.ts';
${'\n// A line that stays.'.repeat(12)}

export function totalOf(lines: Line[], discount: Discount | undefined): number {
  const total = sum(lines.map((line) => round(line.price * line.quantity)));
  return applyDiscount(total, discount);
}
`;
const FIXED = CART.replace(
  'sum(lines.map((line) => round(line.price * line.quantity)))',
  'round(sum(lines.map((line) => line.price * line.quantity)))',
);

async function startWithRun() {
  const gateway = await startTestGateway();
  const folder = scratchDir();
  writeFiles(folder, {
    'src/checkout/cart.ts': CART,
    'notes.txt': 'Old notes\r\n',
    'READ.md': '# Shop\n',
  });
  const threadId = await gateway.newThread('held', { workspace_dir: folder });
  const run = await holdRun(gateway, { threadId, text: 'Round once, on the total' });
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  return { gateway, folder, run, read };
}

test.for([
  ['a desktop', DESKTOP],
  ['a phone', PHONE],
])("on %s, a run's diff is read by file, undone and put back", async ([, device]) => {
  const { gateway, folder, run, read } = await startWithRun();
  writeFiles(folder, {
    'src/checkout/cart.ts': FIXED,
    '.github/workflows/ci.yml': 'on: push # <img src=x> \u202e\n',
    'logo.bin': Buffer.from([0, 1, 2]),
    'package-lock.json': '"a": 1,\n'.repeat(3000),
  });
  rmSync(join(folder, 'notes.txt'));
  renameSync(join(folder, 'READ.md'), join(folder, 'README.md'));
  await run.finish('Rounding now happens once.');

  const page = await openConsole(gateway, '', device);
  await inspect(page, 'overview-planted', 'Runs by itself later: .github/workflows/ci.yml');
  await page.getByRole('link', { name: 'Round once, on the total' }).click();
  await conversation(page).getByRole('link', { name: '6 files changed' }).click();
  await inspect(page, 'changes', 'Runs by itself later: .github/workflows/ci.yml');
  const rowsOf = (path) =>
    page.getByRole('listitem').filter({ hasText: path }).locator('.diff-line');
  expect((await rowsOf('cart.ts').allTextContents()).slice(3, 5)).toEqual([
    `17−${CART.split('\n')[16]}`,
    `17+${FIXED.split('\n')[16]}`,
  ]);
  expect(await rowsOf('ci.yml').allTextContents()).toEqual(['1+on: push # <img src=x> \\u202e']);
  expect(await rowsOf('notes.txt').allTextContents()).toEqual(['1−Old notes']);
  expect(await rowsOf('package-lock.json').count()).toBe(0);
  await rowsOf('cart.ts').last().scrollIntoViewIfNeeded();
  await inspect(page, 'changes-lines', 'applyDiscount');

  await button(page, 'Undo…').click();
  await button(page, 'Undo').click();
  await inspect(page, 'changes-undone', 'restored src/checkout/cart.ts');
  expect([read('src/checkout/cart.ts'), existsSync(join(folder, 'logo.bin'))]).toEqual([
    CART,
    false,
  ]);
  await button(page, 'Redo…').click();
  await button(page, 'Redo').click();
  await button(page, 'Undo…').waitFor();
  expect(read('src/checkout/cart.ts')).toBe(FIXED);

  await page.getByRole('link', { name: "All of this thread's changes" }).click();
  await page.getByText('taken together').waitFor();
  await page.getByText('6 files changed').waitFor();
  await page.getByRole('link', { name: 'Chat', exact: true }).click();
  await conversation(page).getByText("admin undid a run's changes").waitFor();
  await conversation(page).getByText("admin put back a run's changes").waitFor();
  expect(await button(page, 'Stop').count()).toBe(0);
  expect(await page.getByText('Undone', { exact: true }).count()).toBe(0);

  await gateway.client.runs.undo(run.runId);
  await conversation(page).getByRole('link', { name: '6 files changed Undone' }).waitFor();
  await inspect(page, 'chat-undone', 'Undone');
  await page.getByRole('link', { name: 'Timeline', exact: true }).first().click();
  await page.getByRole('definition').getByText('Undone').waitFor();
});

test('a running run shows its changes so far, and an undo that conflicts names the file', async () => {
  const { gateway, folder, run, read } = await startWithRun();
  writeFiles(folder, { 'notes.txt': 'New notes\n' });
  const page = await openConsole(gateway, `threads/${run.threadId}/changes/${run.runId}`);
  await page.getByText('1 file changed so far').waitFor();
  expect(await button(page, 'Undo…').count()).toBe(0);

  await run.finish();
  writeFiles(folder, { 'notes.txt': 'My notes\n' });
  await button(page, 'Undo…').click();
  await button(page, 'Undo').click();
  await page
    .getByRole('alert')
    .getByText(/conflict: .*notes\.txt/)
    .waitFor();
  expect(read('notes.txt')).toBe('My notes\n');
});

test('where runs overlapped, an undo needs a tick', async () => {
  const { gateway, folder, run, read } = await startWithRun();
  const other = await holdRun(gateway, {
    threadId: await gateway.newThread('held', { workspace_dir: folder }),
  });
  writeFiles(folder, { 'READ.md': 'Whose?\n' });
  await Promise.all([run.finish(), other.finish()]);
  const page = await openConsole(gateway, `threads/${run.threadId}/changes`);
  await page.getByText('Other runs worked in this folder').waitFor();
  await button(page, 'Undo…').click();
  await page.getByLabel('Also undo what other runs changed').check();
  await button(page, 'Undo').click();
  await button(page, 'Redo…').waitFor();
  expect(read('READ.md')).toBe('# Shop\n');
});
