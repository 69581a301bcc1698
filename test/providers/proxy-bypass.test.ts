import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { geminiBypassEnv } from '../../src/providers/proxy-bypass.ts';
import { scratchDir } from '../support/scratch.ts';

test('a .env that is a named pipe, as a password manager makes, is not waited for', () => {
  const workspaceDir = scratchDir();
  execFileSync('mkfifo', [join(workspaceDir, '.env')]);
  mkdirSync(join(workspaceDir, '.gemini'));
  writeFileSync(join(workspaceDir, '.gemini', '.env'), 'NO_PROXY=corp.test');
  const env = { HOME: scratchDir(), NO_PROXY: '127.0.0.1' };
  expect(geminiBypassEnv({ agent: {}, env, workspaceDir }).NO_PROXY).toBe('127.0.0.1,corp.test');
  expect(geminiBypassEnv({ agent: { sandbox: {} }, env, workspaceDir })).toBeUndefined();
});
