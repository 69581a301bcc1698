import { defaultExclude, defineConfig } from 'vitest/config';

// Time-outs only end a test that hangs: no test asserts on speed.
const patience = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000 } },
};

export default defineConfig({
  test: {
    // Most tests wait on child processes, so even a two-core machine gains from several workers.
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...patience,
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: [...defaultExclude, 'test/full/**'],
        },
      },
      {
        test: {
          ...patience,
          name: 'full',
          include: ['test/full/**/*.test.ts'],
          testTimeout: 180_000,
        },
      },
    ],
  },
});
