// One folder's snapshots. It remembers how each file stood when it was last read, so a snapshot of
// a folder in which nothing has changed reads no file and starts no program.
import { hash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { untilAborted } from '../../../base/abort.ts';
import { MiB } from '../../../base/bytes.ts';
import type { Home } from '../../../config/home.ts';
import { isWithin, realPath } from '../../../process/paths.ts';
import type { Git } from '../git.ts';
import { leftOut, MAX_FILE_BYTES, type Reason, readEntry } from './entries.ts';
import { Ignores } from './ignores.ts';
import { type Found, MAX_PATHS, survey } from './survey.ts';
import { BATCH_BYTES, type Edit, EMPTY_TREE, Vault } from './vault.ts';

const MAX_FOLDER_BYTES = 1024 * MiB;
const BATCH_FILES = 5000;
const READS_AT_ONCE = 16;
/** Over all folders. One that is forgotten is read afresh by its next snapshot. */
const MAX_REMEMBERED_PATHS = 2 * MAX_PATHS;
const MAX_REMEMBERED_FOLDERS = 200;

type Stamp = Pick<Stats, 'ino' | 'size' | 'ctimeMs'> & { reason?: Reason };

interface Dependencies {
  home: Home;
  git: Git;
}

export class Folder {
  readonly vault: Vault;
  /** Why it has no snapshots for now, and when to try again. */
  setback: { problem: string; until: number } | undefined;
  #tree = EMPTY_TREE;
  /** What `#tree` holds. Without a stamp, a path is read again. */
  readonly #known = new Map<string, Stamp | undefined>();
  readonly #ignores: Ignores;
  /** The path of the gateway's home, if that is in the folder. */
  readonly #except: string | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #turns = 0;

  constructor(
    readonly root: string,
    { home, git }: Dependencies,
  ) {
    this.vault = new Vault(join(home.snapshots, vaultName(root)), git);
    this.#ignores = new Ignores(root, this.vault);
    const own = realPath(home.root);
    if (isWithin(own, root)) this.#except = Buffer.from(relative(root, own)).toString('latin1');
  }

  /** The newest snapshot, on which the next is built. */
  get tree(): string {
    return this.#tree;
  }

  get isBusy(): boolean {
    return this.#turns > 0;
  }

  get remembered(): number {
    return Math.max(this.#known.size, this.#ignores.size);
  }

  /** Every use of the folder or its vault takes a turn. An abort frees the caller at once. */
  inTurn<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    this.#turns++;
    const result = this.#lastTurn.then(() => {
      signal?.throwIfAborted();
      if (!this.vault.exists) this.#forget();
      return work();
    });
    this.#lastTurn = result.catch(() => {}).then(() => this.#turns--);
    return signal ? untilAborted(signal, () => result) : result;
  }

  async requireInPlace(): Promise<void> {
    if ((await realpath(this.root).catch(() => undefined)) === this.root) return;
    throw new Error(`${this.root} is no longer there.`);
  }

  /** Gives the tree. What it has stored by the time of an abort need not be read again. */
  async snapshot(moment: 'before' | 'after', signal: AbortSignal): Promise<string> {
    const startedAt = Date.now();
    const found = await this.#survey(moment, signal).catch((error) => {
      // The remedy for a folder that is too large is to ignore more of it.
      if (!signal.aborted) this.#ignores.forget();
      throw error;
    });
    const changed = found.filter((one) => !isUnchanged(this.#known.get(one.path), one));
    if (changed.length === 0 && found.length === this.#known.size) return this.#tree;

    const present = new Set(found.map(({ path }) => path));
    let gone = [...this.#known.keys()].filter((path) => !present.has(path));
    for (const batch of batchesOf(changed)) {
      const edits = [...gone.map((path): Edit => [path]), ...(await this.#read(batch, signal))];
      this.#tree = await this.vault.write(this.#tree, edits, signal);
      for (const path of gone) this.#known.delete(path);
      for (const one of batch) this.#known.set(one.path, stampOf(one, startedAt));
      gone = [];
    }
    return this.#tree;
  }

  #forget(): void {
    this.#tree = EMPTY_TREE;
    this.#known.clear();
    this.#ignores.forget();
  }

  async #survey(moment: 'before' | 'after', signal: AbortSignal): Promise<Found[]> {
    await this.requireInPlace();
    if (this.#except === '') throw new Error('It is GARYX_HOME, which holds the snapshots.');
    const ignored = (found: Found[]) => this.#ignores.among(found, signal);
    const scope = { root: this.root, except: this.#except, ignored };
    let found = await survey(scope, signal);
    if (moment === 'before' && this.#ignores.renew(found)) found = await survey(scope, signal);
    if (found.reduce((sum, one) => sum + bytesOf(one), 0) <= MAX_FOLDER_BYTES) return found;
    throw new Error('Its files come to more than 1 GiB.');
  }

  async #read(batch: Found[], signal: AbortSignal): Promise<Edit[]> {
    const edits: Edit[] = [];
    const waiting = batch.values();
    const reader = async () => {
      for (const { path, stats, reason } of waiting) {
        signal.throwIfAborted();
        const entry = stats && !reason && (await readEntry(this.root, path, stats));
        edits.push([path, entry || leftOut(reason ?? 'unreadable', stats)]);
      }
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, reader));
    return edits;
  }
}

/** There is one `Folder` for each real path, which the threads that work there share. */
export class Folders {
  /** The least recently used comes first. */
  readonly #folders = new Map<string, Folder>();

  constructor(private readonly deps: Dependencies) {}

  /** Take a turn on it at once: an idle one may be dropped by the next call. */
  at(root: string): Folder {
    const folder = this.#folders.get(root) ?? new Folder(root, this.deps);
    this.#folders.delete(root);
    let paths = [...this.#folders.values()].reduce((sum, one) => sum + one.remembered, 0);
    for (const other of this.#folders.values()) {
      if (paths <= MAX_REMEMBERED_PATHS && this.#folders.size < MAX_REMEMBERED_FOLDERS) break;
      if (other.isBusy) continue;
      paths -= other.remembered;
      this.#folders.delete(other.root);
    }
    this.#folders.set(root, folder);
    return folder;
  }

  /** The folder of that vault, if this process has it in use. */
  withVault(name: string): Folder | undefined {
    return [...this.#folders.values()].find(({ root }) => vaultName(root) === name);
  }
}

export function vaultName(root: string): string {
  return hash('sha256', root).slice(0, 32);
}

/** No program can set a file's ctime, and every write or change of mode moves it. */
function isUnchanged(stamp: Stamp | undefined, { stats, reason }: Found): boolean {
  if (!stamp || stamp.reason !== reason) return false;
  if (!stats?.isFile() && reason) return stamp.ino === (stats?.ino ?? 0);
  return stamp.ctimeMs === stats?.ctimeMs && stamp.ino === stats.ino && stamp.size === stats.size;
}

/** A second write within one tick of the file system's clock would leave the same stamp. */
function stampOf({ stats, reason }: Found, readAt: number): Stamp | undefined {
  const { ino = 0, size = 0, ctimeMs = 0 } = stats ?? {};
  const tickMs = ctimeMs % 10 === 0 ? 2000 : 20;
  return !reason && ctimeMs > readAt - tickMs ? undefined : { ino, size, ctimeMs, reason };
}

function bytesOf({ stats, reason }: Found): number {
  return reason || !stats || stats.size > MAX_FILE_BYTES ? 0 : stats.size;
}

/** There is always one, though it may be empty. */
function* batchesOf(found: Found[]): Generator<Found[]> {
  let batch: Found[] = [];
  let bytes = 0;
  for (const one of found) {
    if (bytes >= BATCH_BYTES || batch.length >= BATCH_FILES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(one);
    bytes += bytesOf(one);
  }
  yield batch;
}
