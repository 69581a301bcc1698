// The gateway's SQLite store, guarded against loss.
//
// Each commit that changes anything adds one to a count in the database, and then tells the home's
// witness. A start that finds a lower count is refused. While it runs, SQLite would go on writing
// to files that have been deleted or cut, so they are looked at before each commit and before its
// answer. After a loss no write is accepted, and what can be saved is.

import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import type { Logger } from '../../base/logger.ts';
import { linkTarget, syncToDisk } from '../../config/file.ts';
import { type Home, locateHome } from '../../config/home.ts';
import type { Store, Tables } from '../../core/journal/store.ts';
import { isDamage } from '../sqlite/files.ts';
import { openSqliteStore } from '../sqlite/open.ts';
import { datedName, writeManifest } from './backups.ts';
import {
  admitDatabase,
  lacksPages,
  logBytes,
  type Pages,
  READ_COMMITS,
  READ_PAGES,
  shortfall,
  sizeOf,
} from './inspect.ts';
import { type DataLoss, sqliteLoss } from './loss.ts';
import { readWitness, writeWitness } from './witness.ts';

const IDLE_CHECK_MS = 1000;
const COUNT_COMMIT = `insert into totals (name, total) values ('commits', 1)
  on conflict (name) do update set total = total + 1 returning total`;

interface Dependencies {
  home: Home;
  log: Logger;
  /** Called once, when the database is lost under the running gateway. */
  onLoss(loss: DataLoss): void;
}

export async function openGuardedStore(deps: Dependencies): Promise<Store> {
  const { home, log } = deps;
  const store = await openSqliteStore(home.database, log, () => admitDatabase(home));
  try {
    return await new Guard(store, deps).start();
  } catch (error) {
    await store.close();
    throw error;
  }
}

class Guard {
  readonly #path: string;
  readonly #files: { path: string; inode: bigint; size: bigint }[];
  readonly #stopWriting = new AbortController();
  #loss: Promise<DataLoss> | undefined;
  #isSetAside = false;
  #pageSize = 0;

