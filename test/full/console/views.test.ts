import { beforeAll, test } from 'vitest';
import { startTestGateway } from '../../support/gateway.ts';
import {
  button,
  DESKTOP,
  inspect,
  newPage,
  openConsole,
  PHONE,
  SCREENSHOTS,
  useChromium,
  visit,
} from './browser.ts';
import { startScene } from './scene.ts';

useChromium();

let scene;
beforeAll(async () => {
  scene = await startScene(SCREENSHOTS ? 1 : 0);
}, 180_000);

test.for([
  ['a desktop', DESKTOP],
  ['a phone', PHONE],
])('every view fits %s and passes axe, light and dark', async ([, device]) => {
  const { gateway, run, waiting } = scene;
  const signedOut = await newPage(gateway, device);
  await signedOut.goto(gateway.url);
  await inspect(signedOut, 'sign-in', 'Sign in to Garyx');

  const page = await openConsole(gateway, '', device);
  const views = [
    ['overview', '', 'because cart.ts rounded each line'],
    ['audit', 'audit', 'get_coverage'],
    ['threads', 'threads', 'Promote 2.4.1'],
    ['new', 'threads/new', 'In a new git worktree'],
    ['chat', `threads/${run.threadId}`, 'Timeline, 9 calls'],
    ['timeline', `threads/${run.threadId}/timeline`, 'get_coverage'],
    ['chat-waiting', `threads/${waiting.threadId}`, 'Allow once'],
    ['timeline-waiting', `threads/${waiting.threadId}/timeline`, 'Needs approval'],
    ['approvals', 'approvals', 'Earlier'],
    ['usage', 'usage', 'Budget: 12 a day'],
    ['channels', 'channels', 'Accounts'],
    ['gateway', 'gateway', 'In use'],
    ['schedule', 'schedule', 'Check the staging rollout'],
  ];
  for (const [name, route, text] of views) {
    await visit(page, route);
    await inspect(page, name, text);
  }
  await button(page, 'New automation').click();
  await inspect(page, 'dialog', 'Cron');
  await visit(page, 'servers');
  await page.getByText('Tools and rules').first().click();
  await inspect(page, 'servers', 'Deploys a branch');
});

test('a new gateway says what each empty view is for', async () => {
  const page = await openConsole(await startTestGateway());
  const hints = {
    threads: 'garyx chat',
    approvals: 'Nothing is waiting',
    schedule: 'No follow-ups are pending',
    servers: 'garyx mcp import',
    audit: 'No such calls',
    usage: 'No budgets are set',
    channels: 'garyx channels add',
    nowhere: 'No such page',
    'threads/thread::gone': 'There is no thread',
  };
  for (const [route, hint] of Object.entries(hints)) {
    await visit(page, route);
    await page.getByText(hint).waitFor();
  }
});
