import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { safeFileName } from '../../../src/core/files/attachments/incoming.ts';
import { MAX_ATTACHMENT_BYTES } from '../../../src/protocol/limits.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';
import { isAlive } from '../../support/processes.ts';
import { scratchDir } from '../../support/scratch.ts';
import { upload } from '../../support/storage.ts';
import { callTool } from '../../support/tools.ts';
import { newRepository } from '../files/support.ts';

let gateway;
let threads;
beforeAll(async () => {
  const where = { provider_type: 'command', command: 'sh', args: ['-c', 'pwd -P'] };
  gateway = await startTestGateway({ config: { agents: { where } } });
  threads = gateway.client.threads;
});

test('a thread with no workspace runs in a private folder of its own', async () => {
  const a = await threads.create({ agent_id: 'where' });
  const b = await threads.create();
  expect(a.thread_id).toMatch(/^thread::[0-9a-f-]{36}$/);
  expect(a.workspace_dir).not.toBe(b.workspace_dir);
  expect(statSync(a.workspace_dir).mode & 0o777).toBe(0o700);
  expect((await gateway.ask(a.thread_id, 'Where\nare you?')).text.trim()).toBe(a.workspace_dir);
  expect((await threads.get(a.thread_id)).title).toBe('Where are you?');
  expect(b.agent_id).toBe('probe');
});

test('a workspace must be an existing folder, given in full or under ~', async () => {
  const refusal = (workspace_dir) => threads.create({ workspace_dir }).catch((e) => e.message);
  expect(await refusal('/no/such/place')).toContain('/no/such/place does not exist');
  expect(await refusal('src')).toContain('must be an absolute path');
  expect(await refusal(gateway.home.config)).toContain('is a file');
  expect((await threads.create({ workspace_dir: '~' })).workspace_dir).toBe(gateway.env.HOME);
});

test('a change of agent applies from the next run', async () => {
  const first = await holdRun(gateway);
  await threads.update(first.threadId, { agent_id: 'where', title: 'Moved' });
  expect((await first.finish()).agent_id).toBe('held');
  expect((await gateway.ask(first.threadId, 'hi')).agent_id).toBe('where');
  await expect(threads.update(first.threadId, { agent_id: 'constructor' })).rejects.toMatchObject({
    code: 'unknown_agent',
  });
});

test('deleting a thread stops it and drops its follow-ups, but keeps its work and audit', async () => {
  const run = await holdRun(gateway);
  const { workspace_dir } = await threads.get(run.threadId);
  writeFileSync(join(workspace_dir, 'notes.txt'), 'mine');
  await callTool(run, 'schedule_followup', { delay_seconds: 600, prompt: 'later' });
  await threads.send(run.threadId, { text: 'queued' });

  expect((await threads.delete(run.threadId)).kept_workspace_dir).toBe(workspace_dir);
  expect(isAlive(run.pid)).toBe(false);
  expect(readFileSync(join(workspace_dir, 'notes.txt'), 'utf8')).toBe('mine');
  const filter = { thread_id: run.threadId };
  expect((await gateway.client.followups.list(filter)).followups).toEqual([]);
  expect((await gateway.client.toolCalls.list(filter)).tool_calls).toHaveLength(1);

  const unused = await threads.create();
  expect((await threads.delete(unused.thread_id)).kept_workspace_dir).toBeNull();
  expect(existsSync(unused.workspace_dir)).toBe(false);
});

describe('worktrees', () => {
  test("a thread works on a branch of its own, and never in the user's checkout", async () => {
    const { root, git } = newRepository(gateway);
    const request = { agent_id: 'where', workspace_dir: join(root, 'app'), worktree: true };
    const [dirty, clean] = [await threads.create(request), await threads.create(request)];
    expect((await gateway.ask(dirty.thread_id, 'hi')).text.trim()).toBe(dirty.workspace_dir);
    expect(readFileSync(join(dirty.workspace_dir, 'main.txt'), 'utf8')).toBe('committed');

    writeFileSync(join(dirty.workspace_dir, 'main.txt'), 'changed');
    expect(git('status', '--porcelain')).toBe('');
    expect((await threads.delete(dirty.thread_id)).kept_workspace_dir).toBe(dirty.workspace_dir);
    expect((await threads.delete(clean.thread_id)).kept_workspace_dir).toBeNull();
    expect(git('worktree', 'list').split('\n')).toHaveLength(2);
    expect(git('branch', '--list', 'garyx/*').split('\n')).toHaveLength(2);
  });

  test("a new file is kept, even where the user's git is set not to show it", async () => {
    const { root, git } = newRepository(gateway);
    git('config', 'status.showUntrackedFiles', 'no');
    const thread = await threads.create({ workspace_dir: root, worktree: true });
    writeFileSync(join(thread.workspace_dir, 'new.txt'), 'work');
    await threads.delete(thread.thread_id);
    expect(readFileSync(join(thread.workspace_dir, 'new.txt'), 'utf8')).toBe('work');
  });

  test('a folder outside git is refused', async () => {
    await expect(threads.create({ workspace_dir: scratchDir(), worktree: true })).rejects.toThrow(
      /not a git repository/,
    );
  });
});

describe('attachments', () => {
  test('are stored once, outside the workspace, typed by their content', async () => {
    const threadId = await gateway.newThread('where');
    const png = Buffer.from('89504e470d0a1a0a0000', 'hex');
    const message = {
      text: '',
      attachments: [upload('../../a.jpg', png), upload('a.jpg', 'text')],
    };
    await threads.send(threadId, message, { idempotencyKey: 'k' });
    const { run_id } = await threads.send(threadId, message, { idempotencyKey: 'k' });
    const { attachments } = await gateway.ended(run_id);

    expect(attachments).toMatchObject([
      { name: 'a.jpg', media_type: 'image/png', bytes: 10 },
      { name: 'a.jpg', media_type: 'text/plain', bytes: 4 },
    ]);
    expect(readFileSync(attachments[0].path)).toEqual(png);
    const folder = dirname(dirname(attachments[0].path));
    expect([dirname(folder), readdirSync(folder).length]).toEqual([gateway.home.attachments, 2]);
    await threads.delete(threadId);
    expect(existsSync(folder)).toBe(false);
  });

  test('may be empty', async () => {
    const message = { text: '', attachments: [upload('empty', '')] };
    const { run_id } = await threads.send(await gateway.newThread('where'), message);
    const { status, attachments } = await gateway.ended(run_id);
    expect([status, readFileSync(attachments[0].path, 'utf8')]).toEqual(['completed', '']);
  });

  test('may reach the limit, and not pass it', async () => {
    const threadId = await gateway.newThread('where');
    const send = (bytes) =>
      threads.send(threadId, { text: 'x', attachments: [upload('big', Buffer.alloc(bytes))] });
    await expect(send(MAX_ATTACHMENT_BYTES + 1)).rejects.toThrow('limit of 20 MiB');
    expect((await send(MAX_ATTACHMENT_BYTES)).attachments[0].bytes).toBe(MAX_ATTACHMENT_BYTES);
  });

  test.each([
    ['C:\\Users\\me\\shot 1.png', 'shot_1.png'],
    ['..', 'file'],
    ['', 'file'],
    ['.bashrc', 'bashrc'],
    ['-rf', 'rf'],
    ['a\0b\n$(id).txt', 'a_b_id_.txt'],
    ['报告.pdf', '报告.pdf'],
    [`${'𠮷'.repeat(200)}.txt`, `${'𠮷'.repeat(48)}.txt`],
  ])('%j is saved as %j', (given, saved) => {
    expect(safeFileName(given)).toBe(saved);
  });
});
