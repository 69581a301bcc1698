import { expect, test } from 'vitest';
import { describeFrozenData } from '../../release/contract.ts';
import { readFrozen, releases } from '../../release/releases.ts';
import { query } from '../support/postgres.mjs';
import { usePostgres } from '../team/support.ts';

/** Long enough for the heartbeats of the node that was killed to have lapsed. */
const DOWNTIME_MS = 3_600_000;
const TIMESTAMP = /(?<=')\d{4}-\d\d-\d\d [\d:.]+[+-][\d:]+(?=')/g;

const server = usePostgres();

const postgres = {
  name: 'postgres',
  emptyTables: [],
  newDatabase: () => server.newDatabase(),
  load: (dump, url, frozenAt) => query(url, shifted(dump, Date.now() - DOWNTIME_MS - frozenAt)),
  alsoTest(opened) {
    test('remembers the node that was drained and stopped', async () => {
      const { gateway, facts } = opened();
      const isSecond = ({ node_id }) => node_id === 'second';
      const { state: _, ...lasting } = facts.nodes.find(isSecond);
      expect((await gateway.client.status()).nodes.find(isSecond)).toMatchObject(lasting);
    });
  },
};

for (const release of releases()) {
  describeFrozenData(release, postgres);

  test(`the postgres data of release ${release} has pg-boss's own rows`, () => {
    const dump = readFrozen(release, 'postgres/database.sql');
    for (const table of ['version', 'queue', 'job_common', 'instance']) {
      expect(dump).toContain(`INSERT INTO pgboss.${table} `);
    }
  });
}

/** pg-boss goes by the server's clock, which a test cannot set, so its rows are moved in time. */
function shifted(dump, milliseconds) {
  const shift = (time) => new Date(Date.parse(time) + milliseconds).toISOString();
  return dump.replace(/^INSERT INTO pgboss\..*/gm, (row) => row.replace(TIMESTAMP, shift));
}
