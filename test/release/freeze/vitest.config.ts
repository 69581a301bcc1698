import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/release/freeze/freeze.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 300_000,
  },
});
