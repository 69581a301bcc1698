// Says what takes the disk space, largest first.
import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import type { Home } from '../../config/home.ts';
import { databaseSpace, type TableSize } from '../../store/sqlite/files.ts';
import { about, type Check } from './check.ts';
import { askPostgres } from './database.ts';

/** A workspace may hold millions. */
const MAX_COUNTED_FILES = 200_000;
const FOLDERS = ['workspaces', 'attachments', 'backups', 'logs'];
const SUBJECTS: [tables: RegExp, subject: string][] = [
  [/^(threads|runs|events)$/, 'conversations'],
  [/^passage/, 'search index'],
  [/^(files|attachments)$/, 'files'],
  [/^tool_calls$/, 'audit'],
];
const POSTGRES_TABLES =
  'select relname as name, pg_total_relation_size(relid)::float8 as bytes from pg_stat_user_tables';

interface Part {
  name: string;
  bytes: number;
  /** It is larger than `bytes`. */
  isCut?: boolean;
}

export async function checkSpace(home: Home, databaseUrl: string | undefined): Promise<Check[]> {
  const verdict = about('space');
  if (!databaseUrl && !statSync(home.database, { throwIfNoEntry: false })?.size) return [];
  try {
    const { parts, isStuck } = databaseUrl
      ? { parts: bySubject(await askPostgres(databaseUrl, POSTGRES_TABLES)), isStuck: false }
      : sqliteParts(home.database);
    const total = parts.reduce((sum, { bytes }) => sum + bytes, 0);
    const folders = FOLDERS.map((name) => ({ name, ...measure(join(home.root, name)) }));
    const detail = `Database ${formatBytes(total)}: ${list(parts)}\nFolders: ${list(folders)}`;
    if (!isStuck) return [verdict.ok(detail)];
    const fix =
      'The database cannot shrink until it is rewritten. Restart the gateway with as much free ' +
      'space as the database takes, both on its disk and in the temporary folder.';
    return [verdict.warning(detail, fix)];
  } catch (error) {
    return [verdict.skipped(`It could not be measured: ${messageOf(error)}`)];
  }
}

function sqliteParts(path: string) {
  const { tables, freeBytes, isStuck } = databaseSpace(path);
  const logBytes = statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  const parts = [
    ...bySubject(tables),
    { name: 'free pages', bytes: freeBytes },
    { name: 'write-ahead log', bytes: logBytes },
  ];
  return { parts, isStuck };
}

function bySubject(tables: TableSize[]): Part[] {
  const sums = new Map<string, number>();
  for (const { name, bytes } of tables) {
    const subject = SUBJECTS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
    sums.set(subject, (sums.get(subject) ?? 0) + bytes);
  }
  return [...sums].map(([name, bytes]) => ({ name, bytes }));
}

/** Links are not followed. */
function measure(folder: string): Omit<Part, 'name'> {
  const folders = existsSync(folder) ? [folder] : [];
  let [bytes, count, isCut] = [0, 0, false];
  for (const parent of folders) {
    if (count > MAX_COUNTED_FILES) return { bytes, isCut: true };
    try {
      for (const entry of readdirSync(parent, { withFileTypes: true })) {
        const path = join(parent, entry.name);
        if (entry.isDirectory()) folders.push(path);
        else bytes += lstatSync(path, { throwIfNoEntry: false })?.size ?? 0;
        count++;
      }
    } catch {
      isCut = true;
    }
  }
  return { bytes, isCut };
}

function list(parts: Part[]): string {
  const shown = parts
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes)
    .map(({ name, bytes, isCut }) => `${name} ${isCut ? 'over ' : ''}${formatBytes(bytes)}`);
  return shown.join(', ') || 'empty';
}
