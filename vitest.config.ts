import { defaultExclude, defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const common = {
  setupFiles: ['test/support/setup.ts'],
  restoreMocks: true,
  // Time-outs only end a test that hangs: no test asserts on speed.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000 } },
};

/** These spend minutes waiting. Started first, they wait while the others work. */
const LONGEST = /slow-calls|package|sessions|failures|crash|failover/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Most tests wait on child processes, so even a two-core machine gains from several workers.
    maxWorkers: 5,
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          ...common,
          name: 'quick',
          // Files share a worker's modules, which saves loading the gateway again for each.
          isolate: false,
          include: ['test/**/*.test.ts'],
          exclude: [...defaultExclude, 'test/full/**'],
        },
      },
      {
        test: {
          ...common,
          name: 'full',
          include: ['test/full/**/*.test.ts'],
          testTimeout: 360_000,
        },
      },
    ],
  },
});
