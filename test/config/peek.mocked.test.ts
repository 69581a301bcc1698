// The gateway peeks at files in a workspace, where an agent chooses what they are.
import { execFileSync } from 'node:child_process';
import { statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { peekAt } from '../../src/config/file.ts';
import { testOnLinux } from '../support/linux.ts';
import { scratchDir } from '../support/scratch.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, statSync: vi.fn(fs.statSync) };
});

test('a file that becomes a pipe as it is opened is not waited for', () => {
  const pipe = join(scratchDir(), '.env');
  execFileSync('mkfifo', [pipe]);
  statSync.mockReturnValueOnce(statSync(new URL(import.meta.url)));
  expect(peekAt(pipe)).toBe('');
});

testOnLinux('of a file that gives no size, only the start is read', () => {
  const link = join(scratchDir(), '.env');
  symlinkSync('/proc/self/smaps', link);
  expect(peekAt(link).length).toBeGreaterThan(0);
  expect(peekAt(link).length).toBeLessThanOrEqual(65_536);
});
