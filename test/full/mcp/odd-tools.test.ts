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

test.each(CLIS)(
  '$id offers its model every repaired tool, and calls it by its alias',
  async ({ id }) => {
    const thread = await rig.gateway.newThread(id);
    await rig.say(thread, `Hello ${id}`);
    const { json } = rig.model.requestWith(`Hello ${id}`);
    expect(json.match(/Says what it was given/g)).toHaveLength(table.all.length);

    for (const name of [
      'list_open_review_requests_for_team_members_again',
      'get.item',
      '検索',
      'filtered',
    ]) {
      const { name: alias, inputSchema } = table.find(name).definition;
      const args = Object.fromEntries((inputSchema.required ?? []).map((key) => [key, 'open']));
      expect(await rig.say(thread, `CALL ${SERVER} ${alias} ${JSON.stringify(args)}`)).toContain(
        name,
      );
    }
  },
);
