// What `doctor`, `onboard` and `status` say and do about the sandbox.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { startTestGateway } from '../support/gateway.ts';
import { testOnLinux } from '../support/linux.ts';
import { addProgram, doctor, newUser } from './support.ts';

const NO_BUBBLEWRAP = { GARYX_TEST_BWRAP: '/no/bwrap' };
const shell = (script, more = {}) => ({
  provider_type: 'command',
  command: 'sh',
  args: ['-c', script],
  ...more,
});
const sandboxIn = (env) =>
  JSON.parse(readFileSync(join(env.GARYX_HOME, 'garyx.json'), 'utf8')).gateway.sandbox;

testOnLinux('doctor makes the proof, and warns of `full` without a sandbox', async () => {
  const agents = {
    free: shell('', { permission_mode: 'full' }),
    boxed: shell('', { permission_mode: 'full', sandbox: true }),
    careful: shell(''),
  };
  const { code, checks } = await doctor(newUser({ config: { agents } }));
  expect(code).toBe(0);
  expect(Object.values(checks).filter(({ name }) => name.startsWith('sandbox'))).toMatchObject([
    { name: 'sandbox', status: 'ok' },
    { name: 'sandbox free', status: 'warning', fix: expect.stringContaining('free.sandbox true') },
  ]);
});

testOnLinux('doctor says how to install bubblewrap, and fails only if it is needed', async () => {
  const unused = await doctor(newUser({ env: NO_BUBBLEWRAP }));
  expect(unused.code).toBe(0);
  expect(unused.checks.sandbox.detail).toContain('apt install bubblewrap');

  const config = { gateway: { sandbox: true } };
  expect(await doctor(newUser({ env: NO_BUBBLEWRAP, config }))).toMatchObject({
    code: 1,
    checks: { sandbox: { status: 'failed', fix: expect.stringContaining('apt install') } },
  });
});

test('doctor names a login or a path for which a run would be refused', async () => {
  const agents = { mine: shell('', { sandbox: { read: ['~/absent'] } }) };
  const env = newUser({ config: { gateway: { sandbox: true }, agents } });
  addProgram(env, 'claude', 'echo 2.1.0');
  expect((await doctor(env)).checks).toMatchObject({
    'sandbox claude': { fix: expect.stringContaining('claude setup-token') },
    'sandbox mine': { fix: 'Correct agents.mine.sandbox.read.' },
  });
});

testOnLinux('onboard turns it on only when told, and then makes its test run inside', async () => {
  const mine = shell('test -n "$MARKER" && echo marker || echo no marker');
  const env = newUser({ env: { MARKER: '1' }, config: { agents: { mine } } });
  const onboard = async (...flags) =>
    JSON.parse((await runCli(env, ['onboard', '--json', ...flags])).stdout);
  const [inside, outside] = [{ text: 'no marker' }, { text: 'marker' }];
  expect(await onboard()).toMatchObject({ sandbox: false, test_run: outside });
  expect(sandboxIn(env)).toBeUndefined();
  expect(await onboard('--sandbox')).toMatchObject({ sandbox: true, test_run: inside });
  expect(await onboard()).toMatchObject({ sandbox: true, test_run: inside });
});

test('onboard does not turn it on where the proof fails', async () => {
  const env = newUser({ env: { GARYX_TEST_PLATFORM: 'darwin' } });
  expect(await runCli(env, ['onboard', '--sandbox'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Linux virtual machine'),
  });
  expect(sandboxIn(env)).toBeUndefined();
});

test('status marks the agents that are sandboxed', async () => {
  const agents = { boxed: shell('', { sandbox: true }), free: shell('') };
  const { env } = await startTestGateway({ config: { agents } });
  expect((await runCli(env, ['status'])).stdout).toMatch(/ boxed \(sandboxed\)\n +free\n/);
});
