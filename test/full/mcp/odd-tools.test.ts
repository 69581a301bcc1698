import { beforeAll, expect, test } from 'vitest';
import { ToolTable } from '../../../src/mcp/upstream/catalogue/tools.ts';
import { ODD_TOOLS } from '../../mcp/fixtures/odd-tools.ts';
import { detailsOf, unruly } from '../../mcp/support.ts';
import { CLIS } from '../support/clis.ts';
import { startRig } from '../support/rig.ts';

const SERVER = 'project-tracker';
const table = new ToolTable(SERVER, ODD_TOOLS);

let rig;
beforeAll(async () => {
  rig = await startRig({ mcpServers: { [SERVER]: unruly({ tools: ODD_TOOLS }) } });
});

test.each(CLIS)('$id can call every tool that was repaired or renamed', async ({ id }) => {
  const thread = await rig.gateway.newThread(id);
  for (const { name, alias, definition } of table.all) {
    const required = definition.inputSchema.required ?? [];
    const args = JSON.stringify(Object.fromEntries(required.map((key) => [key, 'open'])));
    const reply = await rig.say(thread, `CALL ${SERVER} ${alias} ${args}`);
    expect(reply).toContain(`{"name":"${name}"`);
  }
});

test.each(CLIS)(
  '$id reaches both of two tools that Gemini CLI would name alike',
  async ({ id }) => {
    const tracker = unruly({ tools: [{ name: 'admin_list' }] });
    await rig.configure({}, { tracker, tracker_admin: unruly({ tools: [{ name: 'list' }] }) });
    const [{ alias }] = (await detailsOf(rig.gateway, 'tracker')).tools;
    const thread = await rig.gateway.newThread(id);
    expect(await rig.say(thread, `CALL tracker ${alias} {}`)).toContain('{"name":"admin_list"');
    expect(await rig.say(thread, 'CALL tracker_admin list {}')).toContain('{"name":"list"');
  },
);

test('Codex gives different names to tools that it would clean alike', async () => {
  const tools = ['get-item', 'get_item', '_list', 'list'].map((name) => ({ name }));
  await rig.configure({}, { 'my-notes': unruly({ tools }), my_notes: unruly({ tools }) });
  const script = `const names = ALL_TOOLS.map(({ name }) => name).filter((name) => name.includes('my_notes')); text('COUNT ' + new Set(names).size + ' ' + names);`;
  const thread = await rig.gateway.newThread('codex');
  expect(await rig.say(thread, `TOOL exec ${JSON.stringify(script)}`)).toContain('COUNT 8 ');
});

test('Claude Code keeps apart the names that Codex would clean alike', async () => {
  const tools = ['get-item', 'get_item', '_list', 'list'].map((name) => ({ name }));
  await rig.configure({}, { notes: unruly({ tools }) });
  const thread = await rig.gateway.newThread('claude');
  for (const { name } of tools) {
    expect(await rig.say(thread, `CALL notes ${name} {}`)).toContain(`{"name":"${name}"`);
  }
});
