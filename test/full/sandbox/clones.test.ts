// The real CLIs in a private clone, under the gateway and by hand.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli } from '../../cli/harness.ts';
import { commit, inWorktree, newRepository } from '../../core/files/support.ts';
import { startRig } from '../support/rig.ts';
import { KEYED_CLIS } from './scene.ts';

describe.runIf(process.platform === 'linux')('on Linux', () => {
  let rig;
  beforeAll(async () => {
    // With no terminal, Gemini CLI cannot ask whether to trust the folder.
    const env = { GEMINI_CLI_TRUST_WORKSPACE: 'true' };
    const variants = { boxed: { permission_mode: 'full', sandbox: true, env } };
    rig = await startRig({ clis: KEYED_CLIS, mcpServers: {}, variants });
  });

  test.each(KEYED_CLIS)('what $id commits from a sub-folder comes home', async ({ id }) => {
    const { root, git } = newRepository(rig.gateway);
    const thread = await inWorktree(rig.gateway, `${id}-boxed`, join(root, 'app'));
    await rig.say(thread.thread_id, `SHELL ${commit('quince')}`);
    expect(git('show', `${thread.worktree.branch}:app/quince`)).toBe('quince');
  });

  // Codex resumes only in a terminal.
  test.each(['claude', 'gemini'])(
    '`thread open` resumes the confined session of %s',
    async (id) => {
      const thread = await rig.gateway.newThread(`${id}-boxed`);
      await rig.say(thread, 'The code word is quince.');
      const stdin = `Carry on with ${id} by hand.`;
      const opened = await runCli(rig.gateway.env, ['thread', 'open', thread], { stdin });
      expect(opened).toMatchObject({ code: 0, stdout: expect.stringContaining(stdin) });
      expect(rig.model.requestWith(stdin).json).toContain('quince');
    },
  );
});
