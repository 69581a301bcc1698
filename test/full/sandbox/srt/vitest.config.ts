// The sandbox's tests, unchanged, on a gateway whose back end is @anthropic-ai/sandbox-runtime.
// docs/sandbox.md says what this shows about macOS.

import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { PATIENCE_MS } from '../../../support/patience.ts';

export default defineConfig({
  test: {
    include: ['test/full/sandbox/{contract,logins,night,srt/macos}.test.ts'],
    setupFiles: ['test/support/setup.ts', 'test/full/sandbox/srt/shortfalls.ts'],
    provide: { garyx: ['--experimental-transform-types', join(import.meta.dirname, 'garyx.mjs')] },
    testTimeout: 360_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: PATIENCE_MS } },
  },
});
