import { defineConfig } from 'vitest/config';

// Recording rewrites files in the repository, so it is no part of either suite.
export default defineConfig({
  test: { include: ['test/full/record/record.ts'], testTimeout: 60_000 },
});
