// A backup is a folder laid out like a GARYX_HOME. It gets its name only once it is whole.
import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { systemCodeOf } from '../base/errors.ts';
import { linkTarget, readText } from '../config/file.ts';
import { type Home, locateHome } from '../config/home.ts';
import { parseDocument } from '../config/jsonc.ts';
import { valueAt } from '../config/keys.ts';
import { expand } from '../config/variables.ts';
import { VERSION } from '../package.ts';
import { GaryxError } from '../protocol/errors.ts';
import { takeLock } from '../store/sqlite.ts';
import { copyDatabase, databaseFault, rehomeDatabase } from '../store/sqlite-files.ts';
import { copyTree, syncToDisk } from './copy-tree.ts';

const MANIFEST = 'backup.json';
const BACKUPS = 'backups';

/** What belongs to a machine or a running gateway. All else in a home is the user's state. */
const NOT_STATE = ['run', 'logs', BACKUPS, MANIFEST, 'garyx.db.lock', 'lost+found'];

const Manifest = z.object({ version: z.string(), created_at: z.string(), home: z.string() });

export async function createBackup(home: Home, options: { folder?: string; workspaces: boolean }) {
  refuseTeamMode(home, 'pg_dump --format=custom --file garyx.dump "<gateway.database_url>"');
  if (!fs.existsSync(home.database)) {
    const message = `There is no database in ${home.root}, so nothing to back up. Check GARYX_HOME.`;
    throw new GaryxError('not_found', message);
  }
  const created_at = new Date().toISOString();
  const path = chooseFolder(home, options.folder, `garyx-${forFileName(created_at)}`);

  return withDraft(path, async (draft) => {
    await copyDatabase(home.database, draft.database);
    fs.chmodSync(draft.database, 0o600);
    requireSound(draft.database, home.database);
    const wanted = (name: string) =>
      !name.startsWith(basename(home.database)) &&
      (options.workspaces || name !== basename(home.workspaces));
    const bytes =
      fs.statSync(draft.database).size + copyState(home, draft, stateIn(home).filter(wanted));

    const manifest = { version: VERSION, created_at, home: home.root };
    fs.writeFileSync(join(draft.root, MANIFEST), JSON.stringify(manifest), { flush: true });
    syncToDisk(draft.root);
    fs.renameSync(draft.root, path);
    syncToDisk(dirname(path));
    return { path, created_at, bytes };
  });
}

/** Deletes nothing: what the backup replaces is moved to the folder `previous`. */
export async function restoreBackup(home: Home, folder: string, options: { force?: boolean }) {
  const source = locateHome({ GARYX_HOME: folder });
  const { created_at, home: oldRoot } = readManifest(source.root);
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

    const previous = join(home.root, BACKUPS, `replaced-${forFileName(new Date().toISOString())}`);
    await withDraft(previous, async (draft) => {
      copyState(source, draft, incoming);
      if (oldRoot !== home.root) rehomeDatabase(draft.database, oldRoot, home.root);
      move(outgoing, home.root, previous);
      move(incoming, draft.root, home.root);
    });
    return { home: home.root, created_at, previous: outgoing.length > 0 ? previous : null };
  } finally {
    lock.close();
  }
}

/** Reads the file as written: a backup must work from cron, without the config's variables. */
function refuseTeamMode(home: Home, command: string): void {
  let url: unknown;
  try {
    const { value } = parseDocument(readText(home.config)?.text ?? '', home.config);
    url = valueAt(value, ['gateway', 'database_url']);
  } catch {
    // A broken config is a reason to back up or restore, not to refuse.
  }
  if (typeof url !== 'string' || !expand(url, { env: process.env }).text) return;
  throw new GaryxError(
    'invalid_request',
    `With gateway.database_url set, the data is in Postgres. Use its own tool:\n  ${command}\n` +
      `The config and the workspaces are plain files in ${home.root}.`,
  );
}

/** A folder that exists gets the backup inside it, and any other path becomes the backup. */
function chooseFolder(home: Home, given: string | undefined, name: string): string {
  if (given === undefined) return join(home.root, BACKUPS, name);
  const path = resolve(given);
  const [top = ''] = relative(realPath(home.root), realPath(path)).split('/');
  if (top !== '..' && top !== BACKUPS) {
    const message = `A backup in ${path} would be part of what it copies. Choose a folder outside ${home.root}.`;
    throw new GaryxError('invalid_request', message);
  }
  if (!fs.existsSync(path)) return path;
  if (!fs.statSync(path).isDirectory() || fs.existsSync(join(path, MANIFEST))) {
    throw new GaryxError('conflict', `${path} is a file or an earlier backup. Give another name.`);
  }
  return join(path, name);
}

/** Through every link, even if its last parts do not exist yet. */
function realPath(path: string): string {
  return fs.existsSync(path)
    ? fs.realpathSync(path)
    : join(realPath(dirname(path)), basename(path));
}

async function withDraft<Result>(beside: string, work: (draft: Home) => Promise<Result>) {
  const draft = makeDraft(beside);
  try {
    return await work(locateHome({ GARYX_HOME: draft }));
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

function makeDraft(beside: string): string {
  try {
    fs.mkdirSync(dirname(beside), { recursive: true, mode: 0o700 });
    return fs.mkdtempSync(`${beside}.partial-`);
  } catch (error) {
    const message = `Nothing can be written in ${dirname(beside)} (${systemCodeOf(error)}). Check that it is a folder of yours, on a disk with room.`;
    throw new GaryxError('storage_failed', message);
  }
}

function stateIn({ root }: Home): string[] {
  return fs.readdirSync(root).filter((name) => !NOT_STATE.includes(name));
}

/** A link at the top, such as a config kept with the user's dotfiles, is followed. */
function copyState(from: Home, to: Home, names: string[]): number {
  let bytes = 0;
  for (const name of names)
    bytes += copyTree(linkTarget(join(from.root, name)), join(to.root, name));
  return bytes;
}

function move(names: string[], from: string, to: string): void {
  if (names.length === 0) return;
  fs.mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const name of names) fs.renameSync(join(from, name), join(to, name));
  syncToDisk(to);
}

function readManifest(folder: string) {
  try {
    return Manifest.parse(JSON.parse(fs.readFileSync(join(folder, MANIFEST), 'utf8')));
  } catch {
    const message = `${folder} is not a whole backup: it has no readable ${MANIFEST}. Give a folder that \`garyx backup\` printed.`;
    throw new GaryxError('not_found', message);
  }
}

function requireSound(path: string, shownAs = path): void {
  const fault = databaseFault(path);
  if (!fault) return;
  const fix = fault.isNewer ? 'Upgrade Garyx' : 'Restore an earlier backup';
  throw new GaryxError(
    'storage_failed',
    `${shownAs} ${fault.message}. ${fix}. Nothing was changed.`,
  );
}

function forFileName(isoTime: string): string {
  return isoTime.replace(/[-:.]/g, '');
}
