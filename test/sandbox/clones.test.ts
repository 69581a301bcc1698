// A sandboxed thread's worktree, and the gateway's git wherever such a thread has worked.
import { existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { shortId } from '../../src/protocol/ids.ts';
import {
  commit,
  gitIn,
  inWorktree,
  newRepository,
  noticesIn,
  runScript,
  shellAgent,
} from '../core/files/support.ts';
import { spawnTestGateway, startTestGateway } from '../support/gateway.ts';
import { scratchDir } from '../support/scratch.ts';
import { writeFile } from './support.ts';

describe.runIf(process.platform === 'linux')('on Linux', () => {
  let gateway;
  let threads;
  let secret;
  let config;
  beforeAll(async () => {
    secret = writeFile(join(scratchDir(), 'secret'));
    const worktree_setup = `cat ${secret} > setup.log; echo set up >> setup.log`;
    const agents = {
      open: shellAgent(),
      boxed: shellAgent({ sandbox: true }),
      'open-setup': shellAgent({ worktree_setup }),
      'boxed-setup': shellAgent({ worktree_setup, sandbox: true }),
    };
    config = { agents };
    gateway = await startTestGateway({ config });
    threads = gateway.client.threads;
  });
  const run = (thread, script) => runScript(gateway, thread, script);
  const subjects = (git, name) => git('log', '--format=%s', name).split('\n');

  async function newClone(folder = '') {
    const { root, git } = newRepository(gateway);
    const thread = await inWorktree(gateway, 'boxed', join(root, folder));
    return { root, git, thread, branch: thread.worktree.branch };
  }

  /** Gives the repository a config of the agent's, which names programs that touch `canary`. */
  const plant = (canary) =>
    [
      'mkdir .git/planted .git/planted/hooks .git/planted/info',
      `node -e "for (const name of ['objects', 'refs']) fs.cpSync('.git/' + name, '.git/planted/' + name, { recursive: true })"`,
      `echo '* filter=planted' > .git/planted/info/attributes`,
      `git config -f .git/planted/config core.fsmonitor 'touch ${canary}'`,
      `git config -f .git/planted/config filter.planted.clean 'touch ${canary}; cat'`,
      `git config -f .git/planted/config filter.planted.smudge 'touch ${canary}; cat'`,
      'echo planted > .git/commondir',
      'touch -d 2001-01-01 app/main.txt',
    ].join(' && ');

  test("only a clone's branch comes home, and it shares no file with the repository", async () => {
    const { root, git, thread, branch } = await newClone('app');
    expect(thread.worktree.private_clone).toBe(true);
    expect(
      await run(
        thread,
        `${commit('one')} && git tag v1 && git branch other; ls '${root}' 2>&1; true`,
      ),
    ).toContain('No such file');
    expect(git('log', '-1', '--format=%s by %an', branch)).toBe('one by A Tester');
    expect(git('for-each-ref', '--format=%(refname:short)')).toBe(`${branch}\nmain`);
    const { base } = thread.worktree;
    expect(statSync(join(root, '.git/objects', base.slice(0, 2), base.slice(2))).nlink).toBe(1);

    await run(thread, 'git commit -q --amend -m two && git branch -q -D other');
    expect(subjects(git, branch)).toEqual(['two', 'Start']);
    expect((await threads.delete(thread.thread_id)).kept_workspace_dir).toBeNull();
    expect([git('fsck', '--no-dangling'), git('status', '--porcelain')]).toEqual(['', '']);
  });

  test('a branch that the user has made their own is left alone, and the commits wait beside it', async () => {
    const { git, thread, branch } = await newClone();
    const aside = `garyx/clones/${shortId(thread.thread_id)}`;
    await run(thread, commit('one'));
    git('checkout', '-q', branch);
    await run(thread, commit('two'));
    git('commit', '-q', '--allow-empty', '-m', 'mine');
    git('checkout', '-q', 'main');
    await run(thread, commit('three'));

    expect(subjects(git, branch)).toEqual(['mine', 'one', 'Start']);
    expect(subjects(git, aside)).toEqual(['three', 'two', 'one', 'Start']);
    const told = expect.stringContaining(`git merge ${aside}`);
    expect(await noticesIn(gateway, thread, 'branch_not_home')).toEqual([told, told]);
  });

  test('work on another branch is pointed out, and keeps the clone', async () => {
    const { thread } = await newClone();
    await run(thread, `git checkout -qb other && ${commit('one')}`);
    expect(await noticesIn(gateway, thread, 'branch_not_home')).toHaveLength(1);
    expect((await threads.delete(thread.thread_id)).kept_workspace_dir).toBe(thread.workspace_dir);
  });

  test('a malformed commit is refused, and the run still completes', async () => {
    const { git, thread, branch } = await newClone();
    const text = `printf 'tree %s\\nauthor nobody\\n\\nBad\\n' $(git write-tree)`;
    await run(
      thread,
      `${text} | git hash-object -t commit -w --literally --stdin > .git/refs/heads/${branch}`,
    );
    expect(await noticesIn(gateway, thread, 'branch_not_home')).toEqual([
      expect.stringContaining('fsck'),
    ]);
    expect(git('branch', '--list', branch)).toBe('');
  });

  test('what is planted in a clone does not run outside, at the end of a run or a deletion', async () => {
    const canary = join(scratchDir(), 'canary');
    const { git, thread, branch } = await newClone();
    await run(thread, `${commit('one')} && ${plant(canary)} && touch unsaved`);
    await threads.delete(thread.thread_id);
    expect(subjects(git, branch)).toEqual(['one', 'Start']);
    expect(existsSync(canary)).toBe(false);

    gitIn(thread.workspace_dir, gateway)('status');
    expect(existsSync(canary)).toBe(true);
  });

  test("what is planted in the user's repository does not run when worktrees of it come and go", async () => {
    const canary = join(scratchDir(), 'canary');
    const { root, git } = newRepository(gateway);
    const planter = await threads.create({ agent_id: 'boxed', workspace_dir: root });
    await run(planter, plant(canary));
    await threads.delete(planter.thread_id);

    for (const agent of ['open', 'boxed']) {
      const thread = await inWorktree(gateway, agent, root);
      expect(await run(thread, 'cat app/main.txt')).toBe('committed');
      expect(await noticesIn(gateway, thread, 'workspace_exposed')).toHaveLength(
        agent === 'open' ? 1 : 0,
      );
      expect((await threads.delete(thread.thread_id)).kept_workspace_dir).toBeNull();
    }
    expect(existsSync(canary)).toBe(false);

    git('status');
    expect(existsSync(canary)).toBe(true);
  });

  test('a linked worktree becomes a clone when its thread is sandboxed, and loses nothing', async () => {
    const { root, git } = newRepository(gateway);
    const thread = await inWorktree(gateway, 'open', root);
    await run(thread, `${commit('one')} && touch staged loose && git add staged`);
    await threads.update(thread.thread_id, { agent_id: 'boxed' });
    expect(await run(thread, 'git status --porcelain && git commit -qm two')).toBe(
      'A  staged\n?? loose',
    );
    expect(subjects(git, thread.worktree.branch)).toEqual(['two', 'one', 'Start']);
    expect(git('worktree', 'list').split('\n')).toHaveLength(1);
  });

  test('a branch comes home to a repository that has moved, once the thread is told where', async () => {
    const { root, thread, branch } = await newClone();
    const moved = join(scratchDir(), 'moved');
    renameSync(root, moved);
    await run(thread, commit('one'));
    await threads.update(thread.thread_id, { workspace_dir: moved });
    await run(thread, 'true');
    expect(subjects(gitIn(moved, gateway), branch)).toEqual(['one', 'Start']);
  });

  test('worktree_setup is as confined as its agent', async () => {
    const { root } = newRepository(gateway);
    const logOf = async (agent) => run(await inWorktree(gateway, agent, root), 'cat setup.log');
    expect(await logOf('open-setup')).toBe('canaryset up');
    expect(await logOf('boxed-setup')).toBe('set up');
  });

  test("an automation's unchanged clone is removed", async () => {
    const { automations } = gateway.client;
    const { automation_id } = await automations.create({
      ...{ label: 'Nightly', prompt: 'cat app/main.txt', agent_id: 'boxed', worktree: true },
      schedule: { kind: 'interval', every_hours: 24 },
      workspace_dir: newRepository(gateway).root,
    });
    const { run_id, thread_id } = await automations.run(automation_id);
    expect((await gateway.ended(run_id)).text).toBe('committed');
    expect(existsSync((await threads.get(thread_id)).workspace_dir)).toBe(false);
  });

  test('a commit that kill -9 stranded comes home at the next start', async () => {
    const crashing = await spawnTestGateway({ config });
    const { root, git } = newRepository(crashing);
    const { thread_id, workspace_dir, worktree } = await inWorktree(crashing, 'boxed', root);
    await crashing.client.threads.send(thread_id, {
      text: `${commit('one')} && touch done.log && sleep 600`,
    });
    await expect.poll(() => existsSync(join(workspace_dir, 'done.log'))).toBe(true);
    await crashing.kill();
    await crashing.start();
    await expect.poll(() => git('branch', '--list', worktree.branch)).toBe(worktree.branch);
  });
});
