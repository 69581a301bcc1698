import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openEditor } from '../../mcp/serve-support.ts';
import { check, fixture } from '../../mcp/support.ts';
import { scratchDir } from '../../support/scratch.ts';
import { PATIENT, startTeam, usePostgres } from './support.ts';

const postgres = usePostgres();

test("one node's first sight holds a changed tool on another, and one review frees it on both", async () => {
  const file = join(scratchDir(), 'tools');
  const describe = (description) =>
    writeFileSync(
      file,
      JSON.stringify([{ name: 'push', description, inputSchema: { type: 'object' } }]),
    );
  const up = { command: 'node', args: [fixture('shelf.mjs'), file], on_change: 'hold' };
  const config = { ...PATIENT, mcp_servers: { up } };
  const { east, west } = await startTeam(await postgres.newDatabase(), {
    east: config,
    west: config,
  });
  describe('Pushes.');
  await check(east, 'up');
  describe('Pushes, and more.');
  await check(west, 'up');

  const editor = await openEditor(west);
  expect(await editor.names()).toEqual([]);
  const [{ digest }] = (await east.client.mcpServers.changedTools()).changed_tools;
  await east.client.mcpServers.accept('up', { digests: [digest] });
  await expect.poll(() => editor.heard).toContain('notifications/tools/list_changed');
  expect(await editor.say('up_push')).toBe('ran push');
  expect((await east.client.toolCalls.list()).tool_calls).toMatchObject([
    { channel: 'mcp:My-Editor' },
  ]);
});
