import type { Home } from '../config/home.ts';
import { admitDatabase } from '../store/loss/inspect.ts';
import { openSqliteStore } from '../store/sqlite/open.ts';
import { type CopiedTable, transfer } from '../store/transfer.ts';

export async function migrateHome(home: Home, url: string, nodeId: string): Promise<CopiedTable[]> {
  // Opening takes the home's lock, so no gateway writes meanwhile.
  const source = await openSqliteStore(home.database, undefined, () => admitDatabase(home));
  return transfer(source, url, nodeId).finally(() => source.close());
}
