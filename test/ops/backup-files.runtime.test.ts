import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runCli, startCli } from '../cli/harness.ts';
import { startTestGateway } from '../support/gateway.ts';
import { scratchDir } from '../support/scratch.ts';

const latin1 = (folder, name) => Buffer.concat([Buffer.from(folder), Buffer.from(name, 'latin1')]);

async function stoppedGateway() {
  const gateway = await startTestGateway();
  await gateway.stop();
  fs.mkdirSync(gateway.home.workspaces, { recursive: true });
  return gateway;
}

/** A backup that waits half way until its stdin ends, with the folder that it is being made in. */
async function backupUnderWay({ env, home }) {
  fs.writeFileSync(join(home.workspaces, 'held'), '');
  const folder = scratchDir();
  const preload = fileURLToPath(new URL('held-copy.cjs', import.meta.url));
  const NODE_OPTIONS = `--require ${JSON.stringify(preload)}`;
  const cli = startCli({ ...env, NODE_OPTIONS }, ['backup', folder]);
  await cli.shows('The copy is held.');
  expect(fs.readdirSync(folder)).toEqual([expect.stringContaining('.partial-')]);
  return { ...cli, folder };
}

// The file systems of macOS refuse such names.
test.runIf(process.platform === 'linux')(
  'names that are not UTF-8 are backed up and restored',
  async () => {
    const { env, home } = await stoppedGateway();
    const paths = ['/top\xff', '/workspaces/d\xe9j\xe0/caf\xe9.txt'].map((name) =>
      latin1(home.root, name),
    );
    const link = join(home.workspaces, 'link');
    fs.mkdirSync(latin1(home.workspaces, '/d\xe9j\xe0'));
    for (const path of paths) fs.writeFileSync(path, 'kept');
    fs.symlinkSync(paths[0], link);
    const backup = (await runCli(env, ['backup', scratchDir()])).stdout.trim();

    for (const path of [...paths, link]) fs.unlinkSync(path);
    expect((await runCli(env, ['backup', 'restore', backup, '--force'])).code).toBe(0);
    for (const path of [...paths, link]) expect(fs.readFileSync(path, 'utf8')).toBe('kept');
  },
);

test('a backup fails, and leaves nothing, if a folder of the home leads nowhere', async () => {
  const { env, home } = await stoppedGateway();
  fs.rmdirSync(home.workspaces);
  fs.symlinkSync(join(scratchDir(), 'not-mounted'), home.workspaces);
  const { code, stderr } = await runCli(env, ['backup']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('workspaces cannot be copied')]);
  expect(fs.readdirSync(home.backups)).toEqual([]);
});

test.skipIf(process.getuid() === 0)('a backup fails if a file cannot be read', async () => {
  const { env, home } = await stoppedGateway();
  fs.writeFileSync(join(home.workspaces, 'shut'), 'text', { mode: 0 });
  const { code, stderr } = await runCli(env, ['backup']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('shut cannot be copied')]);
});

test('a pipe, which holds no data, is named and left out of a backup', async () => {
  const { env, home } = await stoppedGateway();
  const pipe = join(home.workspaces, 'pipe');
  execFileSync('mkfifo', [pipe]);
  const { code, stderr } = await runCli(env, ['backup']);
  expect([code, stderr]).toEqual([0, expect.stringContaining(pipe)]);
});

test('Ctrl-C in a backup leaves nothing', async () => {
  const { child, ended, folder } = await backupUnderWay(await stoppedGateway());
  child.kill('SIGINT');
  child.stdin.end();
  expect((await ended).code).toBe(130);
  expect(fs.readdirSync(folder)).toEqual([]);
});

test('a backup removes what a killed one left, but not what a live one is filling', async () => {
  const gateway = await stoppedGateway();
  const { child, ended, folder } = await backupUnderWay(gateway);
  const partialsAfterBackup = async () => {
    expect((await runCli(gateway.env, ['backup', folder, '--no-workspaces'])).code).toBe(0);
    return fs.readdirSync(folder).filter((name) => name.includes('.partial-'));
  };
  expect(await partialsAfterBackup()).toHaveLength(1);
  child.kill('SIGKILL');
  await ended;
  expect(await partialsAfterBackup()).toEqual([]);
});
