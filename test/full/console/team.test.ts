import { expect, test } from 'vitest';
import { echo } from '../../support/gateway.ts';
import { PATIENT, startTeam, usePostgres } from '../team/support.ts';
import { button, inspect, openConsole, useChromium, visit } from './browser.ts';

useChromium();

const postgres = usePostgres();

test("one node's console lists the team, and follows a thread that another node runs", async () => {
  const config = {
    ...PATIENT,
    default_agent: 'echo',
    agents: { echo },
  };
  const { east } = await startTeam(await postgres.newDatabase(), { east: config, west: config });
  const page = await openConsole(east, 'gateway');
  await inspect(page, 'nodes', 'west');

  await visit(page, 'threads');
  await page.getByRole('combobox', { name: 'Node' }).selectOption('west');
  await page.getByRole('textbox', { name: 'Message' }).fill('Hello');
  await button(page, 'Send').click();
  await page.locator('.reply').getByText('Hello').waitFor();
  await page.locator('.thread-header').getByText('west').waitFor();
  expect((await east.client.threads.list()).threads).toMatchObject([{ node_id: 'west' }]);
});
