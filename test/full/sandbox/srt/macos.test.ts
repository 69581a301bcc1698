// What the library would tell Seatbelt, given the trial's settings. The profile is only generated
// and read here. If one of these tests fails on a new release, a reason to refuse macOS may be gone.
import { SandboxManager, SandboxRuntimeConfigSchema } from '@anthropic-ai/sandbox-runtime';
import { expect, test, vi } from 'vitest';
import { scratchDir } from '../../../support/scratch.ts';
import { settingsFor } from './settings.ts';

const DOOR_PORT = 4000;

async function profileWith(network = {}) {
  const settings = settingsFor([], scratchDir(), DOOR_PORT);
  Object.assign(settings.network, network);
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  try {
    await SandboxManager.initialize(SandboxRuntimeConfigSchema.parse(settings));
    return await SandboxManager.wrapWithSandbox('true');
  } finally {
    await SandboxManager.reset();
    platform.mockRestore();
  }
}

const networkRules = (profile) => profile.match(/^\((allow|deny) network.*/gm);

test('on macOS an agent could list every process', async () => {
  const profile = await profileWith();
  expect(profile).toContain('(sysctl-name-prefix "kern.proc.all")');
  expect(profile).toContain('(sysctl-name-prefix "kern.proc.pid.")');
  expect(profile).not.toMatch(/\(deny (sysctl|process-info)/);
});

test("on macOS an agent could call the Keychain's services", async () => {
  const profile = await profileWith({ allowMachLookup: [] });
  expect(profile).toContain('(global-name "com.apple.SecurityServer")');
  expect(profile).toContain('(global-name "com.apple.securityd.xpc")');
  expect(profile).not.toContain('(deny mach-lookup');
});

test('on macOS an agent could start no server, unless it could reach every local port', async () => {
  expect(networkRules(await profileWith())).toEqual([
    `(allow network-bind (local ip "localhost:${DOOR_PORT}"))`,
    `(allow network-inbound (local ip "localhost:${DOOR_PORT}"))`,
    `(allow network-outbound (remote ip "localhost:${DOOR_PORT}"))`,
  ]);
  const opened = networkRules(await profileWith({ allowLocalBinding: true }));
  expect(opened).toContain('(allow network-outbound (remote ip "localhost:*"))');
  expect(opened.join()).not.toContain('deny');
});
