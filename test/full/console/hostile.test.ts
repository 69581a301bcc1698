import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { startDesk } from '../../support/desk.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { listening } from '../../support/listening.ts';
import { callTool } from '../../support/tools.ts';
import { button, newPage, openConsole, overflowing, PHONE, useChromium, visit } from './browser.ts';

useChromium();

/** Another origin, which notes what is asked of it. */
async function startElsewhere() {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end();
  });
  return { url: `http://127.0.0.1:${await listening(server)}`, requests };
}

test('markup in any text stays text, and no image is fetched', async () => {
  const [desk, elsewhere] = await Promise.all([startDesk(), startElsewhere()]);
  const markup = `<img src="${elsewhere.url}/a" onerror="window.ran=1"><script>window.ran=1</script>`;
  desk.answer = markup;
  const mcp_servers = { desk: { url: desk.url, tools: { publish: 'ask' } } };
  const gateway = await startTestGateway({ config: { mcp_servers } });
  const run = await holdRun(gateway, { text: markup });
  const page = await openConsole(gateway, 'approvals');
  const planted = () => page.locator('main :is(img, script, iframe, style, [onerror])').count();

  const call = callTool(run, 'publish', { markup, file: 'safe\u202etxt\ufe01.exe' }, 'desk');
  await page.getByText('safe\\u202etxt\\ufe01.exe').waitFor();
  expect(await planted()).toBe(0);
  await button(page, 'Allow once').click();
  await call;
  await callTool(run, 'schedule_followup', { delay_seconds: 3600, prompt: markup, reason: markup });
  await run.finish(
    [
      markup,
      `![chart](${elsewhere.url}/b.png) [fine](${elsewhere.url}/c?x=1&amp;y=2)`,
      '[bad](javascript:window.ran=1) [worse](JaVa&#115;cript:window.ran=1) [data](data:text/html,x) [own](#code=x)',
      'AT&amp;T, `a &amp; <b>`, 1 < 2, &amp;lt; &#38;lt; and <b>not bold</b>',
    ].join('\n\n'),
  );

  await visit(page, `threads/${run.threadId}`);
  const reply = page.locator('.reply');
  await reply.getByText(markup).waitFor();
  expect(
    await reply.locator('a').evaluateAll((links) => links.map(({ href, rel }) => [href, rel])),
  ).toEqual([
    [`${elsewhere.url}/b.png`, 'noreferrer'],
    [`${elsewhere.url}/c?x=1&y=2`, 'noreferrer'],
  ]);
  expect(await reply.locator('p').last().textContent()).toBe(
    'AT&T, a &amp; <b>, 1 < 2, &lt; &lt; and <b>not bold</b>',
  );
  await button(page, /^desk\.publish/).click();
  expect(await page.locator('pre').last().textContent()).toBe(markup);
  await page.getByRole('searchbox').fill('<img src="');
  await page.getByRole('list', { name: 'Matches' }).waitFor();
  expect(await planted()).toBe(0);

  for (const route of [`threads/${run.threadId}/timeline`, 'schedule']) {
    await visit(page, route);
    await page.getByRole('heading', { name: '<img src=' }).last().waitFor();
    expect(await planted()).toBe(0);
  }
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(elsewhere.requests).toEqual([]);
});

test('text that is very long, wide or deep is shown, and breaks nothing', async () => {
  const gateway = await startTestGateway({ config: { agents: { echo } } });
  const page = await openConsole(gateway, '', PHONE);
  const texts = [
    'w'.repeat(3000),
    '> '.repeat(5000),
    '- '.repeat(200),
    '*a '.repeat(40_000),
    '[a]('.repeat(12_000),
  ];
  for (const text of texts) {
    const thread = await gateway.newThread('echo');
    await gateway.ask(thread, `${text}end`);
    await visit(page, `threads/${thread}`);
    await page.getByRole('heading', { name: text.slice(0, 12).trim() }).waitFor();
    await page.locator('.reply').getByText(/end$/).waitFor();
    expect(await overflowing(page)).toEqual([]);
  }
});

test('the policy would stop markup and images even if the console did not', async () => {
  const [gateway, elsewhere] = await Promise.all([startTestGateway(), startElsewhere()]);
  const page = await newPage(gateway, { expectsFaults: true });
  await page.goto(gateway.url);
  const writeHtml = () => {
    document.body.innerHTML = '<b>bold</b>';
  };
  await expect(page.evaluate(writeHtml)).rejects.toThrow('TrustedHTML');
  const loadImage = (src) => Object.assign(new Image(), { src }).decode();
  await expect(page.evaluate(loadImage, `${elsewhere.url}/a.png`)).rejects.toThrow();
  await expect(page.evaluate((url) => fetch(url), elsewhere.url)).rejects.toThrow();
  expect(elsewhere.requests).toEqual([]);
});
