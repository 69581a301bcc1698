import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { shortId } from '../../../src/protocol/ids.ts';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { runCli } from '../../cli/harness.ts';
import { spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { callTool } from '../../support/tools.ts';
import {
  commit,
  gitIn,
  inWorktree,
  newRepository,
  noticesIn,
  runScript,
  shellAgent,
} from './support.ts';

const agents = {
  shell: shellAgent(),
  prepared: shellAgent({
    worktree_setup: 'cat "$GARYX_REPOSITORY/key.log" >> setup.log || { echo No key; exit 3; }',
  }),
  slow: shellAgent({ worktree_setup: 'touch started.log; sleep 600' }),
};

let gateway;
let threads;
beforeAll(async () => {
  gateway = await startTestGateway({ config: { agents } });
  threads = gateway.client.threads;
});
const run = (thread, script) => runScript(gateway, thread, script);
const say = (thread, text) => threads.send(thread.thread_id, { text });

test('a thread shows its repository, branch and base', async () => {
  const { root, git } = newRepository(gateway);
  const thread = await inWorktree(gateway, 'shell', join(root, 'app'));
  const [branch, base] = [`garyx/${shortId(thread.thread_id)}`, git('rev-parse', 'HEAD')];
  const origin = { repository: root, branch, base, base_branch: 'main' };
  expect(thread.worktree).toEqual({ ...origin, private_clone: false, state: 'new' });

  const from = `main at ${base.slice(0, 8)}`;
  expect((await say(thread, '/status')).reply).toContain(`${branch} of ${root}, from ${from}`);
  const { stdout } = await runCli(gateway.env, ['thread', 'get', thread.thread_id]);
  expect(stdout.replace(/ +/g, ' ')).toContain(
    `Repository ${root}\nBranch ${branch}\nBase ${from}`,
  );
});

test("/newthread --worktree takes a folder, or else the thread's own repository", async () => {
  const { root } = newRepository(gateway);
  const start = await threads.create();
  const after = async (thread, text) => threads.get((await say(thread, text)).thread_id);
  const first = await after(start, `/newthread ${root} --worktree`);
  const second = await after(first, '/newthread —worktree');
  expect([first.worktree.repository, second.worktree.repository]).toEqual([root, root]);
  expect(second.workspace_dir).not.toBe(first.workspace_dir);
  expect((await say(start, '/newthread --worktree')).reply).toContain('Name its folder');
});

test('a worktree whose commits are on no branch outlives its thread', async () => {
  const thread = await inWorktree(gateway, 'shell', newRepository(gateway).root);
  await run(thread, `git checkout -q --detach && ${commit('loose')}`);
  expect((await threads.delete(thread.thread_id)).kept_workspace_dir).toBe(thread.workspace_dir);
});

describe('worktree_setup', () => {
  test('fails the run with its output, is tried again, and then never again', async () => {
    const { root } = newRepository(gateway);
    const thread = await inWorktree(gateway, 'prepared', root);
    await expect(run(thread, 'touch ran')).rejects.toThrow(
      /No key\nCorrect agents.prepared.worktree_setup/,
    );
    expect(existsSync(join(thread.workspace_dir, 'ran'))).toBe(false);

    writeFileSync(join(root, 'key.log'), 'once');
    expect(await run(thread, 'cat setup.log')).toBe('once');
    expect(await run(thread, 'cat setup.log')).toBe('once');
  });

  test("does not run in the user's own folder", async () => {
    const thread = await threads.create({ agent_id: 'prepared', workspace_dir: scratchDir() });
    expect(await run(thread, 'ls')).toBe('');
  });

  test('ends when its run is stopped', async () => {
    const thread = await inWorktree(gateway, 'slow', newRepository(gateway).root);
    const { run_id } = await say(thread, 'true');
    await expect.poll(() => existsSync(join(thread.workspace_dir, 'started.log'))).toBe(true);
    await threads.interrupt(thread.thread_id);
    expect((await gateway.ended(run_id)).status).toBe('interrupted');
  });
});

describe("an automation's worktree", () => {
  const schedule = { kind: 'interval', every_hours: 24 };
  async function fire(request, { client } = gateway) {
    const body = { label: 'Nightly', prompt: 'hold', schedule, worktree: true, ...request };
    return client.automations.run((await client.automations.create(body)).automation_id);
  }
  const branchesOf = (git) => git('branch', '--format=%(refname:short)').split('\n');

  test('is removed with its branch if unchanged, and made again for a person', async () => {
    const { root, git } = newRepository(gateway);
    const fired = await fire({
      agent_id: 'shell',
      workspace_dir: root,
      prompt: 'pwd; touch build.log',
    });
    const { text } = await gateway.ended(fired.run_id);
    const thread = await threads.get(fired.thread_id);
    expect([text.trim(), thread.worktree.state]).toEqual([thread.workspace_dir, 'absent']);
    expect(existsSync(thread.workspace_dir)).toBe(false);
    expect(branchesOf(git)).toEqual(['main']);
    expect(git('worktree', 'list').split('\n')).toHaveLength(1);

    expect(await run(thread, 'cat app/main.txt')).toBe('committed');
    expect(existsSync(thread.workspace_dir)).toBe(true);
  });

  test.each(['touch new.txt', commit('work')])('is kept after `%s`', async (prompt) => {
    const { root, git } = newRepository(gateway);
    const fired = await fire({ agent_id: 'shell', workspace_dir: root, prompt });
    await gateway.ended(fired.run_id);
    const { workspace_dir, worktree } = await threads.get(fired.thread_id);
    expect(existsSync(workspace_dir)).toBe(true);
    expect(branchesOf(git)).toEqual([worktree.branch, 'main']);
    expect(git('status', '--porcelain')).toBe('');
  });

  test('is kept for a follow-up', async () => {
    const fired = await fire({ agent_id: 'held', workspace_dir: newRepository(gateway).root });
    const held = await heldRun(gateway, fired);
    await callTool(held, 'schedule_followup', { delay_seconds: 600, prompt: 'later' });
    await held.finish();
    expect(existsSync((await threads.get(fired.thread_id)).workspace_dir)).toBe(true);
  });

  test('is removed at the next start after kill -9', async () => {
    const crashing = await spawnTestGateway();
    const { root, git } = newRepository(crashing);
    const fired = await fire({ agent_id: 'held', workspace_dir: root }, crashing);
    await heldRun(crashing, fired);
    expect(branchesOf(git)).toHaveLength(2);
    await crashing.kill();
    await crashing.start();
    await expect.poll(() => branchesOf(git)).toEqual(['main']);
    await expect.poll(() => readdirSync(crashing.home.workspaces)).toEqual([]);
  });

  test('needs a repository, and no thread', async () => {
    await expect(fire({ workspace_dir: scratchDir() })).rejects.toThrow('not a git repository');
    await expect(fire({})).rejects.toThrow('Name its folder');
    await expect(fire({ thread_id: await gateway.newThread() })).rejects.toThrow('has its own');
  });

  test('is turned on and off from the command line', async () => {
    const json = async (...args) =>
      JSON.parse((await runCli(gateway.env, ['automation', ...args, '--json'])).stdout);
    const folder = ['--workspace-dir', newRepository(gateway).root, '--worktree'];
    const made = await json('create', '--label=a', '--prompt=b', '--every-hours=9', ...folder);
    const changed = await json('update', made.automation_id, '--no-worktree');
    expect([made.worktree, changed.worktree]).toEqual([true, false]);
  });
});

describe('changing workspace_dir', () => {
  test('mends a thread whose folder has moved, as its failure says', async () => {
    const cwd = scratchDir();
    const thread = await threads.create({ agent_id: 'shell', workspace_dir: scratchDir() });
    renameSync(thread.workspace_dir, join(cwd, 'moved'));
    const command = ['thread', 'update', shortId(thread.thread_id), '--workspace-dir'];
    await expect(run(thread, 'pwd')).rejects.toThrow(`garyx ${command.join(' ')}`);
    await runCli(gateway.env, [...command, 'moved'], { cwd });
    expect(await run(thread, 'pwd')).toBe(join(cwd, 'moved'));
  });

  test('joins a worktree to its repository again, with its changes', async () => {
    const { root } = newRepository(gateway);
    const thread = await inWorktree(gateway, 'shell', root);
    const moved = join(scratchDir(), 'moved');
    renameSync(root, moved);
    await run(thread, 'touch draft');
    expect(await noticesIn(gateway, thread, 'repository_moved')).toHaveLength(1);

    const mended = await threads.update(thread.thread_id, { workspace_dir: moved });
    expect([mended.workspace_dir, mended.worktree.repository]).toEqual([
      thread.workspace_dir,
      moved,
    ]);
    await run(thread, 'git add draft && git commit -qm Draft');
    expect(gitIn(moved, gateway)('log', '-1', '--format=%s', thread.worktree.branch)).toBe('Draft');
  });

  test('removes the folder that is left only if it holds nothing', async () => {
    const [empty, used] = [await threads.create(), await threads.create()];
    writeFileSync(join(used.workspace_dir, 'notes'), 'mine');
    for (const { thread_id } of [empty, used]) {
      const { workspace_kind } = await threads.update(thread_id, { workspace_dir: scratchDir() });
      expect(workspace_kind).toBe('folder');
    }
    expect(existsSync(empty.workspace_dir)).toBe(false);
    expect(readFileSync(join(used.workspace_dir, 'notes'), 'utf8')).toBe('mine');
  });

  test('is refused for a folder that does not exist, and during a run', async () => {
    const held = await holdRun(gateway);
    const change = (workspace_dir) =>
      threads.update(held.threadId, { workspace_dir, title: 'New' });
    await expect(change(scratchDir())).rejects.toMatchObject({ code: 'conflict' });
    await held.finish();
    await expect(change('/no/such/place')).rejects.toMatchObject({ code: 'invalid_workspace' });
    expect((await threads.get(held.threadId)).title).toBe('hold');
  });
});

test('the next start removes the folders of deletions that were cut off, but for work', async () => {
  const own = await startTestGateway();
  const { root, git } = newRepository(own);
  const create = () => inWorktree(own, 'probe', root);
  const [clean, dirty, halfGone, old] = [
    await create(),
    await create(),
    await create(),
    await create(),
  ];
  const all = [clean, dirty, halfGone, old, await own.client.threads.create()];
  writeFileSync(join(dirty.workspace_dir, 'work'), 'mine');

  await own.stop();
  renameSync(halfGone.workspace_dir, `${halfGone.workspace_dir}.removed`);
  rmSync(`${halfGone.workspace_dir}.removed/app`, { recursive: true });
  mkdirSync(`${clean.workspace_dir}.clone`);
  const store = await openSqliteStore(own.home.database);
  // As the last release stored it.
  await store.threads.update(old.thread_id, { worktree: null });
  for (const { thread_id } of all) await store.threads.delete(thread_id, '2027-01-01T00:00:00Z');
  await store.close();
  await own.start();

  const left = () =>
    readdirSync(own.home.workspaces).map((name) => join(own.home.workspaces, name));
  await expect.poll(left).toEqual([dirty.workspace_dir]);
  await expect.poll(() => git('worktree', 'list').split('\n')).toHaveLength(2);
});

test('a worktree whose thread a crash kept from being stored is removed at the next start', async () => {
  const crashing = await spawnTestGateway({ config: { agents } });
  const { root, git } = newRepository(crashing);
  const kept = await inWorktree(crashing, 'shell', root);
  const started = join(scratchDir(), 'started');
  const hook = `#!/bin/sh\n: > ${started}\nexec node -e 'setInterval(() => {}, 1000)'\n`;
  mkdirSync(join(root, '.git/hooks'), { recursive: true });
  writeFileSync(join(root, '.git/hooks/post-checkout'), hook, { mode: 0o700 });
  inWorktree(crashing, 'shell', root).catch(() => {});
  await expect.poll(() => existsSync(started)).toBe(true);
  expect(readdirSync(crashing.home.workspaces)).toHaveLength(2);

  await crashing.kill();
  await crashing.start();
  await expect
    .poll(() => git('branch', '--list', 'garyx/*', '--format=%(refname:short)'))
    .toBe(kept.worktree.branch);
  await expect
    .poll(() => readdirSync(crashing.home.workspaces))
    .toEqual([basename(kept.workspace_dir)]);
});
