import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

const fileCleanups = [];

export async function cleanUpFile() {
  for (const cleanup of fileCleanups.splice(0).reverse()) await cleanup();
}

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