  constructor(
    private readonly store: Store,
    private readonly deps: Dependencies,
  ) {
    this.#path = linkTarget(deps.home.database);
    // On a file system that cannot share memory, SQLite keeps no log.
    this.#files = [this.#path, `${this.#path}-wal`].filter(existsSync).map((path) => {
      const { ino, size } = statSync(path, { bigint: true });
      return { path, inode: ino, size };
    });
  }

  async start(): Promise<Store> {
    const { store } = this;
    const { home } = this.deps;
    // Again, since the look before opening gives up on a database that it cannot read.
    const [commits] = await store.execute<{ total: number }>(READ_COMMITS);
    const fault = shortfall(commits?.total ?? 0, readWitness(home.witness));
    if (fault) throw sqliteLoss(home, fault);
    this.#pageSize = (await store.execute<Pages>(READ_PAGES))[0]?.page_size ?? 0;
    // A first commit, so that there is a witness. A full disk is no reason not to start.
    await store.transaction(countCommit).then(
      (count) => this.#witness(count),
      () => {},
    );

    const timer = setInterval(() => this.#check().catch(() => {}), IDLE_CHECK_MS).unref();
    return {
      ...store,
      transaction: (work) => this.#transaction(work),
      reclaim: (signal) => this.#reclaim(signal),
      close: async () => {
        clearInterval(timer);
        await this.#check().catch(() => {});
        // Closing would write the log into what is left of the file.
        if (!this.#isSetAside) await store.close();
      },
    };
  }

  async #transaction<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result> {
    await this.#check();
    const { result, count } = await this.store.transaction(async (tables) => {
      const before = await rowsChanged(tables);
      const result = await work(tables);
      // One that changes nothing costs no sync, and counting it would.
      const hasChanged = (await rowsChanged(tables)) !== before;
      return { result, count: hasChanged ? await countCommit(tables) : undefined };
    });
    if (count !== undefined) {
      await this.#check();
      this.#witness(count);
    }
    return result;
  }

  /**
   * Its steps take a turn of the event loop each, and so do the checks beside them. A step that moved
   * the log into a file that has been cut would fill the gap with zeros, and hide the loss for good.
   */
  async #reclaim(signal: AbortSignal): Promise<void> {
    await this.#check();
    let isReclaiming = true;
    const keepChecking = async () => {
      while (await nextLoopTurn(isReclaiming)) await this.#check();
    };
    const reclaim = async () => {
      try {
        await this.store.reclaim?.(AbortSignal.any([signal, this.#stopWriting.signal]));
      } finally {
        isReclaiming = false;
      }
    };
    await Promise.all([keepChecking(), reclaim()]);
  }

  #witness(count: number): void {
    writeWitness(this.deps.home.witness, String(count));
  }

  /** Rejects from the moment that the files are not whole, or not where the next start will look. */
  async #check(): Promise<void> {
    for (const file of this.#files) {
      if (this.#loss) break;
      const stats = statSync(file.path, { bigint: true, throwIfNoEntry: false });
      const how = file.path === this.#path ? 'was' : 'had its log';
      if (stats?.ino !== file.inode) {
        this.#loss = this.#lose(`${how} deleted, moved or replaced`, () => this.#rescue());
      } else if (stats.size < file.size && (await this.store.transaction(this.#isCut))) {
        this.#loss ??= this.#lose(`${how} cut short`, async () => this.#setAside());
      } else {
        file.size = stats.size;
      }
    }
    if (this.#loss) throw await this.#loss;
  }

  /** Both files shrink when space is given back, but then no page is missing. */
  readonly #isCut = async (tables: Tables): Promise<boolean> => {
    if (!sizeOf(this.#path)) return true;
    const logSize = () => sizeOf(`${this.#path}-wal`) ?? 0;
    // Measured on both sides, since another program may empty the log or add to it meanwhile.
    const before = logSize();
    const [state] = await tables.execute<{ log: number }>('pragma wal_checkpoint(noop)');
    const frames = state?.log ?? 0;
    if (frames > 0 && Math.max(before, logSize()) < logBytes(frames, this.#pageSize)) return true;
    try {
      const [pages] = await tables.execute<Pages>(READ_PAGES);
      return pages !== undefined && lacksPages(this.#path, pages);
    } catch (error) {
      if (isDamage(error)) return true;
      throw error;
    }
  };

  async #lose(fault: string, save: () => Promise<void>): Promise<DataLoss> {
    const { home, log, onLoss } = this.deps;
    this.#stopWriting.abort();
    await save().catch((err) => log.error({ err }, 'The lost database could not be saved'));
    const loss = sqliteLoss(home, `${fault} while the gateway ran`);
    onLoss(loss);
    return loss;
  }

  /** A deleted file is whole for as long as it is open, so it can still be made a backup. */
  async #rescue(): Promise<void> {
    const { home } = this.deps;
    const now = new Date().toISOString();
    const copy = locateHome({ GARYX_HOME: join(home.backups, datedName('rescued', now)) });
    mkdirSync(copy.root, { recursive: true, mode: 0o700 });
    try {
      await this.store.execute('vacuum into ?', [copy.database]);
      chmodSync(copy.database, 0o600);
      syncToDisk(copy.database);
      writeManifest(copy.root, home, now);
    } catch (error) {
      rmSync(copy.root, { recursive: true, force: true });
      throw error;
    }
  }

  /** Under another name, what is left is safe from SQLite, and cannot pass for the database. */
  #setAside(): void {
    this.#isSetAside = true;
    const aside = `${this.#path}.${datedName('cut')}`;
    for (const { path } of this.#files) renameSync(path, aside + path.slice(this.#path.length));
  }
}

async function rowsChanged(tables: Tables): Promise<number | undefined> {
  return (await tables.execute<{ rows: number }>('select total_changes() as rows'))[0]?.rows;
}

async function countCommit(tables: Tables): Promise<number> {
  return Number((await tables.execute<{ total: number }>(COUNT_COMMIT))[0]?.total);
}
