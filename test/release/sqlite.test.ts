import { DatabaseSync } from '@photostructure/sqlite';
import { describeFrozenData } from './contract.ts';
import { releases } from './releases.ts';

const sqlite = {
  name: 'sqlite',
  /** Only a team has nodes. */
  emptyTables: ['nodes'],
  load(dump, path) {
    const db = new DatabaseSync(path);
    db.exec(dump);
    db.close();
  },
};

for (const release of releases()) describeFrozenData(release, sqlite);
