// What a conversation holds besides words: files, calls, hosts and questions.

import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { findExecutable } from '../../../src/process/executable.ts';
import { openEditor } from '../../mcp/serve-support.ts';
import { fakeInternet, startSite } from '../../sandbox/door/support.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun, wokenRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { startMock } from '../sandbox/scene.ts';
import { startRig } from '../support/rig.ts';
import { button, DESKTOP, inspect, openConsole, PHONE, useChromium, visit } from './browser.ts';
import { conversation } from './talk.ts';

useChromium();

const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url));
const PICTURE = readFileSync(fileAt('../../../docs/console.png'));
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="document.title = `ran`"/>';
const FILESYSTEM = fileAt('../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const DEVICES = [
  ['a desktop', DESKTOP],
  ['a phone', PHONE],
];
const ci = { command: process.execPath, args: [fileAt('ci-server.mjs')], env: { PACE: '0' } };

test.for(DEVICES)(
  'on %s, files show and download both ways, and none can run',
  async ([, device]) => {
    const gateway = await startTestGateway();
    const folder = scratchDir();
    const threadId = await gateway.newThread('held', { workspace_dir: folder });
    const attachments = [{ name: 'before.png', data: PICTURE.toString('base64') }];
    await gateway.client.threads.send(threadId, { text: 'Tidy this page up', attachments });
    const run = await wokenRun(gateway, threadId, 0);
    writeFiles(folder, { 'after.png': PICTURE, 'logo.svg': SVG });
    await run.finish('Done, with a new ![logo](logo.svg).\n\n![The page now](after.png)');

    const page = await openConsole(gateway, `threads/${threadId}`, device);
    const isDrawn = (canvas) => canvas.getContext('2d').getImageData(0, 0, 1, 1).data[3] === 255;
    for (const name of ['before.png', 'The page now']) {
      await expect.poll(() => button(page, name).locator('canvas').evaluate(isDrawn)).toBe(true);
    }
    expect(await page.locator('.reply').textContent()).toBe('Done, with a new logo.');
    expect(await page.locator('canvas').count()).toBe(2);
    await inspect(page, 'files', 'The page now');

    for (const [name, content] of [
      ['logo.svg', Buffer.from(SVG)],
      ['before.png', PICTURE],
    ]) {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        button(page, new RegExp(`^Download ${name}`)).click(),
      ]);
      expect(download.suggestedFilename()).toBe(name);
      expect(readFileSync(await download.path()).equals(content)).toBe(true);
    }
    expect(await page.title()).not.toBe('ran');
  },
);

test('on a phone, a long name is whole, a cut result says so, and a denied call never ran', async () => {
  const folder = scratchDir();
  writeFiles(folder, { 'long.txt': 'word '.repeat(2000) });
  const server = 'the_files_of_the_shop_in_staging';
  const files = {
    command: process.execPath,
    args: [FILESYSTEM, folder],
    tools: { move_file: 'deny' },
  };
  const gateway = await startTestGateway({ config: { mcp_servers: { [server]: files } } });
  const run = await holdRun(gateway, {
    threadId: await gateway.newThread('held', { workspace_dir: folder }),
  });
  await callTool(run, 'read_text_file', { path: 'long.txt' }, server);
  await callTool(run, 'move_file', { source: 'long.txt', destination: 'b' }, server);
  await run.finish();

  const page = await openConsole(gateway, `threads/${run.threadId}`, PHONE);
  const isWhole = (name) => name.scrollWidth <= name.clientWidth;
  expect(await page.locator('.call-name').first().evaluate(isWhole)).toBe(true);
  expect(await button(page, /move_file/).textContent()).not.toMatch(/\d ms/);
  for (const target of [
    button(page, /move_file/),
    page.getByRole('link', { name: 'Timeline, 2' }),
  ]) {
    expect((await target.boundingBox()).height).toBeGreaterThanOrEqual(43.5);
  }
  await button(page, /read_text_file/).click();
  await inspect(page, 'cut-result', 'The whole result had 10,000 characters');

  await visit(page, `threads/${run.threadId}/timeline`);
  expect(await page.locator('.lane-tool').first().evaluate(isWhole)).toBe(true);
  await button(page, /move_file/).click();
  await inspect(page, 'denied', 'into the run');
  expect(await page.getByText('ran for').count()).toBe(0);
});

test("a client's calls read as calls, and never as a run", async () => {
  const gateway = await startTestGateway({
    config: { mcp_servers: { ci: { ...ci, tools: { deploy: 'ask' } } } },
  });
  const editor = await openEditor(gateway, { args: ['--server', 'ci'] });
  await editor.say('get_build', { build: 412 });
  const deploying = editor.say('deploy', { to: 'staging' });
  const { thread_id, run_id } = await gateway.nextApproval();

  const page = await openConsole(gateway, `threads/${thread_id}`);
  await inspect(page, 'client', 'is calling tools through garyx mcp serve');
  await button(page, 'Allow once').click();
  await deploying;
  await button(page, /ci\.deploy.*OK/).waitFor();
  expect(await page.locator('.ending, .spinner').or(button(page, 'Stop')).count()).toBe(0);
  await visit(page, `threads/${thread_id}/timeline`);
  await page.getByText('No runs yet').waitFor();
  await visit(page, `threads/${thread_id}/timeline/${run_id}`);
  await page.getByText('These calls belong to no run').waitFor();
});

