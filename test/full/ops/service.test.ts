import { spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findExecutable } from '../../../src/process/executable.ts';
import { runCli } from '../../cli/harness.ts';
import { addServiceManager, newUser, takenPort } from '../../ops/support.ts';

test("systemd's own checker accepts the unit, however odd its paths", async () => {
  const analyze = findExecutable('systemd-analyze', process.env.PATH);
  expect(analyze, 'This test needs systemd-analyze.').toBeDefined();
  const env = newUser({ folder: 'the "user\'s" 100%z \\ $HOME' });
  addServiceManager(env, 'systemctl');
  const { stdout } = await runCli(env, ['gateway', 'install', '--no-start', '--json']);
  const { file } = JSON.parse(stdout);

  // It only reads files, and most faults are warnings that leave its exit code at 0.
  const options = { env: { ...env, XDG_RUNTIME_DIR: env.TMPDIR }, encoding: 'utf8' };
  const verify = () => spawnSync(analyze, ['--user', 'verify', file], options);
  expect(verify()).toMatchObject({ status: 0, stdout: '', stderr: '' });
  appendFileSync(file, '[Service]\nEnvironment="A=100%z"\n');
  expect(verify().stderr).toContain('specifier');
});

test('a service whose gateway cannot start is not reported as running', async () => {
  const env = newUser({ config: { gateway: { port: await takenPort() } } });
  addServiceManager(env, 'systemctl');
  const { code, stderr } = await runCli(env, ['gateway', 'install']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/did not come up.*journalctl --user --unit garyx.service/);
});
