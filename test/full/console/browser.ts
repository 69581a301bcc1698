// Debian's Chromium on a real gateway. A test fails if its page throws, breaks the content
// security policy or asks for anything that is not the gateway's.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findExecutable } from '../../../src/process/executable.ts';
import { middayZone } from '../../support/clock.ts';
import { scratchEnvironment } from '../../support/gateway.ts';
import { PATIENCE_MS } from '../../support/patience.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** A folder. If it is set, the scene plays at a lifelike pace and every view is saved there. */
export const { SCREENSHOTS } = process.env;

export const DESKTOP = { viewport: { width: 1360, height: 850 } };
export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

let browser;

/** One browser for the file. */
export function useChromium() {
  beforeAll(async () => {
    const executablePath = findExecutable('chromium', process.env.PATH);
    if (!executablePath) throw new Error('These tests need Chromium: apt-get install chromium');
    browser = await chromium.launch({
      executablePath,
      env: { ...scratchEnvironment(), PATH: '/usr/bin:/bin' },
      args: [
        // Whatever a page or the browser itself tries, no name resolves.
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
        // Where an animated scroll ends depends on which rows are measured while it runs.
        '--disable-smooth-scrolling',
      ],
    });
  });
  afterAll(() => browser?.close());
}

/** A page in a browser profile of its own, which is not signed in. */
export async function newPage(gateway, { expectsFaults = false, loginAt, ...options } = DESKTOP) {
  const context = await browser.newContext({
    locale: 'en-GB',
    reducedMotion: 'reduce',
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on('weberror', (fault) => faults.push(fault.error().message));
  context.on('request', (request) => {
    if (loginAt && request.isNavigationRequest() && request.url().startsWith(`${loginAt}/`)) return;
    if (!request.url().startsWith(`${gateway.url}/`)) faults.push(`Fetched ${request.url()}`);
  });
  context.on('console', (message) => {
    if (/Content Security Policy|Trusted ?(HTML|Script|Type)/i.test(message.text()))
      faults.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults.length > 0, faults.join('\n')).toBe(expectsFaults);
  });
  return context.newPage();
}

/** A signed-in page at `route`, such as `threads/<id>`. */
export async function openConsole(gateway, route = '', options = DESKTOP) {
  const page = await newPage(gateway, options);
  await page.goto((await gateway.client.sessions.link()).url);
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  await visit(page, route);
  return page;
}

export function visit(page, route) {
  return page.evaluate((hash) => location.assign(hash), `#/${route}`);
}

export function button(scope, name) {
  return scope.getByRole('button', { name, exact: typeof name === 'string' });
}

/** Runs every rule of axe, or only those in `runOnly`. */
async function accessibilityFaults(page, runOnly?) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  const { violations } = await page.evaluate((options) => window.axe.run(options), {
    runOnly,
    resultTypes: ['violations'],
  });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)}: ${failureSummary}`),
  );
}

/** What reaches past the side of the screen, other than inside a table, which scrolls. */
export function overflowing(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll('body *:not(.table *, .clip *, .thread-header .facts *)')]
      .filter(
        (element) =>
          element.getBoundingClientRect().right > document.documentElement.clientWidth + 1,
      )
      .map((element) => element.outerHTML.slice(0, 120)),
  );
}

/** Once `text` shows, checks that the page fits and passes axe, light and dark. */
export async function inspect(page, name, text) {
  await page.getByRole('main').getByText(text).filter({ visible: true }).first().waitFor();
  await expect.poll(() => page.getByRole('status', { name: 'Loading' }).count()).toBe(0);
  for (const [colorScheme, rules] of [['light'], ['dark', ['color-contrast']]]) {
    await page.emulateMedia({ colorScheme });
    const file = `${name}-${page.viewportSize().width}-${colorScheme}.png`;
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, file) });
    expect.soft(await accessibilityFaults(page, rules), file).toEqual([]);
  }
  expect.soft(await overflowing(page), name).toEqual([]);
}

/** Keeps a scene's daily automations from firing by themselves. Pictures show the machine's zone. */
export const sceneZone = () => (SCREENSHOTS ? undefined : middayZone());
