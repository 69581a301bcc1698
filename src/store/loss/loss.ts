import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { linkTarget } from '../../config/file.ts';
import type { Home } from '../../config/home.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { newestBackup } from './backups.ts';

export const ACCEPT_LOSS = '`garyx gateway accept-loss`';

/** The database no longer has all that was acknowledged. */
export class DataLoss extends GaryxError {
  constructor(
    readonly detail: string,
    readonly fix: string,
  ) {
    super('storage_failed', `${detail}\n${fix}`);
  }
}

/** `fault` follows the database's name, as in "is gone". */
export function sqliteLoss(home: Home, fault: string): DataLoss {
  const remains = remainsOf(home);
  const kept = remains.length > 0 ? ` What is left of it is kept: ${remains.join(', ')}.` : '';
  const detail = `Data has been lost: the database ${home.database} ${fault}.${kept}`;
  return new DataLoss(detail, waysOut(home));
}

export function waysOut(home: Home): string {
  const backup = newestBackup(home);
  const restore = backup
    ? `The newest backup is of ${backup.created_at}. To go back to it, run \`garyx backup restore "${backup.path}" --force\`.`
    : 'No backup was found. If you have one, run `garyx backup restore <folder> --force`.';
  return `${restore} To go on without what was lost, run ${ACCEPT_LOSS}.`;
}

/** The database, its log, and what a running gateway has set aside of them. */
function remainsOf({ database }: Home): string[] {
  const path = linkTarget(database);
  try {
    return readdirSync(dirname(path))
      .filter((name) => name.startsWith(basename(path)) && !/(\.lock|-shm)$/.test(name))
      .map((name) => join(dirname(path), name));
  } catch {
    return [];
  }
}
