import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { serverNaming } from '../../src/providers/acp/gemini/servers.ts';
import { scratchDir } from '../support/scratch.ts';

function settingsWithServer(path, name) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify({ mcpServers: { [name]: {} } }));
  return path;
}

test("a server's name in the machine's settings is taken too", () => {
  const path = settingsWithServer(join(scratchDir(), 'settings.json'), 'notes');
  const env = { HOME: scratchDir(), GEMINI_CLI_SYSTEM_SETTINGS_PATH: path };
  expect(serverNaming({ env, workspaceDir: scratchDir() }).aliasOf('notes')).toBe('notes_gw');
});

test('an empty GEMINI_CLI_HOME counts as none', () => {
  const env = { HOME: scratchDir(), GEMINI_CLI_HOME: '' };
  settingsWithServer(join(env.HOME, '.gemini', 'settings.json'), 'notes');
  expect(serverNaming({ env, workspaceDir: scratchDir() }).aliasOf('notes')).toBe('notes_gw');
});

test("a workspace's settings that are a named pipe are not waited for", () => {
  const workspaceDir = scratchDir();
  mkdirSync(join(workspaceDir, '.gemini'));
  execFileSync('mkfifo', [join(workspaceDir, '.gemini', 'settings.json')]);
  const naming = serverNaming({ env: { HOME: scratchDir() }, workspaceDir });
  expect(naming.aliasOf('notes')).toBe('notes');
});
