import { join } from 'node:path';
import { expect, test } from 'vitest';
import { systemClock as clock } from '../../../src/base/clock.ts';
import { Redactor } from '../../../src/base/redactor/redactor.ts';
import { Journal } from '../../../src/core/journal/journal.ts';
import { Pins } from '../../../src/core/tools/pins.ts';
import { openSqliteStore } from '../../../src/store/sqlite/open.ts';
import { cleanUpLater, scratchDir } from '../../support/scratch.ts';

test('those who hold a change hear when it is forgotten with its workspace', async () => {
  const store = await openSqliteStore(join(scratchDir(), 'garyx.db'));
  cleanUpLater(() => store.close());
  const redactor = new Redactor();
  const journal = new Journal({ store, redactor, clock, log: console, onRecord: [] });
  const config = { current: { mcp_servers: { up: {} } } };
  const pins = new Pins({ store, journal, config, onChange: async () => {} });
  const cleared = [];
  pins.onCleared((server) => cleared.push(server));
  const see = (place, digest) =>
    pins.vet({ server: 'up', place, tools: [{ tool: 'push', digest, definition: '{}' }] });

  await see('/0', 'first');
  for (let place = 0; place < 100; place++) await see(`/${place}`, 'second');
  expect(await pins.count()).toMatchObject([{ count: 1 }]);
  expect(cleared).toEqual([]);

  await see('/100', 'second');
  expect(await pins.count()).toEqual([]);
  expect(cleared).toEqual(['up']);
});
