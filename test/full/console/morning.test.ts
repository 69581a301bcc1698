// From a night's work to a changed automation, by clicks alone.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startDesk } from '../../support/desk.ts';
import { heldAgent, startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { callTool } from '../../support/tools.ts';
import { button, DESKTOP, inspect, openConsole, PHONE, sceneZone, useChromium } from './browser.ts';

useChromium();

const BEFORE = 'export const RETRIES = 3;\nexport const TIMEOUT_MS = 5000;\n';
const BETTER = 'Fix flaky tests. Never change a retry count.';

async function playTheNight() {
  const shell = (script) => ({ provider_type: 'command', command: 'sh', args: ['-c', script] });
  const gateway = await startTestGateway({
    config: {
      default_agent: 'builder',
      gateway: { timezone: sceneZone() },
      agents: {
        builder: heldAgent(),
        reporter: shell('echo "Nine tickets came in, and none is urgent."'),
        auditor: shell('echo "The advisory database is unreachable." >&2; exit 1'),
        reviewer: { provider_type: 'acp', command: 'node', args: [SMALL_AGENT], on_limit: 'wait' },
      },
      mcp_servers: { wiki: { url: (await startDesk()).url, tools: { publish: 'ask' } } },
    },
  });
  const { automations } = gateway.client;
  const nightly = async (label, prompt, rest) => {
    const schedule = {
      kind: 'daily',
      time: '02:30',
      weekdays: ['mon', 'tue', 'wed', 'thu', 'fri'],
    };
    const created = await automations.create({ label, prompt, schedule, ...rest });
    return automations.run(created.automation_id);
  };

  for (const [label, prompt, agent_id] of [
    ['Support digest', 'Summarise the new tickets.', 'reporter'],
    ['Dependency audit', 'List the packages with advisories.', 'auditor'],
  ]) {
    await gateway.ended((await nightly(label, prompt, { agent_id })).run_id);
  }
  await gateway.ask(await gateway.newThread('reviewer', { title: 'Review the checkout' }), 'limit');

  const workspace_dir = scratchDir();
  const file = join(workspace_dir, 'settings.ts');
  writeFileSync(file, BEFORE);
  const culprit = await nightly('Flaky tests', 'Make the tests pass.', { workspace_dir });
  const run = await heldRun(gateway, culprit);
  writeFileSync(file, BEFORE.replace('3', '99'));
  await run.finish('All 214 tests pass now. I raised the number of retries.');

  const asking = await holdRun(gateway, { agentId: 'builder', text: 'Publish the release notes' });
  callTool(asking, 'publish', { space: 'Releases', title: '2.4.1' }, 'wiki').catch(() => {});
  return { gateway, file, automationId: culprit.automation_id };
}

test.for([
  ['a desktop', DESKTOP],
  ['a phone', PHONE],
])(
  'on %s, a person learns what happened overnight, reads the diff, undoes it, and changes its automation',
  async ([, device]) => {
    const { gateway, file, automationId } = await playTheNight();
    const page = await openConsole(gateway, '', device);
    await expect.poll(() => page.title()).toBe('(3) Overview · Garyx');
    await inspect(page, 'morning', 'The advisory database is unreachable');

    const row = page.getByRole('listitem').filter({ hasText: 'I raised the number of retries' });
    await row.evaluate((element) => element.scrollIntoView({ block: 'center' }));
    await inspect(page, 'morning-runs', 'Nine tickets came in');
    await row.getByRole('link', { name: /^1 file/ }).click();
    await page.getByText('export const RETRIES = 99;').waitFor();
    await button(page, 'Undo…').click();
    await button(page, 'Undo').click();
    await button(page, 'Redo…').waitFor();
    expect(readFileSync(file, 'utf8')).toBe(BEFORE);
    const form = await page.getByRole('link', { name: 'Automation' }).getAttribute('href');
    expect(decodeURIComponent(form)).toBe(`#/schedule?edit=${automationId}`);

    await page.goBack();
    await row.getByRole('link', { name: '1 file Undone' }).scrollIntoViewIfNeeded();
    await inspect(page, 'morning-undone', 'Undone');
    await row.getByRole('link', { name: 'Automation' }).click();
    expect(await page.getByLabel('Prompt').inputValue()).toBe('Make the tests pass.');
    await page.getByLabel('Prompt').fill(BETTER);
    await inspect(page, 'morning-edit', /^Runs .*; then .*; then .*\.$/);
    await button(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    await inspect(page, 'morning-schedule', BETTER);

    const next = await heldRun(gateway, await gateway.client.automations.run(automationId));
    expect(next.prompt).toContain(BETTER);
  },
);
