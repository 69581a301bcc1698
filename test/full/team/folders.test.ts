// What stays with a thread, and what is cleaned up, when its folder is on another node.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { inWorktree, newRepository, runScript, shellAgent } from '../../core/files/support.ts';
import { writeFile } from '../../sandbox/support.ts';
import { scratchDir } from '../../support/scratch.ts';
import { PATIENT, startTeam, usePostgres } from './support.ts';

const postgres = usePostgres();
let east;
let west;
beforeAll(async () => {
  ({ east, west } = await startTeam(await postgres.newDatabase(), {
    east: { ...PATIENT, agents: { shell: shellAgent() } },
    west: { ...PATIENT, agents: { shell: shellAgent({ sandbox: true }) } },
  }));
});

test.runIf(process.platform === 'linux')(
  'a sandboxed thread stays so on a node whose agent has no sandbox',
  async () => {
    const { threads } = east.client;
    const peek = `cat ${writeFile(join(scratchDir(), 'secret'))} || echo confined`;
    const open = await threads.create({ agent_id: 'shell', node_id: 'east' });
    expect(await runScript(east, open, peek)).toBe('canary');

    const thread = await threads.create({ agent_id: 'shell', node_id: 'west' });
    expect(await runScript(east, thread, peek)).toBe('confined');
    expect((await threads.move(thread.thread_id, { node_id: 'east' })).node_id).toBe('east');
    expect(await runScript(east, thread, peek)).toBe('confined');
  },
);

test('a worktree whose thread is deleted while its node is away goes when that is back', async () => {
  const { root, git } = newRepository(east);
  const { thread_id, workspace_dir } = await inWorktree(east, 'shell', root);
  await east.stop();
  await west.client.threads.delete(thread_id);
  expect(existsSync(workspace_dir)).toBe(true);

  await east.start();
  await expect.poll(() => git('worktree', 'list').split('\n')).toHaveLength(1);
  await expect.poll(() => existsSync(workspace_dir)).toBe(false);
});
