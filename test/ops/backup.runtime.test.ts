import * as fs from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { startTestGateway } from '../support/gateway.ts';
import { heldRun, holdRun } from '../support/held-run.ts';
import { scratchDir } from '../support/scratch.ts';
import { callTool } from '../support/tools.ts';
import { newUser } from './support.ts';

async function backUp(env, ...args) {
  const { code, stdout, stderr } = await runCli(env, ['backup', ...args]);
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

async function refuses(env, args, reason) {
  const { code, stderr } = await runCli(env, ['backup', ...args]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(reason) });
}

test('a backup taken under load restores into another home, where work goes on', async () => {
  const old = await startTestGateway();
  const running = await holdRun(old);
  const { threadId } = running;
  await callTool(running, 'schedule_followup', { delay_seconds: 3600, prompt: 'later' });
  const attachments = [{ name: 'note.txt', data: btoa('attached') }];
  const queued = await old.client.threads.send(threadId, { text: 'queued', attachments });
  const { workspace_dir } = await old.client.threads.get(threadId);
  fs.writeFileSync(join(workspace_dir, 'work.sh'), 'work', { mode: 0o700 });
  fs.symlinkSync('missing', join(workspace_dir, 'link'));

  const made = [];
  let backup;
  const writing = (async () => {
    while (!backup) made.push(await old.newThread());
  })();
  await expect.poll(() => made.length).toBeGreaterThan(0);
  const before = [...made];
  backup = await backUp(old.env, scratchDir());
  await writing;
  expect(fs.statSync(backup).mode & 0o777).toBe(0o700);
  await old.stop();
  fs.rmSync(old.home.root, { recursive: true });

  const fresh = await startTestGateway();
  await fresh.stop();
  fs.rmSync(fresh.home.root, { recursive: true });
  await backUp(fresh.env, 'restore', backup);
  await fresh.start();

  expect(fresh.token).toBe(old.token);
  for (const id of before) await fresh.client.threads.get(id);
  expect((await fresh.ended(running.runId)).status).toBe('interrupted');
  expect((await fresh.client.followups.list()).followups).toMatchObject([{ prompt: 'later' }]);
  expect((await fresh.client.toolCalls.list()).tool_calls).toHaveLength(1);

  const resumed = await heldRun(fresh, queued);
  const moved = workspace_dir.replace(old.home.root, fresh.home.root);
  expect(resumed.env.PWD).toBe(moved);
  expect(fs.statSync(join(moved, 'work.sh')).mode & 0o777).toBe(0o700);
  expect(fs.readlinkSync(join(moved, 'link'))).toBe('missing');
  expect(fs.readFileSync(JSON.parse(resumed.env.GARYX_ATTACHMENTS)[0].path, 'utf8')).toBe(
    'attached',
  );
  expect((await resumed.finish()).status).toBe('completed');
});

test('a restore needs a stopped gateway and --force, and keeps what it replaces', async () => {
  const gateway = await startTestGateway();
  const { env, home } = gateway;
  const kept = await gateway.newThread();
  const backup = await backUp(env, '--no-workspaces');
  expect(fs.readdirSync(backup)).not.toContain('workspaces');
  await gateway.newThread();

  await refuses(env, ['restore', backup, '--force'], /already running/);
  await gateway.stop();
  fs.writeFileSync(home.database, 'damaged');
  await refuses(env, ['restore', backup], /--force/);
  const { previous } = JSON.parse(await backUp(env, 'restore', backup, '--force', '--json'));

  expect(fs.readFileSync(join(previous, 'garyx.db'), 'utf8')).toBe('damaged');
  expect(fs.readdirSync(home.workspaces)).toHaveLength(2);
  await gateway.start();
  expect((await gateway.client.threads.list()).threads).toMatchObject([{ thread_id: kept }]);
});

test('what is not a sound backup, or no place for one, is refused', async () => {
  const gateway = await startTestGateway();
  const { env, home } = gateway;
  const backup = await backUp(env, join(scratchDir(), 'new', 'name'));
  await refuses(env, [backup], /earlier backup/);
  await refuses(env, [home.workspaces], /part of what it copies/);
  await refuses(env, [join(backup, 'backup.json', 'new')], /Nothing can be written in .*folder/);
  const link = join(scratchDir(), 'link');
  fs.symlinkSync(home.root, link);
  await refuses(env, [join(link, 'workspaces', 'new')], /part of what it copies/);

  const other = newUser();
  await refuses(other, [], /nothing to back up/);
  await refuses(other, ['restore', scratchDir()], /not a whole backup/);
  const database = new DatabaseSync(join(backup, 'garyx.db'));
  database.exec('insert into migrations values (999)');
  database.close();
  await refuses(other, ['restore', backup, '--force'], /format 999.*Upgrade/);
  fs.truncateSync(join(backup, 'garyx.db'), 8192);
  await refuses(other, ['restore', backup, '--force'], /malformed|damaged/);
  expect(fs.readdirSync(other.GARYX_HOME)).toEqual(['garyx.json']);
});

test('in team mode it points to pg_dump, without showing the password', async () => {
  const env = newUser({
    config: { gateway: { database_url: 'postgres://u:canary@127.0.0.1/db' } },
  });
  const { code, stderr } = await runCli(env, ['backup']);
  expect(code).toBe(1);
  expect(stderr).toContain('pg_dump');
  expect(stderr).not.toContain('canary');
});
