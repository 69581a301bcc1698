import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { shortId } from '../../../src/protocol/ids.ts';
import { runCli } from '../../cli/harness.ts';
import { TestClock } from '../../support/clock.ts';
import { heldAgent, spawnTestGateway, startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { scratchDir } from '../../support/scratch.ts';
import { gitIn, newRepository, noticesIn, shellAgent } from './support.ts';

const SECRET = 'canary-7d1f4c9b2e6a8035';
const LINES = Array.from({ length: 20 }, (_, index) => `line ${index}\n`).join('');
const config = {
  agents: { sh: shellAgent(), off: shellAgent({ snapshots: false }) },
  mcp_servers: { off: { command: 'true', enabled: false, env: { API_TOKEN: SECRET } } },
};
let shared;
beforeAll(async () => {
  shared = await startTestGateway({ config });
});

/** A thread in a folder with these files. `run` makes a run that does what a function does. */
async function workspace(files = {}, { gateway = shared, root = scratchDir() } = {}) {
  const at = (path) => join(root, path);
  const write = (some) => {
    for (const [path, content] of Object.entries(some)) {
      fs.mkdirSync(dirname(at(path)), { recursive: true });
      if (content === null) fs.rmSync(at(path), { recursive: true });
      else fs.writeFileSync(at(path), content);
    }
  };
  write(files);
  const threadId = await gateway.newThread('held', { workspace_dir: root });
  const hold = () => holdRun(gateway, { threadId });
  const run = async (work) => {
    const held = await hold();
    if (typeof work === 'function') work();
    else write(work);
    return (await held.finish()).run_id;
  };
  const read = (path) => (fs.existsSync(at(path)) ? fs.readFileSync(at(path), 'utf8') : null);
  const say = async (text) => (await gateway.client.threads.send(threadId, { text })).reply;
  return { root, threadId, at, write, read, hold, run, say, runs: gateway.client.runs };
}
const listed = ({ files }) => files.map(({ status, path }) => `${status} ${path}`);

describe('a diff', () => {
  test('has what the run changed, and not what was changed before or after it', async () => {
    const { run, runs, write } = await workspace({ a: 'one\n', b: LINES, c: 'x\n', mine: '1' });
    await run({});
    write({ mine: '2' });
    const id = await run({ a: 'two\nthree\n', b: null, 'sub/b': LINES, c: null, d: '\0' });
    write({ mine: '3' });

    const changes = await runs.changes(id);
    expect(changes.files).toMatchObject([
      { path: 'a', status: 'modified', additions: 2, deletions: 1 },
      { path: 'c', status: 'deleted', deletions: 1 },
      { path: 'd', status: 'added', binary: true },
      { path: 'sub/b', status: 'renamed', old_path: 'b', additions: 0 },
    ]);
    expect(changes.files[0].patch).toMatch(/^diff --git a\/a b\/a\n.*-one\n\+two\n\+three\n$/s);
    expect((await runs.get(id)).changes).toEqual({ files: 4, additions: 2, deletions: 2 });
  });

  test('is empty for a run that changed nothing, and covers a private folder', async () => {
    const threadId = await shared.newThread('sh');
    const idle = await shared.ask(threadId, 'true');
    expect(idle.changes).toBeUndefined();
    expect(await shared.client.runs.changes(idle.run_id)).toMatchObject({ files: [], patch: '' });
    const failed = await shared.ask(threadId, 'echo x > new; exit 1');
    expect(failed).toMatchObject({ status: 'failed', changes: { files: 1 } });
  });

  test('of a running run is what it has changed so far', async () => {
    const { hold, write, runs } = await workspace();
    const held = await hold();
    write({ a: 'x' });
    expect(listed(await runs.changes(held.runId))).toEqual(['added a']);
    await expect(runs.undo(held.runId)).rejects.toThrow('has not ended');
    await held.finish();
  });

  test('sees an edit that keeps the size and the time of its file', async () => {
    const { run, runs, at, write } = await workspace({ a: 'one' });
    fs.utimesSync(at('a'), 1000, 1000);
    await run({});
    const id = await run(() => {
      write({ a: 'two' });
      fs.utimesSync(at('a'), 1000, 1000);
    });
    expect(listed(await runs.changes(id))).toEqual(['modified a']);
  });

  test('names the ignored, oversized and irregular files that it leaves out', async () => {
    const { run, runs, write, read, at } = await workspace({
      '.gitignore': '*.log\n',
      'old.log': 'same',
      grows: 'small',
    });
    const id = await run(() => {
      write({ a: 'x', 'new.log': 'x', 'node_modules/b/c': 'x', grows: Buffer.alloc(11 * MiB) });
      execFileSync('mkfifo', [at('pipe')]);
    });
    const changes = await runs.changes(id);
    expect(listed(changes)).toEqual(['added a']);
    expect(changes.left_out.map(({ path, reason }) => `${path} ${reason}`)).toEqual([
      ...['grows too_large', 'new.log ignored', 'node_modules ignored', 'pipe unreadable'],
    ]);
    expect((await runs.undo(id)).left_out).toEqual(changes.left_out);
    expect([read('a'), read('new.log'), read('grows').length]).toEqual([null, 'x', 11 * MiB]);
  });

  test('is not fooled by a run that changes what is ignored', async () => {
    const { run, runs, read } = await workspace({ '.gitignore': '.env\n', '.env': 'key', a: '1' });
    const id = await run({ '.gitignore': 'a\n', a: '2' });
    expect(listed(await runs.changes(id))).toEqual(['modified .gitignore', 'modified a']);
    const next = await runs.changes(await run({ '.env': 'new', a: '33' }));
    expect([listed(next), next.left_out]).toMatchObject([['modified .env'], [{ path: 'a' }]]);
    await run({ a: '2' });
    await runs.undo(id);
    expect([read('.env'), read('a')]).toEqual(['new', '1']);
  });

  test('keeps to the ignore rules of the repository around it, unless they ignore all of it', async () => {
    const { root } = newRepository(shared);
    const inside = await workspace({}, { root: join(root, 'app') });
    const id = await inside.run({ 'a.log': 'x', b: 'x' });
    expect(listed(await inside.runs.changes(id))).toEqual(['added b']);
    const ignored = await workspace({ a: '1' }, { root: join(root, 'all.log') });
    expect(listed(await ignored.runs.changes(await ignored.run({ a: '2' })))).toEqual([
      'modified a',
    ]);
  });

  test('points out what runs by itself later, even where it is ignored', async () => {
    const { root } = newRepository(shared);
    const { run, runs, read } = await workspace({ '.gitignore': '.claude/\n' }, { root });
    const planted = ['.claude/settings.local.json', '.git/hooks/pre-commit'];
    const id = await run({ [planted[0]]: '{}', [planted[1]]: 'evil', '.claude/notes': '', a: '' });
    expect((await runs.get(id)).changes).toMatchObject({ files: 3, runs_later: planted });
    const { files, patch } = await runs.changes(id);
    expect(files.filter((file) => file.runs_later).map(({ path }) => path)).toEqual(planted);
    expect(patch).toContain('+++ b/.git/hooks/pre-commit\n');
    await runs.undo(id);
    expect(planted.map(read)).toEqual([null, null]);
  });

  test("hides the gateway's secrets, which an undo puts back whole", async () => {
    const { run, runs, read } = await workspace({ a: SECRET });
    const id = await run({ a: null });
    expect(JSON.stringify(await runs.changes(id))).not.toContain(SECRET);
    await runs.undo(id);
    expect(read('a')).toBe(SECRET);
  });

  test('is cut between files when it is long, and is still undone whole', async () => {
    const { run, runs, root } = await workspace();
    const files = Array.from({ length: 24 }, (_, index) => [index, `${index} `.repeat(300_000)]);
    const id = await run(Object.fromEntries(files));
    const changes = await runs.changes(id);
    expect([changes.files.length, changes.truncated]).toEqual([24, true]);
    expect(changes.files.at(-1).patch).toBeNull();
    await runs.undo(id);
    expect(fs.readdirSync(root)).toEqual([]);
    await runs.redo(id);
    for (const [name, text] of files)
      expect(fs.readFileSync(join(root, `${name}`), 'utf8') === text).toBe(true);
  });

  test("of a thread joins its runs, without other people's files and what was undone", async () => {
    const { run, runs, write, threadId } = await workspace({ a: '1\n' });
    await run({ a: '2\n', passing: 'x' });
    write({ mine: 'x' });
    await run({ a: '3\n', passing: null });
    await runs.undo(await run({ b: 'x' }));
    const changes = await shared.client.threads.changes(threadId);
    expect(listed(changes)).toEqual(['modified a']);
    expect(changes.patch).toContain('-1\n+3\n');
  });
});

describe("the user's repository", () => {
  test('is not touched, and nothing that it or a nested one names is run', async () => {
    const { root, git } = newRepository(shared);
    const { run, runs, write, read, at } = await workspace({ 'nested/a': '1\r\n' }, { root });
    const canary = join(scratchDir(), 'ran');
    for (const one of [git, gitIn(at('nested'), shared)]) {
      one('init', '--quiet');
      for (const key of [
        'core.fsmonitor',
        'filter.x.clean',
        'filter.x.smudge',
        'diff.x.textconv',
      ]) {
        one('config', key, `touch ${canary}`);
      }
    }
    write({ '.gitattributes': '* filter=x diff=x text eol=lf -diff\n' });
    const state = () =>
      fs
        .readdirSync(at('.git'), { recursive: true })
        .map((name) => [name, fs.statSync(at(`.git/${name}`)).mtimeMs]);
    const before = state();

    const id = await run({ 'nested/a': '2\r\n', 'app/main.txt': null });
    expect((await runs.changes(id)).patch).toContain('-1\r\n+2\r\n');
    await runs.undo(id);
    expect([read('nested/a'), read('app/main.txt')]).toEqual(['1\r\n', 'committed']);
    expect([state(), fs.existsSync(canary)]).toEqual([before, false]);
  });
});

describe('an undo', () => {
  test('keeps later edits, in other files and in other lines of the same one', async () => {
    const { run, runs, write, read } = await workspace({ a: LINES, b: 'old' });
    const id = await run({ a: LINES.replace('line 1\n', 'bad\n'), 'new/deep/c': 'x' });
    write({ a: `${read('a')}mine\n`, b: 'mine' });
    expect(listed(await runs.undo(id))).toEqual(['merged a', 'removed new/deep/c']);
    expect([read('a'), read('b'), read('new')]).toEqual([`${LINES}mine\n`, 'mine', null]);
  });

  test('refuses whole on a conflict, and names each file', async () => {
    const { run, write, read } = await workspace({ a: '1', b: '1', gone: '1' });
    const id = await run({ a: '2', b: '2', gone: null, made: '2' });
    write({ b: 'mine', 'gone/mine': 'x', made: 'mine' });
    const response = await shared.fetch(`/api/runs/${id}/undo`, { method: 'POST' });
    expect(response.status).toBe(409);
    expect((await response.json()).error.message).toContain('conflict: b, made, gone.');
    expect(read('a')).toBe('2');
  });

  test('is done once, and a redo takes it back', async () => {
    const { run, runs, read, threadId } = await workspace({ a: '1' });
    const id = await run({ a: '2' });
    await expect(runs.redo(id)).rejects.toThrow('has not been undone');
    const both = await Promise.allSettled([runs.undo(id), runs.undo(id)]);
    expect(both.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect([read('a'), (await runs.changes(id)).undone_at]).toEqual(['1', expect.any(String)]);
    await runs.redo(id);
    expect([read('a'), (await runs.changes(id)).undone_at]).toEqual(['2', null]);
    expect((await shared.events(threadId)).slice(-2)).toMatchObject([
      { type: 'run_undone', run_id: id, file_count: 1, by: { channel: 'api' } },
      { type: 'run_redone' },
    ]);
  });

  test('gives a private file back as private', async () => {
    const { run, runs, at } = await workspace({ deleted: '1', edited: '1' });
    for (const name of ['deleted', 'edited']) fs.chmodSync(at(name), 0o600);
    await runs.undo(await run({ deleted: null, edited: '2' }));
    for (const name of ['deleted', 'edited'])
      expect(fs.statSync(at(name)).mode & 0o777).toBe(0o600);
  });

  test('writes through no link, of either kind', async () => {
    const outside = scratchDir();
    const { run, runs, at, write, read } = await workspace({ 'dir/a': '1', b: '1' });
    const id = await run({ 'dir/a': null, b: '2' });
    write({ dir: null });
    fs.symlinkSync(outside, at('dir'));
    await expect(runs.undo(id)).rejects.toThrow('conflict: dir/a.');

    fs.unlinkSync(at('dir'));
    fs.linkSync(at('b'), join(outside, 'b'));
    await runs.undo(id);
    expect([read('b'), fs.readdirSync(outside)]).toEqual(['1', ['b']]);
    expect(fs.readFileSync(join(outside, 'b'), 'utf8')).toBe('2');
  });

  test('refuses when a link has taken the place of the workspace', async () => {
    const { run, runs, root } = await workspace({ a: '1' }, { root: join(scratchDir(), 'work') });
    const id = await run({ a: '2' });
    fs.renameSync(root, `${root}-moved`);
    fs.symlinkSync(`${root}-moved`, root);
    await expect(runs.undo(id)).rejects.toThrow('is no longer there');
  });

  test.runIf(process.platform === 'linux')(
    'and a snapshot stay inside while a job swaps a folder for a link',
    async () => {
      const names = Array.from({ length: 100 }, (_, index) => `dir/${index}`);
      const filled = (text) => Object.fromEntries(names.map((name) => [name, text]));
      const outside = await workspace(filled('canary'));
      const { run, runs, root, hold } = await workspace(filled('1'));
      const id = await run(filled('2'));
      const swap = `const fs = require('fs'), go = (f) => { try { f() } catch {} };
        fs.symlinkSync(${JSON.stringify(outside.at('dir'))}, 'link'); console.log();
        for (;;) for (const name of ['link', 'real']) {
          go(() => fs.renameSync('dir', name === 'link' ? 'real' : 'link'));
          go(() => fs.renameSync(name, 'dir'));
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 8);
        }`;
      const job = spawn(process.execPath, ['-e', swap], { cwd: root });
      onTestFinished(() => job.kill('SIGKILL'));
      await new Promise((resolve) => job.stdout.once('data', resolve));

      const held = await hold();
      for (let round = 0; round < 8; round++) {
        expect((await runs.changes(held.runId)).patch).not.toContain('canary');
      }
      await held.finish();
      for (let round = 0; round < 8; round++) {
        await runs
          .undo(id)
          .then(() => runs.redo(id))
          .catch(() => {});
      }
      job.kill('SIGKILL');
      expect(new Set(names.map(outside.read))).toEqual(new Set(['canary']));
      expect(fs.readdirSync(outside.at('dir'))).toHaveLength(100);
    },
  );

  test.skipIf(process.getuid() === 0)('that cannot write one file changes none', async () => {
    const { run, runs, at, read } = await workspace({ a: '1', 'locked/b': '1' });
    const id = await run({ a: '2', 'locked/b': '2', c: '2' });
    fs.chmodSync(at('locked'), 0o500);
    const undoing = runs.undo(id).finally(() => fs.chmodSync(at('locked'), 0o700));
    await expect(undoing).rejects.toThrow(
      'locked/b could not be written (EACCES). Nothing was changed.',
    );
    expect([read('a'), read('c')]).toEqual(['2', '2']);
  });

  test('is told to the agent at its next turn, once', async () => {
    const { run, runs, hold } = await workspace({ a: '1' });
    await runs.undo(await run({ a: '2' }));
    const next = await hold();
    expect(next.prompt).toMatch(/\[The user has undone the file changes .*: "a"\..*\]\n\nhold$/);
    await next.finish();
    const later = await hold();
    expect(later.prompt).not.toContain('undone');
    await later.finish();
  });

  test('waits for a run in the same folder, and must be forced where runs overlapped', async () => {
    const outer = await workspace({ 'sub/a': '1' });
    const inner = await workspace({}, { root: outer.at('sub') });
    const other = await inner.hold();
    const id = await outer.run({ 'sub/a': '2' });
    await expect(outer.runs.undo(id, { force: true })).rejects.toThrow('is working in this folder');
    await other.finish();

    expect((await outer.runs.changes(id)).overlapping_run_ids).toEqual([other.runId]);
    expect((await outer.runs.changes(other.runId)).overlapping_run_ids).toEqual([id]);
    await expect(outer.runs.undo(id)).rejects.toThrow(shortId(other.runId));
    expect(await outer.say('/undo force')).toContain('restored sub/a');
  });

  test('by command goes a run further back each time', async () => {
    const { run, say, read } = await workspace({ a: '1' });
    expect(await say('/undo')).toBe('This thread has nothing to undo.');
    await run({ a: '2' });
    await run({ a: '3' });
    await run({});
    const steps = [];
    for (const command of ['/undo', '/undo', '/undo', '/redo', '/redo']) {
      await say(command);
      steps.push(read('a'));
    }
    expect(steps).toEqual(['2', '1', '1', '2', '3']);
    expect(await say('/diff all')).toMatch(/^This thread:\nmodified a \(\+1 -1\)\n.*-1\n.*\+3/s);
    expect(await say('/undo that please')).toContain('There is no run "that please"');
  });
});

describe('without a snapshot', () => {
  test('an agent that has them turned off runs as before', async () => {
    const run = await shared.ask(await shared.newThread('off'), 'echo x > a');
    expect(run.changes).toBeUndefined();
    await expect(shared.client.runs.changes(run.run_id)).rejects.toThrow('"snapshots": false');
  });

  test('a run goes on when one takes too long, and its thread is told once', async () => {
    const gateway = await startTestGateway({
      config: { ...config, gateway: { snapshot_wait_seconds: 1 } },
    });
    const workspace_dir = scratchDir();
    execFileSync('mkfifo', [join(workspace_dir, '.gitignore')]);
    const thread_id = await gateway.newThread('sh', { workspace_dir });
    for (const _ of [1, 2]) {
      const { run_id, status } = await gateway.ask(thread_id, 'echo x > a');
      expect(status).toBe('completed');
      await expect(gateway.client.runs.undo(run_id)).rejects.toThrow('took more than 1 s');
    }
    expect(await noticesIn(gateway, { thread_id }, 'snapshot_failed')).toHaveLength(1);
  });

  test('GARYX_HOME has none, or each would hold those before it', async () => {
    const gateway = await startTestGateway();
    const thread = await gateway.client.threads.create({ workspace_dir: gateway.home.root });
    const { run_id } = await gateway.ask(thread.thread_id, 'hello');
    await expect(gateway.client.runs.changes(run_id)).rejects.toThrow('It is GARYX_HOME');
  });

  test('a run completes though it has removed its workspace', async () => {
    const { run, runs, root } = await workspace({ a: '1' }, { root: join(scratchDir(), 'work') });
    const id = await run(() => fs.rmSync(root, { recursive: true }));
    expect((await runs.get(id)).status).toBe('completed');
    await expect(runs.changes(id)).rejects.toThrow('is no longer there');
  });
});

test('a run that a crash cut off has its diff and its undo, from the command line', async () => {
  const gateway = await spawnTestGateway();
  const { hold, write, read, runs, threadId } = await workspace({ a: '1\n' }, { gateway });
  const { runId } = await hold();
  write({ a: 'half\n' });
  await gateway.kill();
  await gateway.start();
  expect(await runs.get(runId)).toMatchObject({ status: 'interrupted', changes: { files: 1 } });

  const garyx = (...args) => runCli(gateway.env, args);
  expect(await garyx('run', 'diff', shortId(runId))).toMatchObject({
    stdout: expect.stringMatching(/^diff --git.*-1\n\+half\n$/s),
    stderr: 'This includes whatever changed while the gateway was down.\n',
  });
  expect((await garyx('thread', 'diff', threadId, '--stat')).stdout).toBe('modified a (+1 -1)\n');
  expect((await garyx('run', 'undo', shortId(runId))).stdout).toMatch(
    /^restored a\n.*commits, pushes and tool calls stand/,
  );
  expect(read('a')).toBe('1\n');
  expect((await garyx('runs')).stdout).toContain('Its changes were undone at');
  expect((await garyx('run', 'redo', shortId(runId))).code).toBe(0);
  expect((await runs.list()).runs).toMatchObject([{ undone_at: null }]);
  expect(read('a')).toBe('half\n');
});

describe('pruning', () => {
  async function start(settings = {}) {
    const clock = new TestClock();
    const agents = { held: heldAgent({ timeout_seconds: 1e6, stall_seconds: 1e6 }) };
    const gateway = await startTestGateway({ clock, config: { gateway: settings, agents } });
    const vaults = () => fs.readdirSync(gateway.home.snapshots);
    const stored = () => {
      const git = gitIn(join(gateway.home.snapshots, vaults()[0]), gateway);
      return git('cat-file', '--batch-all-objects', '--batch');
    };
    return { clock, gateway, vaults, stored };
  }

  test("erases a deleted thread's snapshots, and keeps another's in the same folder", async () => {
    const { gateway, vaults, stored } = await start();
    const first = await workspace({ a: 'private-draft' }, { gateway });
    const second = await workspace({}, { gateway, root: first.root });
    await first.run({ a: '1' });
    const kept = await second.run({ a: '2' });
    expect(stored()).toContain('private-draft');

    await gateway.client.threads.delete(first.threadId);
    await expect.poll(stored).not.toContain('private-draft');
    await second.runs.undo(kept);
    expect(second.read('a')).toBe('1');
    await gateway.client.threads.delete(second.threadId);
    await expect.poll(vaults).toEqual([]);
  });

  test('erases old snapshots, and the folder is then read afresh', async () => {
    const { gateway, clock, vaults } = await start({ snapshot_retention_days: 1 });
    const { run, runs, read } = await workspace({ a: '1' }, { gateway });
    const old = await run({ a: '2' });
    clock.advance(25 * 3_600_000);
    await expect.poll(vaults).toEqual([]);
    await expect(runs.changes(old)).rejects.toThrow('has been pruned');
    await runs.undo(await run({ a: '3' }));
    expect(read('a')).toBe('2');
  });

  test('keeps within its room, and the folder that was used least lately goes first', async () => {
    const { gateway, clock, vaults } = await start({ snapshot_max_mb: 1.5 });
    const ids = [];
    for (const _ of [1, 2]) {
      ids.push(await (await workspace({}, { gateway })).run({ a: randomBytes(MiB) }));
    }
    clock.advance(3_600_000);
    await expect.poll(vaults).toHaveLength(1);
    await expect(gateway.client.runs.changes(ids[0])).rejects.toThrow('has been pruned');
    expect(listed(await gateway.client.runs.changes(ids[1]))).toEqual(['added a']);
  });

  test('a folder whose snapshots were deleted by hand gets new ones', async () => {
    const { gateway } = await start();
    const { run, runs, read } = await workspace({ a: '1', b: '1' }, { gateway });
    const old = await run({ a: '2' });
    fs.rmSync(gateway.home.snapshots, { recursive: true });
    await expect(runs.undo(old)).rejects.toThrow('has been pruned');
    await runs.undo(await run({ b: '2' }));
    expect(read('b')).toBe('1');
  });
});
