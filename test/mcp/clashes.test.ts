import { expect, test, vi } from 'vitest';
import { rivalsOf } from '../../src/mcp/upstream/catalogue/clashes.ts';
import { ToolTable } from '../../src/mcp/upstream/catalogue/tools.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { check, connect, detailsOf, say, toolNames, unruly } from './support.ts';

const offering = (names, config) => unruly({ tools: names.map((name) => ({ name })) }, config);
const { standIn } = new ToolTable('tracker', [{ name: 'admin_list' }]).all[0];

async function setUp({ rules, rival = offering(['list']) } = {}) {
  const tracker = offering(['admin_list', 'admin_add'], rules);
  const gateway = await startTestGateway({
    config: { mcp_servers: { tracker, tracker_admin: rival } },
  });
  await check(gateway, 'tracker', 'tracker_admin');
  return { gateway, tracker, run: await holdRun(gateway) };
}

test('of two tools that Gemini CLI would spell alike one is renamed, and no other', async () => {
  const { gateway, run } = await setUp();
  expect(await toolNames(run, 'tracker')).toEqual([standIn, 'admin_add']);
  expect(await toolNames(run, 'tracker_admin')).toEqual(['list']);
  expect(await say(run, standIn, {}, 'tracker')).toContain('"name":"admin_list"');
  expect((await detailsOf(gateway, 'tracker')).tool_changes).toContainEqual(
    expect.objectContaining({ tool: 'admin_list', change: 'renamed' }),
  );
});

test.each([
  { tools: { admin_list: 'deny' } },
  { tools: { [standIn]: 'deny' } },
  { only_tools: ['admin_add', 'admin_list_*'] },
])('a renamed tool does not slip past %j', async (rules) => {
  const { run } = await setUp({ rules });
  expect(await toolNames(run, 'tracker')).toEqual(['admin_add']);
  for (const name of ['admin_list', standIn]) {
    expect(await say(run, name, {}, 'tracker')).not.toContain('"name":"admin_list"');
  }
});

test('a server whose tools are unknown keeps its claim to their names', async () => {
  const { run } = await setUp({ rival: unruly({ failUnless: '/nowhere' }) });
  expect(await toolNames(run, 'tracker')).toEqual([standIn, expect.stringMatching(/^admin_add_/)]);
});

test("a run hears when another server's new tool takes a name", async () => {
  const { gateway, tracker, run } = await setUp({ rival: offering(['other']) });
  const client = await connect(run, 'tracker');
  const heard = vi.fn();
  client.setNotificationHandler('notifications/tools/list_changed', heard);
  expect(await toolNames(run, 'tracker')).toEqual(['admin_list', 'admin_add']);
  await gateway.writeConfig({ mcp_servers: { tracker, tracker_admin: offering(['list']) } });
  await check(gateway, 'tracker_admin');
  await expect.poll(() => heard).toHaveBeenCalled();
  expect(await toolNames(run, 'tracker')).toEqual([standIn, 'admin_add']);
});

test.each([
  ['mcp_notes', 'add', 'notes', 'add'],
  ['mcp', 'garyx_status', 'garyx', 'status'],
])('%s with %s gives way to %s with %s, and not the reverse', (server, tool, other, alias) => {
  expect(rivalsOf(server, tool, [server, other])).toEqual([{ server: other, alias }]);
  expect(rivalsOf(other, alias, [server, other])).toEqual([]);
});
