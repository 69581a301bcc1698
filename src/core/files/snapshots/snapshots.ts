// The stage that looks at a workspace before and after each run, and keeps the difference.
//
// The gateway reads the files itself and uses git only as a store, because a workspace may have been
// written by a sandboxed agent: git would obey its attributes, and open the repositories in it.
// The first snapshot is on record before the agent starts, so a crash loses only the second, which
// the next start takes. Whatever goes wrong here, the run goes on, and its thread is told.

import { systemClock } from '../../../base/clock.ts';
import { messageOf } from '../../../base/errors.ts';
import type { LiveConfig } from '../../../config/live.ts';
import { isWithin } from '../../../process/paths.ts';
import type { Run, RunOutcome } from '../../../protocol/runs.ts';
import type { Thread } from '../../../protocol/threads.ts';
import type { Agents } from '../../agents/agents.ts';
import type { Cluster } from '../../journal/cluster.ts';
import type { Journal, Transaction } from '../../journal/journal.ts';
import type { Store } from '../../journal/store.ts';
import type { Snapshot } from '../../journal/tables/snapshots.ts';
import type { Workspaces } from '../workspaces.ts';
import { knowable, summarise } from './diff.ts';
import type { Folder, Folders } from './folder.ts';
import { EMPTY_TREE } from './vault.ts';

/** A folder that has failed is left alone for this long, or each run would wait for it in vain. */
const SETBACK_MS = 600_000;
const MAX_OVERLAPS = 20;
const NONE = { before: EMPTY_TREE, after: EMPTY_TREE };

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  agents: Agents;
  cluster: Cluster;
  workspaces: Workspaces;
  folders: Folders;
}

export function areNested(one: string, other: string): boolean {
  return isWithin(one, other) || isWithin(other, one);
}

export class Snapshots {
  constructor(private readonly deps: Dependencies) {}

  async prepare(run: Run, thread: Thread, stopped: AbortSignal): Promise<void> {
    const { agents, workspaces, folders } = this.deps;
    const root = workspaces.rootOf(run);
    if (!root || !agents.find(thread.agent_id)?.snapshots) return;
    const folder = folders.at(root);
    const { setback, tree } = folder;
    if (setback && systemClock.now() < setback.until) {
      return this.#open(run, root, { problem: setback.problem }).catch(() => {});
    }

    try {
      await this.inTime(folder, stopped, async (signal) => {
        const before = await folder.snapshot('before', signal);
        signal.throwIfAborted();
        await this.#open(run, root, { before });
      });
      folder.setback = undefined;
    } catch (error) {
      if (stopped.aborted) return;
      const problem = messageOf(error);
      // One that is only large gets further each time.
      if (folder.tree === tree) folder.setback = { problem, until: systemClock.now() + SETBACK_MS };
      if (problem !== setback?.problem) this.#tell(run, problem);
      await this.#open(run, root, { problem }).catch(() => {});
    }
  }

  async finish(run: Run): Promise<void> {
    const snapshot = await this.deps.store.snapshots.get(run.run_id);
    if (snapshot?.is_open) await this.#close(snapshot, false);
  }

  async settle(tx: Transaction, run: Run, ending: Pick<RunOutcome, 'changes'>): Promise<void> {
    const snapshot = await tx.snapshots.get(run.run_id);
    if (snapshot?.summary) ending.changes = snapshot.summary;
    // A crashed node closes its own. In any other case the disk has refused what `finish` found.
    if (snapshot?.is_open && snapshot.node_id === this.deps.cluster.nodeId) {
      const problem = 'It could not be stored.';
      await tx.snapshots.save({ ...snapshot, ...NONE, is_open: false, problem });
    }
  }

  /** Call it before the runs that a crash cut off are ended, so that their endings tell the changes. */
  async closeAfterCrash(): Promise<void> {
    const { store, cluster } = this.deps;
    const open = await store.snapshots.open(cluster.nodeId);
    await Promise.allSettled(open.map((snapshot) => this.#close(snapshot, true)));
  }

  /** Takes a turn on the folder, and gives up when that has taken too long. */
  async inTime<Result>(
    folder: Folder,
    stopped: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const seconds = this.deps.config.current.gateway.snapshot_wait_seconds;
    const late = new AbortController();
    const cancel = systemClock.after(seconds * 1000, () =>
      late.abort(new Error(`It took more than ${seconds} s, the gateway's snapshot_wait_seconds.`)),
    );
    const signal = stopped ? AbortSignal.any([stopped, late.signal]) : late.signal;
    return folder.inTurn(() => work(signal), signal).finally(cancel);
  }

  #open({ run_id, thread_id }: Run, folder: string, start: Partial<Snapshot>): Promise<void> {
    const node_id = this.deps.cluster.nodeId;
    return this.deps.journal.commit(async (tx) => {
      const others = (await tx.snapshots.open(node_id)).filter(
        (other) => other.run_id !== run_id && areNested(other.folder, folder),
      );
      for (const other of others) {
        const overlaps = [...other.overlaps, run_id].slice(0, MAX_OVERLAPS);
        await tx.snapshots.save({ ...other, overlaps });
      }
      await tx.snapshots.save({
        ...{ run_id, thread_id, node_id, folder, taken_at: tx.now, ...NONE, ...start },
        is_open: !start.problem,
        overlaps: others.slice(0, MAX_OVERLAPS).map((other) => other.run_id),
      });
    });
  }

  async #close(snapshot: Snapshot, after_crash: boolean): Promise<void> {
    const { journal, folders } = this.deps;
    const folder = folders.at(snapshot.folder);
    const save = (end: Partial<Snapshot>) =>
      journal.commit(async (tx) => {
        const current = await tx.snapshots.get(snapshot.run_id);
        if (!current?.is_open) return;
        await tx.snapshots.save({ ...current, ...NONE, ...end, is_open: false, after_crash });
      });
    try {
      await this.inTime(folder, undefined, async (signal) => {
        const { changes, pair } = await changesSince(folder, snapshot.before, signal);
        await save({ ...pair, summary: await summarise(folder.vault, pair, changes, signal) });
      });
    } catch (error) {
      this.#tell(snapshot, messageOf(error));
      await save({ problem: messageOf(error) });
    }
  }

  #tell({ thread_id, run_id }: Pick<Run, 'thread_id' | 'run_id'>, problem: string): void {
    const message =
      `No snapshot of the workspace was taken, so this run has no diff or undo. ${problem} ` +
      'A .gitignore leaves files out, and the agent\'s "snapshots": false turns them off.';
    this.deps.journal.notice({ threadId: thread_id, runId: run_id }, 'snapshot_failed', message);
  }
}

/** Only the files that differ are kept for a run, so the rest can be pruned. */
export async function changesSince(folder: Folder, before: string, signal: AbortSignal) {
  const after = await folder.snapshot('after', signal);
  const changes = knowable(await folder.vault.compare(before, after, signal));
  return { changes, pair: await folder.vault.writePair(changes, signal) };
}
