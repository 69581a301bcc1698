import { defaultExclude, defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { PATIENCE_MS } from './test/support/patience.ts';

const common = {
  setupFiles: ['test/support/setup.ts'],
  // Files share a worker's modules, which saves loading the gateway again for each. So a support
  // module must not register hooks as it loads.
  isolate: false,
  restoreMocks: true,
  // Time-outs only end a test that hangs: no test asserts on speed.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: PATIENCE_MS } },
};

/**
 * The quick tests that run again on a second version of Node. Versions differ in their sockets,
 * streams, files, signals and native addons, so these are the layers that are written directly on
 * those. A test elsewhere that turns on such behaviour says so in its file's name.
 */
const DEPENDS_ON_RUNTIME = [
  'test/{base,client,config,http,net,process,store}/**/*.test.ts',
  'test/**/*.runtime.test.ts',
];

/** A mock misses the modules that a worker has loaded already, so these get workers of their own. */
const MOCKED = 'test/**/*.mocked.test.ts';

/** These spend minutes waiting. Started first, they wait while the others work. */
const LONGEST = /slow-calls|sandbox\/contract|package|sessions|failures|crash|failover/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    // Most tests wait on child processes, so even a two-core machine gains from several workers.
    maxWorkers: 5,
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          ...common,
          name: 'quick',
          include: mode === 'runtime' ? DEPENDS_ON_RUNTIME : ['test/**/*.test.ts'],
          exclude: [...defaultExclude, 'test/{full,acp}/**', MOCKED],
        },
      },
      { test: { ...common, name: 'quick-mocked', include: [MOCKED], isolate: true } },
      {
        test: {
          ...common,
          name: 'full',
          include: ['test/full/**/*.test.ts'],
          testTimeout: 360_000,
        },
      },
      { test: { ...common, name: 'acp', include: ['test/acp/*.test.ts'], testTimeout: 360_000 } },
    ],
  },
}));