test('in the chat, a call that someone else answers keeps its place, and the next is not under the pointer', async () => {
  const gateway = await startTestGateway({
    config: { mcp_servers: { ci: { ...ci, tools: { '*': 'ask' } } } },
  });
  const run = await holdRun(gateway, { text: 'A long request.\n'.repeat(60) });
  const first = callTool(run, 'deploy', { to: 'staging' }, 'ci');
  const page = await openConsole(gateway, `threads/${run.threadId}`);
  await button(page, 'Allow once').hover();
  await gateway.client.approvals.answer((await gateway.nextApproval()).approval_id, 'allow');
  await first;
  const second = callTool(run, 'delete_cache', {}, 'ci');
  await button(page, /delete_cache.*Waiting/).waitFor();
  await page.mouse.down();
  await page.mouse.up();
  await page.locator('.decision:hover').getByText('by admin').waitFor();

  await page.getByLabel('Reason').last().fill('The cache is fine');
  await page.getByLabel('Reason').last().press('Enter');
  expect((await second).text).toContain('The cache is fine');
  await page.reload();
  await button(page, /delete_cache.*Denied/).click();
  await page.getByText('Reason: The cache is fine', { exact: true }).waitFor();
});

test.for(DEVICES)(
  'on %s, a sandboxed thread says so, with the hosts that it asked for',
  async ([, device]) => {
    const answer = (_request, response) => response.end('Fetched.');
    const [listed, other] = [await startMock(answer), await startMock(answer)];
    const curl = findExecutable('curl', process.env.PATH);
    const script = `for host in ${listed} ${other}; do ${curl} --silent --fail --noproxy '' http://$host; done; true`;
    const boxed = {
      provider_type: 'command',
      command: 'sh',
      args: ['-c', script],
      sandbox: { hosts: [listed] },
    };
    const gateway = await startTestGateway({ config: { agents: { boxed } } });
    const threadId = await gateway.newThread('boxed');
    await gateway.ask(threadId, 'Fetch both');

    const page = await openConsole(gateway, `threads/${threadId}/timeline`, device);
    await inspect(page, 'hosts', 'Sandboxed');
    const hosts = page.getByRole('region', { name: 'Hosts' }).getByRole('listitem');
    expect(await hosts.allTextContents()).toEqual([`${listed}Allowed`, `${other}Denied`]);
    await visit(page, `threads/${await gateway.newThread('held')}`);
    await page.getByText('No sandbox').waitFor();
  },
);

test('a host that waits is named with what is at stake, and is reached once it is allowed', async () => {
  const host = 'docs.example';
  const { lookedUp } = fakeInternet(await startSite());
  const boxed = {
    provider_type: 'command',
    command: findExecutable('curl', process.env.PATH),
    args: ['--silent', '--fail', '--noproxy', '', `http://${host}`],
    sandbox: true,
  };
  const gateway = await startTestGateway({ config: { agents: { boxed } } });
  const threadId = await gateway.newThread('boxed');
  await gateway.client.threads.send(threadId, { text: 'Fetch it' });

  const page = await openConsole(gateway, '', PHONE);
  await inspect(page, 'host-overview', `${host} is not among the hosts of its sandbox`);
  await visit(page, `threads/${threadId}`);
  await inspect(page, 'host-chat', 'Allow for this run');
  expect(lookedUp).not.toContain(host);
  await button(page, 'Allow for this run').click();
  await page.locator('.reply').getByText('hello').waitFor();
});

test("Claude Code takes a thread's model and effort, and its question is answered by a button", async () => {
  const { gateway } = await startRig({ mcpServers: {} });
  const page = await openConsole(gateway, 'threads/new');
  await page.getByLabel('Agent').selectOption('claude');
  await page.getByLabel('Model').fill('sonnet');
  const options = ['Red', 'Blue'].map((label) => ({ label, description: `Paint it ${label}` }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  await page
    .getByLabel('Message', { exact: true })
    .fill(`TOOL AskUserQuestion ${JSON.stringify({ questions })}`);
  await button(page, 'Send').click();
  await conversation(page).getByText('Paint it Blue', { exact: true }).waitFor();
  await inspect(page, 'question', 'Needs an answer');
  await conversation(page).getByText('Paint it Blue', { exact: true }).click();
  await page.locator('.reply').getByText('Blue').waitFor();

  await button(page, 'Thread settings').click();
  await page.locator('datalist option[value=high]').waitFor({ state: 'attached' });
  await page.getByLabel('Effort').fill('high');
  await inspect(page, 'thread-settings', 'Effort');
  await button(page, 'Save').click();
  await page.getByText('high effort').waitFor();
  expect((await gateway.client.threads.list()).threads).toMatchObject([
    { model: 'sonnet', effort: 'high' },
  ]);
});
