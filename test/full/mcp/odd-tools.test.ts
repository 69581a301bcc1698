import { beforeAll, expect, test } from 'vitest';
import { ToolTable } from '../../../src/mcp/upstream/catalogue/tools.ts';
import { ODD_TOOLS } from '../../mcp/fixtures/odd-tools.ts';
import { unruly } from '../../mcp/support.ts';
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
