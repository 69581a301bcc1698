import { test } from 'vitest';

/** For a quick test that needs Linux, since the quick suite is for macOS too. */
export const testOnLinux = test.runIf(process.platform === 'linux');
