import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';

const fileCleanups = [];
afterAll(async () => {
  for (const cleanup of fileCleanups.reverse()) await cleanup();
});

/** Runs `cleanup` after the current test or, when called from `beforeAll`, after the file. */
export function cleanUpLater(cleanup) {
  try {
    onTestFinished(cleanup);
  } catch {
    fileCleanups.push(cleanup);
  }
}

export function scratchDir() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'garyx-test-')));
  cleanUpLater(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  return path;
}
