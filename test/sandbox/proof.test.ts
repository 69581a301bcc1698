import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findExecutable } from '../../src/process/executable.ts';
import { explain } from '../../src/sandbox/reasons.ts';
import { startTestGateway } from '../support/gateway.ts';
import { testOnLinux } from '../support/linux.ts';
import { scratchDir } from '../support/scratch.ts';
import { scratchSandbox, writeFile, writeScript } from './support.ts';

const BWRAP = findExecutable('bwrap', process.env.PATH);
const withBubblewrap = (script) =>
  scratchSandbox({ GARYX_TEST_BWRAP: writeScript(join(scratchDir(), 'bwrap'), script) });

const environmentsOfChildren = ({ children }) =>
  `for pid in $(/usr/bin/head -qn1 ${children}/*); do /usr/bin/tr -d '\\0' < /proc/$pid/environ; done`;

testOnLinux('the proof passes on this machine, and leaves nothing behind', async () => {
  const { sandbox, home } = scratchSandbox();
  expect(await sandbox.problem()).toBeUndefined();
  expect([...readdirSync(home.scratch), ...readdirSync(home.children)]).toEqual([]);
});

testOnLinux.each([
  // With the file's folder shown again, on top of all that was planned.
  ['file', (home) => `--ro-bind ${home.scratch} ${home.scratch}`],
  ['variable', (home) => `--setenv CANARY "$(${environmentsOfChildren(home)})"`],
  ['port', () => '--share-net'],
])('a bubblewrap that lets a %s through fails the proof', async (kind, hole) => {
  const GARYX_TEST_BWRAP = join(scratchDir(), 'bwrap');
  const { sandbox, home, start } = scratchSandbox({ GARYX_TEST_BWRAP });
  writeScript(GARYX_TEST_BWRAP, `list=$2; shift 2; exec ${BWRAP} --args $list ${hole(home)} "$@"`);
  expect(await sandbox.problem()).toContain(`reached a ${kind} that it was not given`);
  await expect(start('true')).rejects.toThrow('does not work on this machine');
});

testOnLinux('a bubblewrap that runs nothing fails the proof', async () => {
  expect(await withBubblewrap('exit 0').sandbox.problem()).toContain('exited with code 0');
});

testOnLinux('a run fails without bubblewrap, and works once it is installed', async () => {
  const GARYX_TEST_BWRAP = join(scratchDir(), 'bwrap');
  const night = { provider_type: 'command', command: 'touch', args: ['ran'], sandbox: true };
  const gateway = await startTestGateway({
    env: { GARYX_TEST_BWRAP },
    config: { agents: { night } },
  });
  const workspace_dir = scratchDir();
  const thread = await gateway.newThread('night', { workspace_dir });

  expect((await gateway.ask(thread, 'Go.')).error).toEqual({
    code: 'sandbox_unavailable',
    message: expect.stringContaining('sudo apt install bubblewrap'),
  });
  expect(existsSync(join(workspace_dir, 'ran'))).toBe(false);
  symlinkSync(BWRAP, GARYX_TEST_BWRAP);
  expect((await gateway.ask(thread, 'Go.')).error).toBeNull();
  expect(existsSync(join(workspace_dir, 'ran'))).toBe(true);
});

testOnLinux('a refusal names the key that the sandbox comes from', async () => {
  const night = { provider_type: 'command', command: 'ls' };
  const config = { gateway: { sandbox: { read: ['~/absent'] } }, agents: { night } };
  const gateway = await startTestGateway({ config });
  const { error } = await gateway.ask(await gateway.newThread('night'), 'Go.');
  expect(error.message).toContain('Correct gateway.sandbox.read.');
});

test('on macOS nothing is started, and the reason names a way', async () => {
  const { start } = scratchSandbox({ GARYX_TEST_PLATFORM: 'darwin' });
  await expect(start('true')).rejects.toThrow('Linux virtual machine');
});

testOnLinux("bubblewrap's own complaint is passed on, with its cure", async () => {
  const complaint = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
  const { sandbox } = withBubblewrap(`echo '${complaint}' >&2; exit 1`);
  const [cause, advice] = (await sandbox.problem()).split('\n');
  expect(cause).toBe(`The sandbox does not work on this machine. ${complaint}`);
  expect(advice).toContain('apparmor_parser');
});

test.each([
  ['bwrap: setting up uid map: Permission denied', '1', 'apparmor_parser'],
  ['bwrap: No permissions to create new namespace', '0', 'user.max_user_namespaces'],
  ["bwrap: Can't mount proc on /newroot/proc: Operation not permitted", '0', 'systempaths'],
  ['bwrap: Unknown option --ro-bind-fd', '1', 'Update bubblewrap'],
])('"%s" is answered with its cure', (complaint, isRestricted, cure) => {
  expect(explain(complaint, writeFile(join(scratchDir(), 'switch'), isRestricted))).toContain(cure);
});
