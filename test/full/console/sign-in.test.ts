import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { BIN, startTestGateway } from '../../support/gateway.ts';
import { button, newPage, openConsole, useChromium, visit } from './browser.ts';

useChromium();

const signedIn = (page) => page.getByRole('heading', { name: 'Overview' }).waitFor();
const sessions = async ({ client }) => (await client.tokens.list()).tokens;

test('a link signs one browser in, once, and no secret stays in an address or a cookie', async () => {
  const gateway = await startTestGateway();
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, 'console'], {
    env: gateway.env,
  });
  const [url] = /http:\S+/.exec(stdout);
  const page = await newPage(gateway);
  const requested = [];
  page.on('request', (request) => requested.push(request.url()));

  await page.goto(url);
  await signedIn(page);
  expect(page.url()).toBe(`${gateway.url}/#/`);
  await page.reload();
  await signedIn(page);
  expect(await page.context().cookies()).toEqual([]);
  const session = await page.evaluate(() => localStorage.getItem('garyx.session'));
  for (const secret of [session, url.split('=')[1], gateway.token]) {
    expect(requested.join()).not.toContain(secret);
  }

  const stranger = await newPage(gateway);
  await stranger.goto(url);
  await stranger.getByText('That link has been used').waitFor();

  // The spent link does no harm to the browser that used it.
  await page.goto(url);
  await page.waitForURL(`${gateway.url}/#/`);
  await signedIn(page);
});

test('a pasted link or token opens a session, and signing out ends it in every tab', async () => {
  const gateway = await startTestGateway();
  const page = await newPage(gateway);
  const paste = async (text) => {
    await page.getByLabel('Sign-in link').fill(text);
    await button(page, 'Sign in').click();
  };
  await page.goto(gateway.url);
  await paste('nonsense');
  await page.getByRole('alert').waitFor();
  await paste(gateway.token);
  await signedIn(page);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(gateway.token);

  const tab = await page.context().newPage();
  await tab.goto(`${gateway.url}/#/gateway`);
  await button(tab, 'Sign out').click();
  await page.getByText('Sign in to Garyx').waitFor();
  await expect.poll(() => sessions(gateway)).toEqual([]);

  await paste(` ${(await gateway.client.sessions.link()).url} `);
  await signedIn(page);
});

test('a revoked session returns to the sign-in page', async () => {
  const gateway = await startTestGateway();
  const page = await openConsole(gateway, `threads/${await gateway.newThread()}`);
  await page.getByText('No messages yet').waitFor();
  const [session] = (await gateway.client.tokens.list()).tokens;
  await gateway.client.tokens.revoke(session.token_id);
  await page.getByText('Your session has ended.').waitFor();
});

test('a second sign-in ends the first session', async () => {
  const gateway = await startTestGateway();
  const page = await openConsole(gateway);
  const [first] = await sessions(gateway);
  await page.goto((await gateway.client.sessions.link()).url);
  await expect.poll(() => sessions(gateway)).not.toContainEqual(first);
  await visit(page, 'gateway');
  await button(page, 'Sign out').click();
  await expect.poll(() => sessions(gateway)).toEqual([]);
});

test('signing out while the gateway is down forgets the token and drafts, and ends the session later', async () => {
  const gateway = await startTestGateway();
  const page = await openConsole(gateway, `threads/${await gateway.newThread()}`);
  await page.getByRole('textbox', { name: 'Message' }).fill('An unsent thought');
  await visit(page, 'gateway');
  await gateway.stop();
  await button(page, 'Sign out').click();
  await page.getByText('the gateway is not answering').waitFor();
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  expect(stored).not.toMatch(/garyx\.session|unsent/);

  await gateway.start();
  await page.getByRole('alert').waitFor({ state: 'hidden' });
  expect(await sessions(gateway)).toEqual([]);
});
