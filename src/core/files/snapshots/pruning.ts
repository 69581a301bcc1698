// Snapshots go when they are old, when their thread goes, and when there is too much of them. The
// content is erased before the rows, so that a crash in between leaves the work to be found again.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MiB } from '../../../base/bytes.ts';
import { type Clock, DAY_MS } from '../../../base/clock.ts';
import { isoTime } from '../../../base/text.ts';
import type { Home } from '../../../config/home.ts';
import type { LiveConfig } from '../../../config/live.ts';
import type { Cluster } from '../../journal/cluster.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { Chore } from '../housekeeping.ts';
import { type Folders, vaultName } from './folder.ts';
import { measure } from './vault.ts';

const BATCH = 1000;
/** Each write adds a pack, and git opens them all. */
const MAX_PACKS = 50;

interface Dependencies {
  home: Home;
  store: Store;
  journal: Journal;
  config: LiveConfig;
  cluster: Cluster;
  folders: Folders;
  clock: Clock;
}

export function snapshotPruning(deps: Dependencies): Chore {
  const { home, store, journal, config, cluster, folders, clock } = deps;

  /** Erases what only these runs need. 'all' stands for every ended run. With none, it only packs. */
  async function drop(root: string, runIds: string[] | 'all', signal: AbortSignal) {
    const folder = folders.at(root);
    await folder.inTurn(async () => {
      const rows = await store.snapshots.treesIn(cluster.nodeId, root);
      const gone = new Set(
        runIds === 'all' ? rows.flatMap((row) => (row.is_open ? [] : row.run_id)) : runIds,
      );
      const kept = rows.filter(({ run_id }) => !gone.has(run_id));
      const holdsFiles = (row: (typeof rows)[number]) =>
        gone.has(row.run_id) && row.before !== row.after;
      if (kept.length === 0) await folder.vault.erase();
      else if (folder.vault.exists && (runIds.length === 0 || rows.some(holdsFiles))) {
        const trees = new Set([folder.tree, ...kept.flatMap((row) => [row.before, row.after])]);
        await folder.vault.keepOnly([...trees], signal);
      }
      for (const ids = [...gone]; ids.length > 0; ) {
        const slice = ids.splice(0, BATCH);
        await journal.commit((tx) => tx.snapshots.delete(slice));
      }
    });
  }

  async function dropExpired(signal: AbortSignal) {
    const before = isoTime(clock.now() - config.current.gateway.snapshot_retention_days * DAY_MS);
    while (!signal.aborted) {
      const expired = await store.snapshots.expired(cluster.nodeId, before, BATCH);
      for (const root of new Set(expired.map(({ folder }) => folder))) {
        const runIds = expired.filter(({ folder }) => folder === root).map(({ run_id }) => run_id);
        if (!signal.aborted) await drop(root, runIds, signal);
      }
      if (expired.length < BATCH) return;
    }
  }

  return async (signal) => {
    await dropExpired(signal);
    const names = await readdir(home.snapshots).catch(() => []);
    if (names.length === 0) return;
    const roots = await store.snapshots.folders(cluster.nodeId);
    const rootOf = new Map(roots.map((root) => [vaultName(root), root]));

    const vaults = [];
    for (const name of names) {
      if (signal.aborted) return;
      const root = rootOf.get(name) ?? folders.withVault(name)?.root;
      const path = join(home.snapshots, name);
      if (root === undefined) {
        await rm(path, { recursive: true, force: true });
        continue;
      }
      const needsPacking = !rootOf.has(name) || (await measure(path)).packs > MAX_PACKS;
      if (needsPacking) await drop(root, [], signal);
      vaults.push({ root, ...(await measure(path)) });
    }
    // The room goes to those that were used most recently.
    let room = config.current.gateway.snapshot_max_mb * MiB;
    for (const { root, bytes } of vaults.sort((a, b) => b.usedAt - a.usedAt)) {
      if (bytes <= room) room -= bytes;
      else if (!signal.aborted) await drop(root, 'all', signal);
    }
  };
}
