// A backup is a folder laid out like a GARYX_HOME. It gets its name only once it is whole.

import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { readText, replaceFile, syncToDisk } from '../../config/file.ts';
import { type Home, locateHome } from '../../config/home.ts';
import { parseDocument } from '../../config/jsonc/parse.ts';
import { valueAt } from '../../config/keys.ts';
import { expand } from '../../config/variables.ts';
import { realPath } from '../../process/paths.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { datedName, MANIFEST, readManifest, writeManifest } from '../../store/loss/backups.ts';
import { commitsIn, refuseLoss } from '../../store/loss/inspect.ts';
import { dismissWitness, writeWitness } from '../../store/loss/witness.ts';
import {
  copyDatabase,
  databaseFault,
  rehomeDatabase,
  withDatabase,
} from '../../store/sqlite/files.ts';
import { takeLock } from '../../store/sqlite/open.ts';
import { copyEntries, inside, namesIn } from './copy-tree.ts';
import { withDraft } from './draft.ts';

interface Interruptible {
  signal?: AbortSignal;
}

export async function createBackup(
  home: Home,
  options: { folder?: string; workspaces: boolean } & Interruptible,
) {
  refuseTeamMode(home, 'pg_dump --format=custom --file garyx.dump "<gateway.database_url>"');
  // A copy of what is left would pass for the newest backup.
  refuseLoss(home);
  if (!fs.existsSync(home.database)) {
    const message = `There is no database in ${home.root}, so nothing to back up. Check GARYX_HOME.`;
    throw new GaryxError('not_found', message);
  }
  const created_at = new Date().toISOString();
  const path = chooseFolder(home, options.folder, datedName('garyx', created_at));

  return withDraft(path, async (draft) => {
    await copyDatabase(home.database, draft.database);
    options.signal?.throwIfAborted();
    fs.chmodSync(draft.database, 0o600);
    requireSound(draft.database, home.database);
    const wanted = (name: string) =>
      !name.startsWith(basename(home.database)) &&
      (options.workspaces || name !== basename(home.workspaces));
    const names = stateIn(home).filter(wanted);
    const { bytes, skipped } = await copyEntries(home.root, draft.root, names, options.signal);

    const databaseBytes = fs.statSync(draft.database).size;
    writeManifest(draft.root, home, created_at);
    fs.renameSync(draft.root, path);
    syncToDisk(dirname(path));
    if (dirname(path) !== home.backups) rememberBackup(home, path);
    return { path, created_at, bytes: databaseBytes + bytes, skipped };
  });
}

/** Deletes nothing: what the backup replaces is moved to the folder `previous`. */
export async function restoreBackup(
  home: Home,
  folder: string,
  options: { force?: boolean } & Interruptible,
) {
  const source = locateHome({ GARYX_HOME: folder });
  const { created_at, home: oldRoot } = requireManifest(source.root);
  refuseTeamMode(home, 'pg_restore --dbname "<gateway.database_url>" garyx.dump');
  requireSound(source.database);

  fs.mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const lock = takeLock(home.database);
  try {
    const incoming = stateIn(source);
    const outgoing = stateIn(home).filter(
      (name) => incoming.includes(name) || name.startsWith(basename(home.database)),
    );
    if (outgoing.length > 0 && !options.force) {
      const message = `${home.root} already holds ${outgoing.join(', ')}. Add --force to move that aside, or set GARYX_HOME to another folder.`;
      throw new GaryxError('conflict', message);
    }

    const previous = join(home.backups, datedName('replaced'));
    await withDraft(previous, async (draft) => {
      await copyEntries(source.root, draft.root, incoming, options.signal);
      if (oldRoot !== home.root) rehomeDatabase(draft.database, oldRoot, home.root);
      const commits = withDatabase(draft.database, { readOnly: true }, commitsIn);
      move(outgoing, home.root, previous);
      // The witness is replaced while there is no database, so it never speaks of the wrong one.
      dismissWitness(home.witness);
      writeWitness(home.witness, String(commits));
      move(incoming, draft.root, home.root);
    });
    return { home: home.root, created_at, previous: outgoing.length > 0 ? previous : null };
  } finally {
    lock.close();
  }
}

/** Reads the file as written: a backup must work from cron, without the config's variables. */
export function isTeamNode(home: Home): boolean {
  let url: unknown;
  try {
    const { value } = parseDocument(readText(home.config)?.text ?? '', home.config);
    url = valueAt(value, ['gateway', 'database_url']);
  } catch {
    // A broken config is a reason to back up or restore, not to refuse.
  }
  return typeof url === 'string' && Boolean(expand(url, { env: process.env }).text);
}

function refuseTeamMode(home: Home, command: string): void {
  if (!isTeamNode(home)) return;
  throw new GaryxError(
    'invalid_request',
    `With gateway.database_url set, the data is in Postgres. Use its own tool:\n  ${command}\n` +
      `The config and the workspaces are plain files in ${home.root}.`,
  );
}

/** A folder that exists gets the backup inside it, and any other path becomes the backup. */
function chooseFolder(home: Home, given: string | undefined, name: string): string {
  if (given === undefined) return join(home.backups, name);
  const path = resolve(given);
  const [top = ''] = relative(realPath(home.root), realPath(path)).split('/');
  if (top !== '..' && top !== basename(home.backups)) {
    const message = `A backup in ${path} would be part of what it copies. Choose a folder outside ${home.root}.`;
    throw new GaryxError('invalid_request', message);
  }
  if (!fs.existsSync(path)) return path;
  if (!fs.statSync(path).isDirectory() || fs.existsSync(join(path, MANIFEST))) {
    throw new GaryxError('conflict', `${path} is a file or an earlier backup. Give another name.`);
  }
  return join(path, name);
}

/** Notes where the backup is, so that it can be named if the database is lost. */
function rememberBackup(home: Home, path: string): void {
  try {
    replaceFile(home.lastBackup, path);
  } catch {
    // A home whose disk is full or failing is the one that most needs its backup.
  }
}

/** All that is the user's, and not a machine's or a running gateway's. */
function stateIn(home: Home): string[] {
  const { logs, backups, lastBackup, witness, teamWitness, sandboxes, snapshots } = home;
  const paths = [logs, backups, lastBackup, witness, teamWitness, sandboxes, snapshots];
  const others = [
    ...paths.map((path) => basename(path)),
    'run',
    MANIFEST,
    'garyx.db.lock',
    'lost+found',
  ];
  return namesIn(home.root).filter((name) => !others.includes(name));
}

function move(names: string[], from: string, to: string): void {
  if (names.length === 0) return;
  fs.mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const name of names) fs.renameSync(inside(from, name), inside(to, name));
  syncToDisk(to);
}

function requireManifest(folder: string) {
  const manifest = readManifest(folder);
  if (manifest) return manifest;
  const message = `${folder} is not a whole backup: it has no readable ${MANIFEST}. Give a folder that \`garyx backup\` printed.`;
  throw new GaryxError('not_found', message);
}

function requireSound(path: string, shownAs = path): void {
  const fault = databaseFault(path);
  if (!fault) return;
  const fix = fault.kind === 'newer' ? 'Upgrade Garyx' : 'Restore an earlier backup';
  throw new GaryxError(
    'storage_failed',
    `${shownAs} ${fault.message}. ${fix}. Nothing was changed.`,
  );
}
